#include "compute/cuda/transfer/loading.h"

#include "compute/cuda/kernels/mixed/tilewise.h"
#include "compute/cuda/kernels/norms.h"
#include "compute/cuda/mixed/built_matrix.h"
#include "compute/cuda/transfer/device_source.h"
#include "compute/cuda/transfer/patch_index.h"
#include "compute/sources/sparse_source.h"
#include "compute/sources/tile_pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace spamm::cuda {
namespace {

/// Few enough that a batch stays in the cache, and that the host can stage it.
constexpr Index usualBatch = 256;

Index quartersPerBlock(TileSize block)
{
    return edgeOf(block) * edgeOf(block) / quarterEntries;
}

class BatchRounder {
public:
    BatchRounder(const MatrixSource& source, const PatchIndex& index, Precision precision, const Stream& stream,
                 Index patchesPerBatch = usualBatch)
        : m_patchesPerBatch(patchesPerBatch),
          m_source(source),
          m_index(index),
          m_precision(precision),
          m_stream(stream),
          m_places(stream.upload(index.places())),
          m_entries(mostQuarters() * quarterEntries),
          m_statistics(stream.upload<EntryStatistics>({{EntryStatistics{}}})),
          m_onDevice(deviceSource(source, mostQuarters(), stream))
    {
    }

    Index mostQuarters() const { return std::min(4 * m_patchesPerBatch, std::ssize(m_index.places())); }

    /// Visits the records of each batch.
    void forEachBatch(const Progress& progress, std::string_view activity,
                      const std::function<void(const Interval&)>& visit) const
    {
        const Index patches = std::ssize(m_index.patches());
        for (Index first = 0; first < patches; first += m_patchesPerBatch) {
            progress.report(activity, static_cast<double>(first) / static_cast<double>(patches));
            visit({first, std::min(m_patchesPerBatch, patches - first)});
        }
        m_stream.synchronize();
    }

    QuarterBatch fetch(const Interval& slots) const
    {
        const QuarterBatch batch{m_source.rows(), m_source.cols(), m_places.data() + slots.first, slots.count,
                                 m_entries.data()};
        m_onDevice->fill(batch, m_index.places().subspan(slots.first, slots.count));
        return batch;
    }

    void round(const Interval& slots, std::byte* to) const
    {
        launchRound(fetch(slots), m_precision, to, m_statistics.data(), m_stream.get());
    }

    UnevenTiles* uneven() const { return &m_statistics.data()->uneven; }
    EntryStatistics statistics() const { return m_stream.download(m_statistics.data(), 1).front(); }

private:
    Index m_patchesPerBatch;
    const MatrixSource& m_source;
    const PatchIndex& m_index;
    Precision m_precision;
    const Stream& m_stream;
    DeviceArray<QuarterPlace> m_places;
    DeviceArray<double> m_entries;
    DeviceArray<EntryStatistics> m_statistics;
    std::unique_ptr<DeviceSource> m_onDevice;
};

/// The index, the norms of whole patches and the map come to less than this for each block.
void requireRoomForMap(const MatrixSource& source, const MatrixLayout& layout)
{
    const TileSize block = storedBlockFor(layout.tile);
    const std::vector<Index> inRows = occupiedInRows(source, block, layout.precision);
    const Index blocks = std::reduce(inRows.begin(), inRows.end());
    const Index tilesEach = tilesPerPatch(layout.tile) / tilesPerPatch(block);
    const std::string what = fmt::format("the norm map of {}", source.name());
    requireRoom(what, blocks * (64 + 20 * tilesEach), availableHostBytes(), "host");
    if (blocks * quartersPerBlock(block) > std::numeric_limits<int>::max()) {
        throw MemoryError(fmt::format("{} has more tiles than the GPU back end can count", what));
    }
}

} // namespace

NormMap streamNormMap(const MatrixSource& source, TileSize tile, Precision precision, const Stream& stream,
                      const Progress& progress)
{
    const MatrixLayout layout{source.rows(), source.cols(), tile, precision};
    requireRoomForMap(source, layout);
    const TileSize block = storedBlockFor(tile);
    const PatchIndex index(occupiedMap(source, block, precision, 1.0), block);
    const Index normCount = std::ssize(index.patches()) * tilesPerPatch(tile);
    const DeviceArray<PatchRecord> patches = stream.upload(index.patches());
    const DeviceArray<double> norms(normCount);
    const BatchRounder rounder(source, index, precision, stream);
    const DeviceArray<std::byte> rounded(rounder.mostQuarters() * quarterEntries * inputBytes(precision));

    rounder.forEachBatch(progress, "Computing tile norms", [&](const Interval& records) {
        const Interval slots = index.slotsOf(records);
        rounder.round(slots, rounded.data());
        const MatrixView batch{.rows = source.rows(),
                               .cols = source.cols(),
                               .patches = patches.data() + records.first,
                               .patchCount = records.count,
                               .norms = norms.data() + records.first * tilesPerPatch(tile),
                               .entries = rounded.data()};
        launchNorms({batch, static_cast<int>(slots.first), rounder.uneven()}, {}, tile, precision, stream.get());
    });
    const EntryStatistics statistics = rounder.statistics();
    return {normMapOf(layout, index.rows(), index.patches(), stream.download(norms.data(), normCount)),
            statistics.largest, static_cast<Index>(statistics.flushed) + source.entriesLeftOut(block, precision),
            precision == Precision::Fp32 ? std::any(statistics.uneven) : std::any()};
}

