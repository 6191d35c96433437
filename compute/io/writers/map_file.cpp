#include "compute/io/writers/map_file.h"

#include "compute/io/writers/matrix_output.h"
#include "compute/io/writers/matrix_writer.h"

#include <fmt/compile.h>

namespace spamm {
namespace {

template <typename T>
void appendCoordinates(fmt::memory_buffer& text, const SparseGrid<T>& map, Index row)
{
    const SparseLine<T> line = map.row(row);
    for (Index at = 0; at < line.size(); ++at) {
        fmt::format_to(fmt::appender(text), FMT_COMPILE("{} {} {}\n"), row + 1, line.cols[at] + 1, line.values[at]);
    }
}

/// `zeros` is "0," for each column.
template <typename T>
void appendCsvLine(fmt::memory_buffer& text, const SparseLine<T>& line, std::string_view zeros)
{
    Index next = 0;
    for (Index at = 0; at < line.size(); ++at) {
        text.append(zeros.substr(0, 2 * (line.cols[at] - next)));
        fmt::format_to(fmt::appender(text), FMT_COMPILE("{},"), line.values[at]);
        next = line.cols[at] + 1;
    }
    text.append(zeros.substr(2 * next));
    text[text.size() - 1] = '\n';
}

template <typename T>
void writeAnyMap(const std::filesystem::path& path, const SparseGrid<T>& map)
{
    MatrixOutput output(path, {});
    const bool sparse = matrixFormatOf(path) == MatrixFormat::MatrixMarket;
    std::string zeros;
    if (sparse) {
        output.write(fmt::format("%%MatrixMarket matrix coordinate {} general\n{} {} {}\n",
                                 std::is_integral_v<T> ? "integer" : "real", map.rows(), map.cols(), map.count()));
    } else {
        for (Index col = 0; col < map.cols(); ++col) {
            zeros += "0,";
        }
    }
    fmt::memory_buffer text;
    for (Index row = 0; row < map.rows(); ++row) {
        text.clear();
        if (sparse) {
            appendCoordinates(text, map, row);
        } else {
            appendCsvLine(text, map.row(row), zeros);
        }
        output.write(std::string_view(text.data(), text.size()));
    }
    output.commit();
}

} // namespace

void writeMap(const std::filesystem::path& path, const SparseGrid<double>& map)
{
    writeAnyMap(path, map);
}

void writeMap(const std::filesystem::path& path, const SparseGrid<std::int32_t>& map)
{
    writeAnyMap(path, map);
}

} // namespace spamm
