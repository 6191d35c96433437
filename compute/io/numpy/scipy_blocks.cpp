#include "compute/io/numpy/scipy_blocks.h"

#include "compute/io/numpy/npy.h"
#include "compute/io/read_limits.h"
#include "compute/io/streams/zip_reader.h"
#include "compute/sources/compressed_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

namespace fs = std::filesystem;

void require(bool fits, const fs::path& archive, std::string_view member)
{
    if (!fits) {
        throw InputError(fmt::format("{}: {} does not fit the shape and the data", archive.string(), member));
    }
}

Tensor readData(const fs::path& archive, std::size_t dimensions, ComplexAs part, const Progress& progress)
{
    Tensor data = readNpy(*openZipMember(archive, "data.npy"), progress, part);
    if (data.shape.size() != dimensions) {
        throw InputError(fmt::format("{}: data.npy must have {} dimensions", archive.string(), dimensions));
    }
    requireRoomToRead(archive.string(), static_cast<double>(data.values.size()) * bytesPerStoredEntry);
    return data;
}

/// `count` whole numbers from `least` to `most`.
std::vector<Index> readIndices(const fs::path& archive, const std::string& member, Index count, Index least, Index most)
{
    const Tensor array = readNpy(*openZipMember(archive, member), {});
    require(std::ssize(array.values) == count, archive, member);
    std::vector<Index> indices;
    for (const double value : array.values) {
        require(value >= static_cast<double>(least) && value <= static_cast<double>(most) && value == std::floor(value),
                archive, member);
        indices.push_back(static_cast<Index>(value));
    }
    return indices;
}

/// forEachInRow(row, add) calls add(col, value) for each entry of the row.
template <typename ForEachInRow>
SparseGrid<double> gatheredRows(Index rows, Index cols, const Progress& progress, const ForEachInRow& forEachInRow)
{
    std::vector<Index> lengths(rows);
    for (Index row = 0; row < rows; ++row) {
        forEachInRow(row, [&](Index, double) { ++lengths[row]; });
    }
    SparseGrid<double> entries(lengths, cols);
    for (Index row = 0; row < rows; ++row) {
        progress.throwIfStopped();
        Index at = 0;
        forEachInRow(row, [&](Index col, double value) {
            entries.columnsOf(row)[at] = static_cast<std::int32_t>(col);
            entries.valuesOf(row)[at++] = value;
        });
    }
    return entries;
}

} // namespace

SparseGrid<double> readScipyBsr(const fs::path& archive, Index rows, Index cols, ComplexAs part,
                                const Progress& progress)
{
    const Tensor data = readData(archive, 3, part, progress);
    const Index blocks = data.shape[0];
    const Index height = data.shape[1];
    const Index width = data.shape[2];
    require(height > 0 && width > 0 && rows % height == 0 && cols % width == 0, archive, "the size of the blocks");
    const std::vector<Index> starts = readIndices(archive, "indptr.npy", rows / height + 1, 0, blocks);
    require(std::ranges::is_sorted(starts) && starts.front() == 0 && starts.back() == blocks, archive, "indptr.npy");
    const std::vector<Index> blockCols = readIndices(archive, "indices.npy", blocks, 0, cols / width - 1);

    return gatheredRows(rows, cols, progress, [&](Index row, const auto& add) {
        for (Index block = starts[row / height]; block < starts[row / height + 1]; ++block) {
            for (Index col = 0; col < width; ++col) {
                add(blockCols[block] * width + col, data.values[(block * height + row % height) * width + col]);
            }
        }
    });
}

SparseGrid<double> readScipyDia(const fs::path& archive, Index rows, Index cols, ComplexAs part,
                                const Progress& progress)
{
    const Tensor data = readData(archive, 2, part, progress);
    const Index length = data.shape[1];
    constexpr Index farthest = Index{1} << 53; // A diagonal may lie wholly outside the matrix.
    const std::vector<Index> offsets = readIndices(archive, "offsets.npy", data.shape[0], -farthest, farthest);

    return gatheredRows(rows, cols, progress, [&](Index row, const auto& add) {
        for (Index diagonal = 0; diagonal < std::ssize(offsets); ++diagonal) {
            if (const Index col = row + offsets[diagonal]; col >= 0 && col < std::min(cols, length)) {
                add(col, data.values[diagonal * length + col]);
            }
        }
    });
}

} // namespace spamm
