#include "compute/cuda/mixed/built_matrix.h"

#include "compute/cuda/runtime/awaiting.h"

#include <numeric>

namespace spamm::cuda::mixed {
namespace {

constexpr Index mostRecords = (Index{1} << 30) / 2;

/// The matrices of an iteration grow from step to step. While they are small, allocating again costs more than the
/// memory does.
Index withSpare(Index count, Index bytesEach)
{
    constexpr Index mostSpareBytes = Index{256} << 20;
    return count + std::min(2 * count, mostSpareBytes / bytesEach);
}

} // namespace

BuiltMatrix::BuiltMatrix(const MatrixLayout& layout, int onDevice)
    : MixedMatrix(layout, onDevice),
      m_stream(onDevice),
      m_watching(onDevice, Stream::Priority::Interactive),
      m_threadBlocks(2 * static_cast<unsigned>(deviceAttribute(cudaDevAttrMultiProcessorCount, onDevice)))
{
}

void BuiltMatrix::start(const Keeping& keeping, Index likelyPlanes, Index mostBytes)
{
    m_keeping = keeping;
    m_likelyPlanes = likelyPlanes;
    m_mostBytes = mostBytes;
    m_slabs.restart(planes);
    m_slab = {};
    planes = 0;
}

const Job* BuiltMatrix::listJobs(const Formula& formula, Index likelyJobs)
{
    const std::optional<Index> all = jobsIfSmall(formula, target());
    setRecords(all ? *all : findJobs(formula, likelyJobs));
    launchDescribeJobs(formula, target(), m_arrays.sorting, static_cast<int>(records), m_arrays.jobs, m_stream.get());
    return m_arrays.jobs;
}

Index BuiltMatrix::findJobs(const Formula& formula, Index likelyJobs)
{
    // The jobs have no use for their counter of planes yet.
    for (Index count = m_roomForRecords > 0 ? 0 : likelyJobs;;) {
        makeRoomFor(count);
        unsigned long long* found = &m_arrays.counters->planes;
        m_stream.clear(found, 1);
        launchFindJobs(formula, target(), m_arrays.sorting, m_roomForRecords, found, m_stream.get());
        queueFetch(found, &m_mail.data()->counters.planes);
        m_stream.synchronize();
        count = static_cast<Index>(m_mail.data()->counters.planes);
        if (count <= m_roomForRecords) {
            return count;
        }
    }
}

void BuiltMatrix::setJobs(Index count)
{
    setRecords(count);
    m_stream.clear(m_arrays.isDone, count);
}

void BuiltMatrix::link(std::span<const Record> given, std::span<const Tile> tiles, bool haveHeads)
{
    start({.hasHeads = haveHeads, .limits = {}}, 0);
    records = std::ssize(given);
    // It never grows, and the next is of about its size.
    m_roomForLines = lineCount();
    m_roomForRecords = std::max<Index>(records, 1);
    m_memory.reserve(amongFewSizes(layOut(nullptr, m_roomForRecords)));
    layOut(m_memory.data(), m_roomForRecords);
    if (records > 0) {
        check(cudaMemcpyAsync(m_arrays.records, given.data(), given.size_bytes(), cudaMemcpyDefault, m_stream.get()));
        check(cudaMemcpyAsync(m_arrays.tiles, tiles.data(), tiles.size_bytes(), cudaMemcpyDefault, m_stream.get()));
    }
    queueLinking();
    m_stream.synchronize();
    takeFigures();
}

void BuiltMatrix::setRecords(Index count)
{
    makeRoomFor(count);
    records = count;
    if (count == 0) {
        queueLinking();
        m_stream.synchronize();
        takeFigures();
    }
}

void BuiltMatrix::buildPart(const Interval& jobs, const Launch& launch, const Progress& progress,
                            std::string_view activity)
{
    const auto end = static_cast<int>(jobs.end());
    for (auto first = static_cast<int>(jobs.first); first < end;) {
        if (m_slab.planes == 0) {
            takeSlab(first);
        }
        Counters& counters = m_mail.data()->counters = {0, end, first, end};
        check(cudaMemcpyAsync(m_arrays.counters, &counters, sizeof(counters), cudaMemcpyHostToDevice, m_stream.get()));
        launch(target(), std::min(m_threadBlocks, static_cast<unsigned>(end - first)));
        if (end == records) {
            // In vain if the slab runs out, but otherwise the GPU need not wait for the host.
            queueLinking();
        }
        queueFetch(m_arrays.counters, &counters);
        awaitJobs(m_stream, m_watching, {&m_arrays.counters->jobs, &m_arrays.counters->ticket}, progress, activity);
        const Index used = std::min(static_cast<Index>(counters.planes), m_slab.planes);
        m_slab = {m_slab.start + used * planeBytes, m_slab.planes - used};
        planes += used;
        first = counters.firstUnfinished;
    }
    if (end == records) {
        takeFigures();
    }
}

void BuiltMatrix::queueLinking() const
{
    const auto count = static_cast<int>(records);
    launchLinking(target(), m_arrays.sorting, count, m_arrays.starts, m_arrays.links, m_stream.get());
    launchTallying(m_arrays.records, count, m_mail.data()->partials.data(), m_stream.get());
}

void BuiltMatrix::takeFigures()
{
    const auto& partials = m_mail.data()->partials;
    tally = std::accumulate(partials.begin(), partials.end(), Tally{});
    isSymmetric = m_keeping.isSymmetric;
    hasHeads = m_keeping.hasHeads;
    rows = {m_arrays.starts, m_arrays.links, m_arrays.tiles};
    transposed = {m_arrays.starts + (isSymmetric ? 0 : patchRows()), m_arrays.links, m_arrays.tiles};
}

void BuiltMatrix::makeRoomFor(Index recordCount)
{
    if (m_roomForRecords > 0 && recordCount <= m_roomForRecords && lineCount() <= m_roomForLines) {
        return;
    }
    constexpr Index bytesEach = 512;
    m_memory = {};
    m_roomForRecords = 0;
    const Index room =
        std::min({deviceRoomFor(16 * recordCount * bytesEach), m_mostBytes - m_slabs.bytes(), mostRecords * bytesEach});
    requireRoom("the result", recordCount * bytesEach, room, "GPU");
    const Index allPatches = patchRows() * ceilDiv(shape.cols, patchEdge);
    const Index ample = std::min({withSpare(recordCount, bytesEach), allPatches, room / bytesEach / 4});
    const Index wanted = std::max({Index{1}, recordCount, ample});
    m_roomForLines = lineCount();
    m_memory.reserve(layOut(nullptr, wanted));
    layOut(m_memory.data(), wanted);
    m_roomForRecords = wanted;
}

Index BuiltMatrix::layOut(std::byte* memory, Index recordCount)
{
    Index bytes = 0;
    const auto place = [&]<typename T>(T*& array, Index count) {
        constexpr Index alignment = 256;
        array = memory ? reinterpret_cast<T*>(memory + bytes) : nullptr;
        bytes += roundUp(count * Index{sizeof(T)}, alignment);
    };
    place(m_arrays.tiles, recordCount * patchTiles);
    place(m_arrays.records, recordCount);
    place(m_arrays.links, 2 * recordCount);
    place(m_arrays.starts, m_roomForLines + 1);
    place(m_arrays.jobs, recordCount);
    place(m_arrays.isDone, recordCount);
    place(m_arrays.counters, 1);
    SortSpace& sorting = m_arrays.sorting;
    for (const int buffer : {0, 1}) {
        place(sorting.keys[buffer], 2 * recordCount);
        place(sorting.values[buffer], 2 * recordCount);
    }
    sorting.scratchBytes = sortScratchBytes(recordCount);
    place(sorting.scratch, sorting.scratchBytes);
    return bytes;
}

void BuiltMatrix::takeSlab(Index finishedJobs)
{
    // The jobs so far say how much the others need, unless they are few.
    const Index likely =
        planes == 0 ? m_likelyPlanes : std::min(planes * (records - finishedJobs) / (finishedJobs + 1), planes);
    const Index most = records * patchTiles * (2 + exactPlanes);
    m_slab = m_slabs.next(std::min(most, withSpare(likely, planeBytes)), m_mostBytes - m_memory.bytes());
}

Target BuiltMatrix::target() const
{
    // What a warp has left over at the end is lost, so a small slab is handed out tile by tile.
    constexpr Index largeSlab = Index{1} << 17;
    const int planesAtOnce = m_keeping.hasHeads && m_slab.planes >= largeSlab ? 12 : 0;
    return {shape.rows,      shape.cols,        m_keeping,    m_arrays.tiles, m_arrays.records,
            m_arrays.isDone, m_arrays.counters, m_slab.start, m_slab.planes,  planesAtOnce};
}

} // namespace spamm::cuda::mixed
