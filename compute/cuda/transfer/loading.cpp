#include "compute/cuda/transfer/loading.h"

#include "compute/cuda/kernels/mixed/tilewise.h"
#include "compute/cuda/kernels/norms.h"
#include "compute/cuda/mixed/built_matrix.h"
#include "compute/cuda/transfer/device_source.h"
#include "compute/cuda/transfer/patch_index.h"
#include "compute/sources/tile_pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace spamm::cuda {
namespace {

constexpr Index patchesPerBatch = 256;

Index quartersPerBlock(TileSize block)
{
    return edgeOf(block) * edgeOf(block) / quarterEntries;
}

class BatchRounder {
public:
    BatchRounder(const MatrixSource& source, const PatchIndex& index, Precision precision, const Stream& stream)
        : m_source(source),
          m_index(index),
          m_precision(precision),
          m_stream(stream),
          m_places(stream.upload(index.places())),
          m_entries(mostQuarters() * quarterEntries),
          m_statistics(stream.upload<EntryStatistics>({{EntryStatistics{}}})),
          m_onDevice(deviceSource(source, mostQuarters(), stream))
    {
    }

    Index mostQuarters() const { return std::min(4 * patchesPerBatch, std::ssize(m_index.places())); }

    /// Visits the records of each batch.
    void forEachBatch(const Progress& progress, std::string_view activity,
                      const std::function<void(const Interval&)>& visit) const
    {
        const Index patches = std::ssize(m_index.patches());
        for (Index first = 0; first < patches; first += patchesPerBatch) {
            progress.report(activity, static_cast<double>(first) / static_cast<double>(patches));
            visit({first, std::min(patchesPerBatch, patches - first)});
        }
        m_stream.synchronize();
    }

    void round(const Interval& slots, std::byte* to) const
    {
        const QuarterBatch batch{m_source.rows(), m_source.cols(), m_places.data() + slots.first, slots.count,
                                 m_entries.data()};
        m_onDevice->fill(batch, m_index.places().subspan(slots.first, slots.count));
        launchRound(batch, m_precision, to, m_statistics.data(), m_stream.get());
    }

    UnevenTiles* uneven() const { return &m_statistics.data()->uneven; }
    EntryStatistics statistics() const { return m_stream.download(m_statistics.data(), 1).front(); }

private:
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
            precision == Precision::Fp32 ? std::optional(statistics.uneven) : std::nullopt};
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
    matrix->uneven = map.uneven;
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

std::unique_ptr<DeviceMatrix> loadExactTiles(const MatrixSource& source, const NormMap& map, int device,
                                             const Progress& progress)
{
    constexpr TileSize block = storedBlockFor(mixed::tileSize);
    auto matrix = std::make_unique<mixed::BuiltMatrix>(
        MatrixLayout{source.rows(), source.cols(), mixed::tileSize, Precision::Fp64}, device);
    const Stream& stream = matrix->stream();
    const Index planes = map.norms.count() * mixed::exactPlanes;
    requireRoom(source.name(), planes * mixed::planeBytes, deviceRoom(), "GPU");

    PatchIndex index(pooled(map.norms, edgeOf(block) / mixed::tileEdge), block);
    const DeviceArray<double> norms = stream.upload<double>(index.takeNorms(map.norms, mixed::tileSize));
    const DeviceArray<PatchRecord> patches = stream.upload(index.patches());
    const BatchRounder rounder(source, index, Precision::Fp64, stream);
    const DeviceArray<std::byte> batch(rounder.mostQuarters() * quarterEntries * Index{sizeof(double)});
    const MatrixView view{.patches = patches.data(), .norms = norms.data(), .entries = batch.data()};
    matrix->start({}, planes);
    matrix->setJobs(std::ssize(index.patches()));
    rounder.forEachBatch(progress, "Loading the matrices", [&](const Interval& records) {
        const Interval slots = index.slotsOf(records);
        rounder.round(slots, batch.data());
        const auto launch = [&](const mixed::Target& target, unsigned threadBlocks) {
            mixed::launchPacking(view, static_cast<int>(slots.first), target, threadBlocks, stream.get());
        };
        matrix->buildPart(records, launch, progress.silent(), {});
    });
    return matrix;
}

} // namespace spamm::cuda
