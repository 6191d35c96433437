#include "compute/io/structure/open_structure.h"

#include "compute/io/built_in_cell.h"
#include "compute/io/open_source.h"
#include "compute/io/structure/xyz.h"
#include "compute/io/text/number_text.h"
#include "compute/sources/generators/kernel_source.h"

#include <fmt/format.h>

namespace spamm {
namespace {

Structure structureOfPoints(const std::vector<Position>& points, Index rowsOfEach)
{
    Structure structure;
    for (const Position& point : points) {
        structure.add(point, rowsOfEach);
    }
    return structure;
}

/// A point is a row of the table, or else a column.
OpenedStructure readPoints(std::string_view path, Index rows, const Progress& progress)
{
    const OpenedSource opened = openSource(path, {.format = ReadOptions::Format::Table}, progress);
    const MatrixSource& table = *opened.source;
    const auto fits = [rows](Index points, Index dimensions) {
        return (dimensions == 2 || dimensions == 3) && rows % points == 0;
    };
    const bool byRows = fits(table.rows(), table.cols());
    if (!byRows && !fits(table.cols(), table.rows())) {
        throw InputError(fmt::format(
            "{}: points take two or three columns, and a line for each of the matrix's {} rows; this table is {}×{}",
            path, rows, table.rows(), table.cols()));
    }
    const Grid<double> cells = readAll(table);
    std::vector<Position> points(byRows ? table.rows() : table.cols());
    for (Index row = 0; row < cells.rows(); ++row) {
        for (Index col = 0; col < cells.cols(); ++col) {
            (byRows ? points[row][col] : points[col][row]) = cells(row, col);
        }
    }
    const Index rowsOfEach = rows / std::ssize(points);
    std::vector<std::string> notes = opened.notes;
    if (rowsOfEach > 1) {
        notes.push_back(fmt::format("{}: each point has {} consecutive rows", path, rowsOfEach));
    }
    return {structureOfPoints(points, rowsOfEach), std::move(notes)};
}

OpenedStructure readAny(std::string_view specOrPath, Index rows, const Progress& progress)
{
    if (isBoxSpec(specOrPath)) {
        const BoxSpec spec = parseBoxSpec(specOrPath);
        return {structureOf(spec, builtInCell(spec.material, spec.matrix))};
    }
    if (isKernelSpec(specOrPath)) {
        return {structureOfPoints(pointsOf(parseKernelSpec(specOrPath)), 1)};
    }
    return isXyzPath(specOrPath) ? readXyz(*openFile(specOrPath), rows, progress)
                                 : readPoints(specOrPath, rows, progress);
}

} // namespace

bool bringsStructure(std::string_view specOrPath)
{
    return isBoxSpec(specOrPath) || isKernelSpec(specOrPath);
}

bool isXyzPath(std::string_view path)
{
    std::filesystem::path name = lowerCase(path);
    name = name.extension() == ".gz" ? name.stem() : name;
    return name.extension() == ".xyz" || name.extension() == ".extxyz";
}

OpenedStructure openStructure(std::string_view specOrPath, Index rows, const Progress& progress)
{
    OpenedStructure opened = readAny(specOrPath, rows, progress);
    if (opened.structure.rows() != rows) {
        throw InputError(fmt::format("{}: its {} atoms or points have {} rows, but the matrix has {}", specOrPath,
                                     opened.structure.sites(), opened.structure.rows(), rows));
    }
    return opened;
}

} // namespace spamm
