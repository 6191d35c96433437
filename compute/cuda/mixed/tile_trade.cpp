#include "compute/cuda/mixed/tile_trade.h"

#include "compute/core/parallel.h"
#include "compute/cuda/kernels/mixed/tilewise.h"
#include "compute/cuda/mixed/arithmetic.h"

#include <atomic>
#include <bit>
#include <numeric>

namespace spamm::cuda::mixed {
namespace {

/// Pinned, since fresh pages and a staged copy would take longer than filling them.
template <typename T>
class PinnedList {
public:
    explicit PinnedList(Index count) : m_count(count), m_memory(amongFewSizes(count)) {}

    std::span<T> all() const { return {m_memory.data(), static_cast<std::size_t>(m_count)}; }
    T& operator[](Index at) const { return m_memory.data()[at]; }

private:
    Index m_count;
    PinnedArray<T> m_memory;
};

struct Patches {
    PinnedList<Record> records;
    PinnedList<Tile> tiles;
    Index heads = 0;
};

Patches patchesOf(const TileTable& table)
{
    const SparseGrid<double>& norms = table.norms;
    const Index patchRows = ceilDiv(norms.rows(), tilesAcross);
    const auto cellsOf = [&](Index row) {
        return std::pair(norms.starts()[std::min(row, norms.rows())], norms.starts()[std::min(row + 1, norms.rows())]);
    };
    constexpr int wordBits = 64;
    std::vector<std::vector<int>> columns(patchRows);
    parallelFor(patchRows, [&](Index patchRow) {
        std::vector<std::uint64_t> marks(ceilDiv(norms.cols(), Index{wordBits} * tilesAcross));
        const Index end = cellsOf((patchRow + 1) * tilesAcross).first;
        for (Index cell = cellsOf(patchRow * tilesAcross).first; cell < end; ++cell) {
            const auto col = static_cast<std::size_t>(norms.columns()[cell] / tilesAcross);
            marks[col / wordBits] |= std::uint64_t{1} << col % wordBits;
        }
        for (int first = 0; std::uint64_t word : marks) {
            for (; word != 0; word &= word - 1) {
                columns[patchRow].push_back(first + std::countr_zero(word));
            }
            first += wordBits;
        }
    });
    std::vector<Index> starts(patchRows + 1);
    std::transform_inclusive_scan(columns.begin(), columns.end(), starts.begin() + 1, std::plus(),
                                  [](const auto& own) { return std::ssize(own); });
    Patches patches{PinnedList<Record>(starts.back()), PinnedList<Tile>(starts.back() * patchTiles)};
    std::atomic<Index> heads = 0;
    parallelFor(patchRows, [&](Index patchRow) {
        const Index first = starts[patchRow];
        const Index count = starts[patchRow + 1] - first;
        std::ranges::fill(patches.tiles.all().subspan(first * patchTiles, count * patchTiles), Tile{});
        std::array<std::pair<Index, Index>, tilesAcross> left; // The cells of each row that are still to come.
        for (int row = 0; row < tilesAcross; ++row) {
            left.at(row) = cellsOf(patchRow * tilesAcross + row);
        }
        const std::span<const std::int32_t> cols = norms.columns();
        Index ownHeads = 0;
        for (Index record = first; const int patchCol : columns[patchRow]) {
            Tally tally;
            for (Tile* line = &patches.tiles[record * patchTiles]; auto& [cell, end] : left) {
                for (; cell < end && cols[cell] / tilesAcross == patchCol; ++cell) {
                    const double norm = norms.values()[cell];
                    const auto place = std::bit_cast<std::uint64_t>(table.entries[cell]);
                    ownHeads += (place & Tile::hasHead) != 0 ? 1 : 0;
                    line[cols[cell] % tilesAcross] = {norm, place};
                    tally = tally + Tally{.keptTiles = 1, .largestNorm = norm, .squaredNorm = norm * norm};
                }
                line += tilesAcross;
            }
            patches.records[record++] = {static_cast<int>(patchRow), patchCol, tally};
        }
        heads += ownHeads;
    });
    patches.heads = heads;
    return patches;
}

class SharingMatrix final : public BuiltMatrix {
public:
    SharingMatrix(const MatrixLayout& layout, int onDevice, std::span<const Record> given, std::span<const Tile> tiles,
                  bool haveHeads, std::shared_ptr<const void> owner)
        : BuiltMatrix(layout, onDevice), m_owner(std::move(owner))
    {
        link(given, tiles, haveHeads);
        for (std::size_t at = 0; at < given.size(); ++at) {
            if (given[at].row == given[at].col) {
                m_diagonal.push_back(given[at]);
                std::ranges::copy(tiles.subspan(at * patchTiles, patchTiles), std::back_inserter(m_tilesOfDiagonal));
            }
        }
    }

    /// Only a sum finds it.
    double trace() const override
    {
        const CurrentGpuKept kept;
        check(cudaSetDevice(device));
        const SharingMatrix diagonal(shape, device, m_diagonal, m_tilesOfDiagonal, hasHeads, nullptr);
        DeviceResult copy;
        combine({.first = {&diagonal}}, copy, {});
        return copy.figures.trace;
    }

private:
    std::shared_ptr<const void> m_owner;
    std::vector<Record> m_diagonal;
    std::vector<Tile> m_tilesOfDiagonal;
};

int planesOf(std::uint64_t form)
{
    return std::popcount(form & (Tile::hasHead | Tile::hasTail)) + ((form & Tile::hasExact) != 0 ? exactPlanes : 0);
}

/// A form is a tile's flags.
class Carrier final : public TileCarrier {
public:
    explicit Carrier(int device) : m_stream(device) {}

