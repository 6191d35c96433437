#include "compute/io/numpy/scipy_blocks.h"

#include "compute/io/read_limits.h"
#include "compute/io/streams/zip_reader.h"
#include "compute/sources/compressed_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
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

/// A member of the archive, from its first element on.
struct Array {
    Array(const fs::path& archive, const std::string& member, ComplexAs part)
        : stream(openZipMember(archive, member)), header(readNpyHeader(*stream)), elements(*stream, header, part)
    {
    }

    std::unique_ptr<ByteStream> stream;
    NpyHeader header;
    NpyElements elements;
};

/// A run of the member's `count` whole numbers, which lie within `range`.
std::vector<Index> readIndices(const fs::path& archive, const std::string& member, Index count, const Interval& run,
                               const Interval& range)
{
    Array array(archive, member, ComplexAs::Refused);
    require(array.elements.count() == count, archive, member);
    requireRoomToRead(archive.string(), 2.0 * static_cast<double>(run.count) * sizeof(Index));
    std::vector<double> values(run.count);
    array.elements.skipTo(run.first);
    array.elements.read(values);
    array.elements.skipTo(count);
    array.elements.requireEnd();
    std::vector<Index> indices;
    for (const double value : values) {
        require(value >= static_cast<double>(range.first) && value < static_cast<double>(range.end()) &&
                    value == std::floor(value),
                archive, member);
        indices.push_back(static_cast<Index>(value));
    }
    return indices;
}

template <std::size_t Rank>
using Position = std::array<Index, Rank>;

template <std::size_t Rank>
Position<Rank> shapeOf(const Array& data, const fs::path& archive)
{
    if (data.header.shape.size() != Rank) {
        throw InputError(fmt::format("{}: data.npy must have {} dimensions", archive.string(), Rank));
    }
    Position<Rank> shape{};
    std::ranges::copy(data.header.shape, shape.begin());
    return shape;
}

/// In the order of the file.
template <std::size_t Rank, typename Visit>
void forEachPosition(const Array& data, const Visit& visit)
{
    Position<Rank> position{};
    for (Index left = data.elements.count(); left > 0; --left) {
        visit(position);
        for (std::size_t step = 0; step < Rank; ++step) {
            const std::size_t axis = data.header.fortranOrder ? step : Rank - 1 - step;
            if (++position[axis] < data.header.shape[axis]) {
                break;
            }
            position[axis] = 0;
        }
    }
}

struct Place {
    Index row = -1;
    Index col = 0;
};

/// The elements of the data whose place is in the rows of the part.
template <std::size_t Rank, typename PlaceOf>
SparseGrid<double> gatheredRows(Array& data, const ScipyArchive& archive, const PlaceOf& placeOf,
                                const Progress& progress)
{
    const Interval own = archive.part.of(archive.rows);
    requireRoomToRead(archive.path.string(),
                      static_cast<double>(ceilDiv(data.elements.count(), archive.part.parts)) * bytesPerStoredEntry);
    std::vector<Index> filled(archive.rows);
    forEachPosition<Rank>(data, [&](const Position<Rank>& position) {
        if (const Index row = placeOf(position).row; own.contains(row)) {
            ++filled[row];
        }
    });
    SparseGrid<double> entries(filled, archive.cols);
    std::ranges::fill(filled, 0);
    constexpr Index chunkLength = Index{1} << 16;
    std::vector<double> chunk;
    Index done = 0;
    forEachPosition<Rank>(data, [&](const Position<Rank>& position) {
        if (done % chunkLength == 0) {
            data.stream->report(progress);
            chunk.resize(std::min(chunkLength, data.elements.count() - done));
            data.elements.read(chunk);
        }
        const double value = chunk[done++ % chunkLength];
        if (const auto [row, col] = placeOf(position); own.contains(row)) {
            entries.columnsOf(row)[filled[row]] = static_cast<std::int32_t>(col);
            entries.valuesOf(row)[filled[row]++] = value;
        }
    });
    data.elements.requireEnd();
    return entries;
}

} // namespace

SparseGrid<double> readScipyBsr(const ScipyArchive& archive, const Progress& progress)
{
    const fs::path& path = archive.path;
    Array data(path, "data.npy", archive.complexAs);
    const Position<3> shape = shapeOf<3>(data, path);
    const Index blocks = shape[0];
    const Index height = shape[1];
    const Index width = shape[2];
    require(height > 0 && width > 0 && archive.rows % height == 0 && archive.cols % width == 0, path,
            "the size of the blocks");
    const Index lines = archive.rows / height;
    const std::vector<Index> starts = readIndices(path, "indptr.npy", lines + 1, {0, lines + 1}, {0, blocks + 1});
    require(std::ranges::is_sorted(starts) && starts.front() == 0 && starts.back() == blocks, path, "indptr.npy");

    const Interval own = archive.part.of(archive.rows);
    const Index firstLine = own.first / height;
    const Interval ownBlocks{starts[firstLine], starts[ceilDiv(own.end(), height)] - starts[firstLine]};
    const std::vector<Index> blockCols = readIndices(path, "indices.npy", blocks, ownBlocks, {0, archive.cols / width});
    std::vector<Place> corners;
    for (Index block = ownBlocks.first, line = firstLine; block < ownBlocks.end(); ++block) {
        while (starts[line + 1] <= block) {
            ++line;
        }
        corners.push_back({line * height, blockCols[block - ownBlocks.first] * width});
    }
    const auto placeOf = [&](const Position<3>& position) {
        if (!ownBlocks.contains(position[0])) {
            return Place();
        }
        const Place& corner = corners[position[0] - ownBlocks.first];
        return Place{corner.row + position[1], corner.col + position[2]};
    };
    return gatheredRows<3>(data, archive, placeOf, progress);
}

SparseGrid<double> readScipyDia(const ScipyArchive& archive, const Progress& progress)
{
    Array data(archive.path, "data.npy", archive.complexAs);
    const Index diagonals = shapeOf<2>(data, archive.path).front();
    constexpr Index farthest = Index{1} << 53; // A diagonal may lie wholly outside the matrix.
    const std::vector<Index> offsets =
        readIndices(archive.path, "offsets.npy", diagonals, {0, diagonals}, {-farthest, 2 * farthest});
    const auto placeOf = [&](const Position<2>& position) {
        const auto [diagonal, col] = position;
        return col < archive.cols ? Place{col - offsets[diagonal], col} : Place();
    };
    return gatheredRows<2>(data, archive, placeOf, progress);
}

} // namespace spamm
