#include "compute/cuda/mixed/tile_trade.h"

#include "compute/core/parallel.h"
#include "compute/cuda/kernels/mixed/tilewise.h"
#include "compute/cuda/mixed/arithmetic.h"

#include <bit>
#include <numeric>

namespace spamm::cuda::mixed {
namespace {

struct Patches {
    std::vector<Record> records;
    UnfilledVector<Tile> tiles;
};

Patches patchesOf(const TileTable& table)
{
    const SparseGrid<double>& norms = table.norms;
    const Index patchRows = ceilDiv(norms.rows(), tilesAcross);
    const auto cellsOf = [&](Index row) {
        return std::pair(norms.starts()[std::min(row, norms.rows())], norms.starts()[std::min(row + 1, norms.rows())]);
    };
    std::vector<std::vector<int>> columns(patchRows);
    parallelFor(patchRows, [&](Index patchRow) {
        std::vector<int>& own = columns[patchRow];
        for (Index row = patchRow * tilesAcross; row < (patchRow + 1) * tilesAcross; ++row) {
            const Index merged = std::ssize(own);
            for (auto [cell, end] = cellsOf(row); cell < end; ++cell) {
                own.push_back(norms.columns()[cell] / tilesAcross);
            }
            std::ranges::inplace_merge(own, own.begin() + merged);
            own.erase(std::ranges::unique(own).begin(), own.end());
        }
    });
    std::vector<Index> starts(patchRows + 1);
    std::transform_inclusive_scan(columns.begin(), columns.end(), starts.begin() + 1, std::plus(),
                                  [](const auto& own) { return std::ssize(own); });
    Patches patches{std::vector<Record>(starts.back()), UnfilledVector<Tile>(starts.back() * patchTiles)};
    parallelFor(patchRows, [&](Index patchRow) {
        const Index first = starts[patchRow];
        std::fill_n(patches.tiles.begin() + first * patchTiles, columns[patchRow].size() * patchTiles, Tile{});
        for (Index row = 0; row < tilesAcross; ++row) {
            Index record = first;
            for (auto [cell, end] = cellsOf(patchRow * tilesAcross + row); cell < end; ++cell) {
                const int col = norms.columns()[cell];
                while (columns[patchRow][record - first] < col / tilesAcross) {
                    ++record;
                }
                const double norm = norms.values()[cell];
                patches.tiles[record * patchTiles + row * tilesAcross + col % tilesAcross] = {
                    norm, std::bit_cast<std::uint64_t>(table.entries[cell])};
                patches.records[record] = {static_cast<int>(patchRow), col / tilesAcross,
                                           patches.records[record].tally +
                                               Tally{.keptTiles = 1, .largestNorm = norm, .squaredNorm = norm * norm}};
            }
        }
    });
    return patches;
}

class SharingMatrix final : public BuiltMatrix {
public:
    SharingMatrix(const MatrixLayout& layout, int onDevice, const Patches& patches, bool haveHeads,
                  std::shared_ptr<const void> owner)
        : BuiltMatrix(layout, onDevice), m_owner(std::move(owner))
    {
        link(patches.records, patches.tiles, haveHeads);
        for (Index at = 0; const Record& record : patches.records) {
            const auto own = patches.tiles.begin() + patchTiles * at++;
            if (record.row == record.col) {
                m_diagonal.records.push_back(record);
                m_diagonal.tiles.insert(m_diagonal.tiles.end(), own, own + patchTiles);
            }
        }
    }

    /// Only a sum finds it.
    double trace() const override
    {
        const CurrentGpuKept kept;
        check(cudaSetDevice(device));
        const SharingMatrix diagonal(shape, device, m_diagonal, hasHeads, nullptr);
        DeviceResult copy;
        combine({.first = {&diagonal}}, copy, {});
        return copy.figures.trace;
    }

private:
    std::shared_ptr<const void> m_owner;
    Patches m_diagonal;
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

    /// Pinning takes longer than copying, so there are few sizes, which the pool keeps.
    Buffer buffer(Index bytes) const override
    {
        m_stream.makeCurrent();
        const auto owner = std::make_shared<PinnedArray<std::byte>>(std::bit_ceil(static_cast<std::size_t>(bytes)));
        return {owner, owner->data()};
    }

    void pack(std::span<const Parcel> parcels, std::span<const Label> labels, std::byte* out) const override
    {
        if (parcels.empty()) {
            return;
        }
        m_stream.makeCurrent();
        const PinnedArray<PlaneCopy> copies(static_cast<Index>(std::bit_ceil(parcels.size())));
        for (std::size_t at = 0; at < parcels.size(); ++at) {
            const int planes = planesOf(labels[at].form);
            copies.data()[at] = {std::bit_cast<std::uint64_t>(parcels[at].tile.entries), out, planes};
            out += Index{planes} * planeBytes;
        }
        launchCopyPlanes(copies.data(), std::ssize(parcels), m_stream.get());
        m_stream.synchronize();
    }

    std::shared_ptr<const void> unpack(std::span<const std::vector<Label>> fromEach, Buffer bytes,
                                       std::vector<PlacedTile>& tiles) const override
    {
        m_stream.makeCurrent();
        Index size = 0;
        for (const std::vector<Label>& labels : fromEach) {
            size += bytesOf(labels);
        }
        requireRoom("the tiles of other ranks", size, deviceRoomFor(size), "GPU");
        const auto copy = std::make_shared<const DeviceArray<std::byte>>(size);
        check(cudaMemcpyAsync(copy->data(), bytes.get(), size, cudaMemcpyHostToDevice, m_stream.get()));
        const std::byte* next = copy->data();
        for (const std::vector<Label>& labels : fromEach) {
            for (const Label& label : labels) {
                tiles.push_back({label.row, label.col, label.norm, next + label.form});
                next += Index{planesOf(label.form)} * planeBytes;
            }
        }
        m_stream.synchronize();
        return copy;
    }

private:
    Stream m_stream;
};

} // namespace

TileTable tableOf(const DeviceMatrix& matrix)
{
    const Stream stream(gpuMatrix(matrix).device);
    const std::shared_ptr<const MixedMatrix> copy =
        asMixed(&matrix) ? nullptr : exactTilesOf(dynamic_cast<const PatchMatrix&>(matrix));
    const MixedMatrix& mixed = copy ? *copy : *asMixed(&matrix);
    const std::vector<int> starts = stream.download(mixed.rows.starts, mixed.patchRows() + 1);
    const std::vector<Link> links = stream.download(mixed.rows.links, starts.back());
    UnfilledVector<Tile> tiles(mixed.records * patchTiles);
    stream.download<Tile>(mixed.rows.tiles, tiles);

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
    const Index heads = std::ranges::count_if(table.entries, [](const std::byte* place) {
        return (std::bit_cast<std::uint64_t>(place) & Tile::hasHead) != 0;
    });
    const bool haveHeads = heads == std::ssize(table.entries);
    auto matrix =
        std::make_unique<SharingMatrix>(table.layout, device, patchesOf(table), haveHeads, std::move(table.owner));
    if (table.layout.precision != Precision::Fp64) {
        return matrix->unpacked({0, matrix->patchRows()});
    }
    if (haveHeads || heads == 0) {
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