    std::uint64_t formOf(const Parcel& parcel, bool isTransposed) const override
    {
        std::uint64_t flags = std::bit_cast<std::uint64_t>(parcel.tile.entries) & Tile::flags;
        if ((flags & Tile::hasHead) != 0 && parcel.usedIn != Precision::Fp64) {
            flags &= ~(Tile::hasExact | (parcel.usedIn == Precision::Fp16 ? Tile::hasTail : 0));
        }
        return flags ^ (isTransposed ? Tile::isFlipped : 0);
    }

    Index bytesOf(std::span<const Label> labels) const override
    {
        return planeBytes * std::transform_reduce(labels.begin(), labels.end(), Index{0}, std::plus(),
                                                  [](const Label& label) { return planesOf(label.form); });
    }

    void pack(std::span<const Parcel> parcels, std::span<const Label> labels, std::byte* out) override
    {
        if (parcels.empty()) {
            return;
        }
        m_stream.makeCurrent();
        const std::span<PlaneCopy> copies = m_copies.emplace_back(std::ssize(parcels)).all();
        for (std::size_t at = 0; at < parcels.size(); ++at) {
            const int planes = planesOf(labels[at].form);
            copies[at] = {std::bit_cast<std::uint64_t>(parcels[at].tile.entries), out, planes};
            out += Index{planes} * planeBytes;
        }
        launchCopyPlanes(copies.data(), std::ssize(copies), m_stream.get());
    }

    void unpack(std::span<const Label> labels, std::byte* bytes, std::span<PlacedTile> tiles) const override
    {
        for (auto tile = tiles.begin(); const Label& label : labels) {
            *tile++ = {label.row, label.col, label.norm, bytes + label.form};
            bytes += Index{planesOf(label.form)} * planeBytes;
        }
    }

private:
    Stream m_stream;
    std::vector<PinnedList<PlaneCopy>> m_copies;
};

} // namespace

TileTable tableOf(const DeviceMatrix& matrix)
{
    const Stream stream(gpuMatrix(matrix).device);
    const std::shared_ptr<const MixedMatrix> copy =
        asMixed(&matrix) ? nullptr : exactTilesOf(dynamic_cast<const PatchMatrix&>(matrix));
    const MixedMatrix& mixed = copy ? *copy : *asMixed(&matrix);
    const auto queueFetch = [&]<typename T>(const T* from, Index count) {
        PinnedList<T> list(count);
        check(cudaMemcpyAsync(list.all().data(), from, list.all().size_bytes(), cudaMemcpyDeviceToHost, stream.get()));
        return list;
    };
    const PinnedList<int> starts = queueFetch(mixed.rows.starts, mixed.patchRows() + 1);
    const PinnedList<Link> links = queueFetch(mixed.rows.links, 2 * mixed.records);
    const PinnedList<Tile> tiles = queueFetch(mixed.rows.tiles, mixed.records * patchTiles);
    stream.synchronize();

    const auto forTilesOf = [&](Index row, const auto& visit) {
        for (int at = starts[row / tilesAcross]; at < starts[row / tilesAcross + 1]; ++at) {
            const Link& link = links[at];
            const bool isFlipped = link.patch % 2 == 1;
            for (int col = 0; col < tilesAcross; ++col) {
                const Index within =
                    isFlipped ? Index{col} * tilesAcross + row % tilesAcross : row % tilesAcross * tilesAcross + col;
                if (const Tile& tile = tiles[Index{link.patch / 2} * patchTiles + within]; tile.norm != 0.0) {
                    visit(link.col * tilesAcross + col, tile.norm, tile.place ^ (isFlipped ? Tile::isFlipped : 0));
                }
            }
        }
    };
    const MatrixLayout layout = matrix.layout();
    std::vector<Index> lengths(tilesAlong(layout.rows, tileSize));
    parallelFor(std::ssize(lengths), [&](Index row) {
        Index length = 0;
        forTilesOf(row, [&](int, double, std::uint64_t) { ++length; });
        lengths[row] = length;
    });
    TileTable table{layout, {lengths, tilesAlong(layout.cols, tileSize)}, {}, copy};
    table.entries.resize(table.norms.count());
    table.norms.forEachRow([&](Index row) {
        Index cell = table.norms.starts()[row];
        forTilesOf(row, [&](int col, double norm, std::uint64_t place) {
            table.norms.columns()[cell] = col;
            table.norms.values()[cell] = norm;
            table.entries[cell++] = std::bit_cast<const std::byte*>(place);
        });
    });
    return table;
}

std::unique_ptr<DeviceMatrix> matrixOf(TileTable table, int device)
{
    check(cudaSetDevice(device));
    const Patches patches = patchesOf(table);
    const bool haveHeads = patches.heads == std::ssize(table.entries);
    auto matrix = std::make_unique<SharingMatrix>(table.layout, device, patches.records.all(), patches.tiles.all(),
                                                  haveHeads, std::move(table.owner));
    if (table.layout.precision != Precision::Fp64) {
        return matrix->unpacked({0, matrix->patchRows()});
    }
    if (haveHeads || patches.heads == 0) {
        return matrix;
    }
    // Only a sum reads tiles of both kinds.
    DeviceResult exact;
    combine({.first = {matrix.get()}}, exact, {});
    return std::move(exact.matrix);
}

std::unique_ptr<TileCarrier> makeCarrier(int device)
{
    return std::make_unique<Carrier>(device);
}

} // namespace spamm::cuda::mixed
