#include "compute/io/matrix_writer.h"

#include "compute/io/matrix_output.h"
#include "compute/io/npy_header.h"
#include "compute/io/number_text.h"
#include "compute/matrix/sparse_source.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>

namespace spamm {
namespace {

constexpr Index panelEntries = Index{1} << 20;

enum class Direction { Rows, Columns };

/// Reads the matrix as panels of whole rows or whole columns.
void forEachPanel(const MatrixSource& matrix, Direction direction, const MatrixOutput& output,
                  const std::function<void(const Grid<double>& panel, bool isFirst)>& visit)
{
    const bool byRows = direction == Direction::Rows;
    const Index lines = byRows ? matrix.rows() : matrix.cols();
    const Index step = ceilDiv(panelEntries, byRows ? matrix.cols() : matrix.rows());
    Grid<double> panel;
    for (Index first = 0; first < lines; first += step) {
        output.report(first, lines);
        const Index count = std::min(step, lines - first);
        const Block block = byRows ? Block{first, 0, count, matrix.cols()} : Block{0, first, matrix.rows(), count};
        if (panel.rows() != block.rows || panel.cols() != block.cols) {
            panel = Grid<double>(block.rows, block.cols);
        }
        matrix.read(block, panel.cells().data(), block.cols);
        visit(panel, first == 0);
    }
}

void flush(fmt::memory_buffer& text, MatrixOutput& output)
{
    output.write(std::string_view(text.data(), text.size()));
    text.clear();
}

void writeNpyMatrix(const MatrixSource& matrix, MatrixOutput& output)
{
    output.write(npyPreamble(std::array{matrix.rows(), matrix.cols()}));
    forEachPanel(matrix, Direction::Rows, output,
                 [&](const Grid<double>& panel, bool) { output.write(panel.cells()); });
}

void writeCsv(const MatrixSource& matrix, MatrixOutput& output)
{
    fmt::memory_buffer text;
    forEachPanel(matrix, Direction::Rows, output, [&](const Grid<double>& panel, bool isFirst) {
        for (Index row = 0; row < panel.rows(); ++row) {
            for (Index col = 0; col < panel.cols(); ++col) {
                fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), panel(row, col));
                // A first row of 0,1,2 could pass for the header that pandas writes.
                if (isFirst && row == 0 && col == 1 && std::string_view(text.data(), text.size()) == "0,1") {
                    text.append(std::string_view(".0"));
                }
                text.push_back(col + 1 < panel.cols() ? ',' : '\n');
            }
        }
        flush(text, output);
    });
}

void writeArray(const MatrixSource& matrix, MatrixOutput& output)
{
    output.write(fmt::format("%%MatrixMarket matrix array real general\n{} {}\n", matrix.rows(), matrix.cols()));
    fmt::memory_buffer text;
    forEachPanel(matrix, Direction::Columns, output, [&](const Grid<double>& panel, bool) {
        for (Index col = 0; col < panel.cols(); ++col) {
            for (Index row = 0; row < panel.rows(); ++row) {
                fmt::format_to(fmt::appender(text), FMT_COMPILE("{}\n"), panel(row, col));
            }
        }
        flush(text, output);
    });
}

void writeCoordinates(const SparseSource& matrix, MatrixOutput& output)
{
    output.write(fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n", matrix.rows(), matrix.cols(),
                             matrix.entries().count()));
    fmt::memory_buffer text;
    for (Index index = 0; index < matrix.rows(); ++index) {
        const SparseRow row = matrix.entries().row(index);
        for (std::size_t place = 0; place < row.cols.size(); ++place) {
            fmt::format_to(fmt::appender(text), FMT_COMPILE("{} {} {}\n"), index + 1, row.cols[place] + 1,
                           row.values[place]);
        }
        if (std::cmp_greater(text.size(), panelEntries)) {
            output.report(index, matrix.rows());
            flush(text, output);
        }
    }
    flush(text, output);
}

/// A generator or a sparse file may stand for far more than any disk holds: say so before filling this one.
void requireDiskSpace(const std::filesystem::path& path, const MatrixSource& matrix, MatrixFormat format)
{
    const double entries = static_cast<double>(matrix.rows()) * static_cast<double>(matrix.cols());
    const double bytes = entries * (format == MatrixFormat::Npy ? 8.0 : 2.0);
    std::error_code unknown;
    const auto available =
        static_cast<double>(std::filesystem::space(std::filesystem::absolute(path).parent_path(), unknown).available);
    if (!unknown && bytes > available && lowerCase(path.extension().string()) != ".gz") {
        throw std::system_error(
            std::make_error_code(std::errc::no_space_on_device),
            fmt::format("cannot write {}, which takes at least {:.3g} GB", path.string(), bytes / 1e9));
    }
}

} // namespace

std::optional<MatrixFormat> matrixFormatOf(const std::filesystem::path& path)
{
    const std::filesystem::path name = lowerCase(path.filename().string());
    const std::filesystem::path extension = name.extension() == ".gz" ? name.stem().extension() : name.extension();
    if (extension == ".npy") {
        return MatrixFormat::Npy;
    }
    if (extension == ".mtx" || extension == ".mm") {
        return MatrixFormat::MatrixMarket;
    }
    return extension == ".csv" ? std::optional(MatrixFormat::Csv) : std::nullopt;
}

MatrixFormat requireMatrixFormat(const std::filesystem::path& path)
{
    if (const std::optional<MatrixFormat> format = matrixFormatOf(path)) {
        return *format;
    }
    throw InputError(
        fmt::format("cannot write {}: the name must end in .npy, .mtx or .csv, which .gz may follow", path.string()));
}

void writeMatrix(const std::filesystem::path& path, const MatrixSource& matrix, const Progress& progress)
{
    const MatrixFormat format = requireMatrixFormat(path);
    MatrixOutput output(path, progress);
    const auto* sparse = dynamic_cast<const SparseSource*>(&matrix);
    if (sparse && format == MatrixFormat::MatrixMarket) {
        writeCoordinates(*sparse, output);
    } else {
        requireDiskSpace(path, matrix, format);
        switch (format) {
        case MatrixFormat::Npz:
        case MatrixFormat::Npy: writeNpyMatrix(matrix, output); break;
        case MatrixFormat::MatrixMarket: writeArray(matrix, output); break;
        case MatrixFormat::Csv: writeCsv(matrix, output); break;
        }
    }
    output.commit();
}

} // namespace spamm