std::unique_ptr<PatchMatrix> loadRounded(const MatrixSource& source, const NormMap& map, TileSize tile,
                                         Precision precision, const Stream& stream, const Progress& progress)
{
    const TileSize block = storedBlockFor(tile);
    PatchIndex index(pooled(map.norms, edgeOf(block) / edgeOf(tile)), block);
    auto matrix =
        std::make_unique<PatchMatrix>(MatrixLayout{source.rows(), source.cols(), tile, precision}, stream.device());
    matrix->patchCount = std::ssize(index.patches());
    matrix->slots = std::ssize(index.places());
    matrix->largestEntry = map.largestEntry;
    if (const auto* uneven = std::any_cast<UnevenTiles>(&map.deviceNotes)) {
        matrix->uneven = *uneven;
    }
    requireRoom(source.name(), matrix->slots * matrix->slotBytes() + matrix->patchCount * matrix->recordBytes(),
                std::min(deviceRoom(), mostSlots * matrix->slotBytes()), "GPU");

    matrix->norms = stream.upload<double>(index.takeNorms(map.norms, tile));
    matrix->patches = stream.upload(index.patches());
    matrix->patchRows = stream.upload(index.rows());
    matrix->entries.reserve(std::max<Index>(matrix->slots, 1) * matrix->slotBytes());
    const BatchRounder rounder(source, index, precision, stream);
    rounder.forEachBatch(progress, "Loading the matrices", [&](const Interval& records) {
        const Interval slots = index.slotsOf(records);
        rounder.round(slots, matrix->entries.data() + slots.first * matrix->slotBytes());
    });
    if (precision == Precision::Fp32) {
        matrix->unevenTiles.reserve(matrix->patchCount);
        MatrixView marked = matrix->view();
        marked.norms = nullptr; // The map may leave out tiles that the quarters have.
        launchNorms({marked, 0, rounder.uneven()}, {}, tile, precision, stream.get());
        stream.synchronize();
    }
    return matrix;
}

DeviceResult loadExactTiles(const MatrixSource& source, int device, const Progress& progress)
{
    constexpr TileSize block = storedBlockFor(mixed::tileSize);
    const MatrixLayout layout{source.rows(), source.cols(), mixed::tileSize, Precision::Fp64};
    requireRoomForMap(source, layout);
    check(cudaSetDevice(device));
    auto matrix = std::make_unique<mixed::BuiltMatrix>(layout, device);
    const Stream& stream = matrix->stream();

    const PatchIndex index(occupiedMap(source, block, Precision::Fp64, 1.0), block);
    const DeviceArray<PatchRecord> patches = stream.upload(index.patches());
    // Each batch is a round trip, which shows where the GPU makes the quarters itself.
    const bool isQuick = source.gpu() == device || dynamic_cast<const SparseSource*>(&source) != nullptr;
    const BatchRounder rounder(source, index, Precision::Fp64, stream, isQuick ? 8 * usualBatch : usualBatch);

    // Most tiles of a dense array may be zero, so it starts small and grows.
    const std::vector<Index> inRows = occupiedInRows(source, mixed::tileSize, Precision::Fp64);
    const Index tiles = std::reduce(inRows.begin(), inRows.end());
    matrix->start({}, (source.isSparse() ? tiles : std::min<Index>(tiles, 1 << 15)) * mixed::exactPlanes);
    matrix->setJobs(std::ssize(index.patches()));
    rounder.forEachBatch(progress, "Loading the matrices", [&](const Interval& records) {
        const Interval slots = index.slotsOf(records);
        const MatrixView view{.patches = patches.data(),
                              .entries = reinterpret_cast<std::byte*>(rounder.fetch(slots).entries)};
        const auto launch = [&](const mixed::Target& target, unsigned threadBlocks) {
            mixed::launchPacking(view, Precision::Fp64, static_cast<int>(slots.first), target, threadBlocks,
                                 stream.get());
        };
        matrix->buildPart(records, launch, progress.silent(), {});
    });
    const mixed::Tally tally = matrix->tally;
    return {std::move(matrix), {.storedTiles = tally.keptTiles, .norm = std::sqrt(tally.squaredNorm)}};
}

} // namespace spamm::cuda
