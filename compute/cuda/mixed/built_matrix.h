#pragma once

#include "compute/cuda/kernels/mixed/listing.h"
#include "compute/cuda/mixed/mixed_matrix.h"
#include "compute/cuda/mixed/slabs.h"

#include <array>
#include <functional>

namespace spamm::cuda::mixed {

/// A mixed matrix with its memory and the work space that builds it, so that the next result in it seldom allocates.
/// It is built by start(), then listJobs() or setJobs(), and then build().
class BuiltMatrix : public MixedMatrix {
public:
    BuiltMatrix(const MatrixLayout& layout, int onDevice);

    const Stream& stream() const { return m_stream; }
    const Slabs& slabs() const { return m_slabs; }
    unsigned mostThreadBlocks() const { return m_threadBlocks; }
    Index bytes() const override { return m_memory.bytes() + m_slabs.bytes(); }

    /// `likelyPlanes` sizes its first slab. Whatever takes it beyond `mostBytes` throws MemoryError.
    void start(const Keeping& keeping, Index likelyPlanes, Index mostBytes = std::numeric_limits<Index>::max());

    /// Gives a record to every patch that the formula may reach.
    const Job* listJobs(const Formula& formula, Index likelyJobs);

    /// For a kernel that knows its jobs.
    void setJobs(Index count);

    /// In place of all the rest, for tiles that lie elsewhere. Each record has those of a patch.
    void link(std::span<const Record> given, std::span<const Tile> tiles, bool haveHeads);

    using Launch = std::function<void(const Target& target, unsigned threadBlocks)>;

    /// Launches a kernel for all jobs, as often as it takes, and links what it has kept.
    void build(const Launch& launch, const Progress& progress, std::string_view activity)
    {
        buildPart({0, records}, launch, progress, activity);
    }

    /// The same in parts, which come in order.
    void buildPart(const Interval& jobs, const Launch& launch, const Progress& progress, std::string_view activity);

private:
    /// All but the tiles' entries lies in one allocation.
    struct Arrays {
        Tile* tiles = nullptr;
        Record* records = nullptr;
        Link* links = nullptr;
        int* starts = nullptr;
        Job* jobs = nullptr;
        bool* isDone = nullptr;
        Counters* counters = nullptr;
        SortSpace sorting;
    };

    /// What passes between the host and the GPU, in pinned memory, so that it needs no wait of its own.
    struct Mail {
        Counters counters;
        std::array<Tally, partialTallies> partials;
    };

    template <typename T>
    void queueFetch(const T* from, T* to) const
    {
        check(cudaMemcpyAsync(to, from, sizeof(T), cudaMemcpyDeviceToHost, m_stream.get()));
    }

    Index findJobs(const Formula& formula, Index likelyJobs);
    void setRecords(Index count);
    void queueLinking() const;
    void takeFigures();
    Index lineCount() const { return patchRows() + ceilDiv(shape.cols, patchEdge); }
    void makeRoomFor(Index recordCount);
    Index layOut(std::byte* memory, Index recordCount);
    void takeSlab(Index finishedJobs);
    Target target() const;

    Stream m_stream;
    Stream m_watching;
    unsigned m_threadBlocks;
    PinnedArray<Mail> m_mail{1};
    Keeping m_keeping;
    Index m_likelyPlanes = 0;
    Index m_mostBytes = 0;

    DeviceArray<std::byte> m_memory;
    Arrays m_arrays;
    Index m_roomForRecords = 0;
    Index m_roomForLines = 0;

    Slabs m_slabs;
    Slabs::Slab m_slab; ///< What is left of the present one.
};

} // namespace spamm::cuda::mixed
