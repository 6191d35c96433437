#include "compute/matrix/guards/tile_room.h"

#include "compute/sources/tile_pattern.h"

#include <fmt/format.h>

#include <atomic>

namespace spamm {
namespace {

Index bytesOfBlock(const Storage& storage, Precision precision)
{
    return edgeOf(storage.block) * edgeOf(storage.block) * inputBytes(precision);
}

std::string needAndRoom(const Problem& problem, Index needed, const Storage& storage, std::string_view about = "")
{
    return fmt::format("the tiles of {} need {}{} of {} memory in {}, and {} are free",
                       problem.a == problem.b ? problem.a->name() : problem.a->name() + " and " + problem.b->name(),
                       about, bytesAsText(static_cast<double>(needed)), storage.place, nameOf(problem.precision),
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

struct BlockCount {
    Index blocks = 0;
    bool isExact = true; ///< Otherwise it is scaled up from rows that alone have more than the most.
};

/// Of the sparse ones among A and B. Each round takes rows from all over them.
BlockCount occupiedBlocks(const Problem& problem, TileSize block, Index most)
{
    constexpr Index leastRowsInRound = 1024;
    const Index rows = tilesAlong(std::max(problem.a->rows(), problem.b->rows()), block);
    const Index rounds = ceilDiv(rows, leastRowsInRound);
    std::atomic<Index> blocks = 0;
    const auto addRound = [&](const MatrixSource& source, Index round) {
        const Index own = source.isSparse() ? tilesAlong(source.rows(), block) : 0;
        parallelFor(ceilDiv(std::max<Index>(own - round, 0), rounds), [&](Index at) {
            Index inRow = 0;
            for (const Interval& run : source.occupiedTiles(round + at * rounds, block, problem.precision)) {
                inRow += run.count;
            }
            blocks += inRow;
        });
    };
    Index done = 0;
    for (; done < rounds && blocks <= most; ++done) {
        addRound(*problem.a, done);
        if (problem.b != problem.a) {
            addRound(*problem.b, done);
        }
    }
    return {blocks * rounds / std::max<Index>(done, 1), done == rounds};
}

/// `adviceFor` takes the bytes that are needed.
void requireRoomForBlocks(const Problem& problem, const Storage& storage,
                          const std::function<std::string_view(Index)>& adviceFor)
{
    const Index bytesOfEach = bytesOfBlock(storage, problem.precision);
    const auto [blocks, isExact] = occupiedBlocks(problem, storage.block, storage.room / bytesOfEach);
    if (const Index needed = blocks * bytesOfEach; needed > storage.room) {
        const std::string_view about = isExact ? "" : "about ";
        throw ScatteredInput(fmt::format("{}: {}. The entries are spread over {}{} blocks of {}×{}, each stored whole; "
                                         "--reorder may gather them into fewer",
                                         needAndRoom(problem, needed, storage, about), adviceFor(needed), about, blocks,
                                         edgeOf(storage.block), edgeOf(storage.block)));
    }
}

} // namespace

void requireRoomForTiles(const Device& device, const Problem& problem)
{
    const Storage storage = device.storage(problem.tile);
    requireRoomForBlocks(problem, storage,
                         [&](Index needed) { return precisionThatFits(problem.precision, needed, storage.room); });
}

void requireRoomToIterate(const Device& device, const Problem& problem)
{
    Storage storage = device.storage(problem.tile);
    storage.block = problem.tile; // As a load in Mixed may keep them.
    requireRoomForBlocks(problem, storage, [](Index) {
        return "an iteration holds them so in every precision, and needs several times as much for its steps";
    });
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
