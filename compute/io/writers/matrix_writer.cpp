#include "compute/io/writers/matrix_writer.h"

#include "compute/io/numpy/npy_header.h"
#include "compute/io/text/number_text.h"
#include "compute/io/writers/matrix_output.h"
#include "compute/io/writers/sparse_writer.h"
#include "compute/sources/complex_source.h"
#include "compute/sources/compressed_rows.h"
#include "compute/sources/sparse_source.h"
#include "compute/sources/tile_pattern.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>

namespace spamm {
namespace {

constexpr Index panelEntries = Index{1} << 20;

enum class Direction { Rows, Columns };

/// Reads the matrix as panels of whole rows, or of an even number of whole columns, which keeps pairs together.
void forEachPanel(const MatrixSource& matrix, Direction direction, const MatrixOutput& output,
                  const std::function<void(const Grid<double>& panel, bool isFirst)>& visit)
{
    const bool byRows = direction == Direction::Rows;
    const Index lines = byRows ? matrix.rows() : matrix.cols();
    const Index step = byRows ? ceilDiv(panelEntries, matrix.cols()) : roundUp(ceilDiv(panelEntries, matrix.rows()), 2);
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

/// Here and below, a complex matrix comes as its pairs.
void writeNpyMatrix(const MatrixSource& matrix, bool isComplex, MatrixOutput& output)
{
    output.write(npyPreamble(isComplex ? "c16" : "f8", std::array{matrix.rows(), matrix.cols() / (isComplex ? 2 : 1)}));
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

void writeArray(const MatrixSource& matrix, bool isComplex, MatrixOutput& output)
{
    const Index width = isComplex ? 2 : 1;
    output.write(fmt::format("%%MatrixMarket matrix array {} general\n{} {}\n", isComplex ? "complex" : "real",
                             matrix.rows(), matrix.cols() / width));
    fmt::memory_buffer text;
    forEachPanel(matrix, Direction::Columns, output, [&](const Grid<double>& panel, bool) {
        for (Index col = 0; col < panel.cols(); col += width) {
            for (Index row = 0; row < panel.rows(); ++row) {
                if (isComplex) {
                    fmt::format_to(fmt::appender(text), FMT_COMPILE("{} "), panel(row, col));
                }
                fmt::format_to(fmt::appender(text), FMT_COMPILE("{}\n"), panel(row, col + width - 1));
            }
        }
        flush(text, output);
    });
}

/// A generator or a sparse file may stand for far more than any disk holds: say so before filling this one.
void requireDiskSpace(const std::filesystem::path& path, double bytes, std::string_view remedy = {})
{
    std::error_code unknown;
    const auto available =
        static_cast<double>(std::filesystem::space(std::filesystem::absolute(path).parent_path(), unknown).available);
    constexpr double bestDeflateRatio = 1032;
    const double least = compressionOf(path) ? bytes / bestDeflateRatio : bytes;
    if (!unknown && least > available) {
        throw std::system_error(
            std::make_error_code(std::errc::no_space_on_device),
            fmt::format("cannot write {}, which takes at least {:.3g} GB{}", path.string(), least / 1e9, remedy));
    }
}

/// Without evaluating them, which could take days. Only the tiles at the ends of a band are partly empty.
double fewestEntriesOfFormula(const MatrixSource& matrix)
{
    constexpr TileSize tile = TileSize::T128;
    const std::vector<Index> occupied = occupiedInRows(matrix, tile, Precision::Fp64);
    double tiles = 0.0;
    for (const Index count : std::span(occupied).first(matrix.rows() / edgeOf(tile))) {
        tiles += static_cast<double>(std::max<Index>(0, count - 4));
    }
    return tiles * edgeOf(tile) * edgeOf(tile);
}

void writeSparse(const std::filesystem::path& path, const MatrixSource& matrix, bool isComplex, MatrixFormat format,
                 const Progress& progress)
{
    const auto bytesPerEntry =
        static_cast<double>(format == MatrixFormat::Npz ? bytesPerStoredEntry : std::ssize("1 1 1"));
    if (matrix.isFormula()) {
        requireDiskSpace(path, fewestEntriesOfFormula(matrix) * bytesPerEntry);
    }
    // The writer passes over the rows three times, a few at a time.
    const auto copy = matrix.gpu() || (isComplex && !matrix.visitStoredRows({}, {}))
                          ? std::make_unique<SparseSource>(matrix.name(), matrix.nonzeros(0.0, progress))
                          : nullptr;
    const SparseWriter writer(path, copy ? *copy : matrix, isComplex, progress);
    requireDiskSpace(path, static_cast<double>(writer.count()) * bytesPerEntry);
    if (format == MatrixFormat::Npz) {
        writer.writeNpz();
    } else {
        writer.writeCoordinates();
    }
}

void writeDense(const std::filesystem::path& path, const MatrixSource& matrix, bool isComplex, MatrixFormat format,
                const Progress& progress)
{
    const double entries = static_cast<double>(matrix.rows()) * static_cast<double>(matrix.cols());
    requireDiskSpace(path, entries * (format == MatrixFormat::Npy ? 8.0 : 2.0),
                     " with every zero written out; an .npz file holds the non-zero entries alone");
    MatrixOutput output(path, progress);
    if (format == MatrixFormat::Npy) {
        writeNpyMatrix(matrix, isComplex, output);
    } else if (format == MatrixFormat::Csv) {
        writeCsv(matrix, output);
    } else {
        writeArray(matrix, isComplex, output);
    }
    output.commit();
}

} // namespace

std::optional<MatrixFormat> matrixFormatOf(const std::filesystem::path& path)
{
    const std::string extension = extensionOfContents(path);
    if (extension == ".npz" && !compressionOf(path)) {
        return MatrixFormat::Npz;
    }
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
    throw InputError(fmt::format(
        "cannot write {}: the name must end in .npz, or in .npy, .mtx or .csv, which .gz, .bz2, .xz or .zst may follow",
        path.string()));
}

void writeMatrix(const std::filesystem::path& path, const MatrixSource& matrix, const Progress& progress)
{
    const MatrixFormat format = requireMatrixFormat(path);
    const ComplexSource* complex = asComplex(matrix);
    if (complex && format == MatrixFormat::Csv) {
        throw InputError(fmt::format("cannot write {}: a complex matrix needs .npy, .npz or .mtx", path.string()));
    }
    const SourcePtr pairs = complex ? complex->pairs() : nullptr;
    if (format == MatrixFormat::Npz || (format == MatrixFormat::MatrixMarket && matrix.isSparse())) {
        writeSparse(path, pairs ? *pairs : matrix, pairs != nullptr, format, progress);
    } else {
        writeDense(path, pairs ? *pairs : matrix, pairs != nullptr, format, progress);
    }
}

} // namespace spamm
