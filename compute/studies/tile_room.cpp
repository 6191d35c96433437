#include "compute/studies/tile_room.h"

#include "compute/matrix/tile_pattern.h"

#include <fmt/format.h>

#include <numeric>

namespace spamm {
namespace {

Index bytesOfBlock(const Storage& storage, Precision precision)
{
    return edgeOf(storage.block) * edgeOf(storage.block) * inputBytes(precision);
}

std::string needAndRoom(const Problem& problem, Index needed, const Storage& storage)
{
    return fmt::format("the tiles of {} need {} of {} memory in {}, and {} are free",
                       problem.a == problem.b ? problem.a->name() : problem.a->name() + " and " + problem.b->name(),
                       bytesAsText(static_cast<double>(needed)), storage.place, nameOf(problem.precision),
                       bytesAsText(static_cast<double>(storage.room)));
}

std::string_view precisionThatFits(Precision precision, Index needed, Index room)
{
    const Index entries = needed / inputBytes(precision);
    if (entries * inputBytes(Precision::Fp32) <= room) {
        return "fp32 would fit";
    }
    return entries * inputBytes(Precision::Fp16) <= room ? "fp16 or bf16 would fit" : "no precision would fit";
}

} // namespace

void requireRoomForTiles(const Device& device, const Problem& problem)
{
    const Storage storage = device.storage(problem.tile);
    const auto blocksOf = [&](const MatrixSource& source) {
        const std::vector<Index> inRows =
            source.isSparse() ? occupiedInRows(source, storage.block, problem.precision) : std::vector<Index>();
        return std::reduce(inRows.begin(), inRows.end());
    };
    const Index blocks = blocksOf(*problem.a) + (problem.b == problem.a ? 0 : blocksOf(*problem.b));
    if (const Index needed = blocks * bytesOfBlock(storage, problem.precision); needed > storage.room) {
        throw InputError(fmt::format("{}: {}. The entries are spread over {} blocks of {}×{}, each stored whole; "
                                     "--reorder may gather them into fewer",
                                     needAndRoom(problem, needed, storage),
                                     precisionThatFits(problem.precision, needed, storage.room), blocks,
                                     edgeOf(storage.block), edgeOf(storage.block)));
    }
}

Index bytesToLoad(const Device& device, const SparseGrid<double>& norms, TileSize tile, Precision precision)
{
    const Storage storage = device.storage(tile);
    const Index blocks =
        storage.block == tile ? norms.count() : pooled(norms, edgeOf(storage.block) / edgeOf(tile)).count();
    return blocks * bytesOfBlock(storage, precision);
}

void requireRoomToLoad(const Device& device, const Problem& problem, const NormMaps& maps)
{
    const auto bytesOf = [&](const NormMap& map) {
        return bytesToLoad(device, map.norms, problem.tile, problem.precision);
    };
    const Index needed = bytesOf(*maps.a) + (maps.b == maps.a ? 0 : bytesOf(*maps.b));
    if (const Storage storage = device.storage(problem.tile); needed > storage.room) {
        throw MemoryError(fmt::format("{}: {}. The norm maps, workload and error bound do not need them",
                                      needAndRoom(problem, needed, storage),
                                      precisionThatFits(problem.precision, needed, storage.room)));
    }
}

} // namespace spamm
