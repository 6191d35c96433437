#include "compute/cuda/cuda_vectors.h"

#include "compute/cuda/kernels/mixed/vectors.h"
#include "compute/cuda/mixed/mixed_matrix.h"

#include <algorithm>
#include <map>
#include <mutex>

namespace spamm::cuda {
namespace {

static_assert(vectorCount == DeviceVectors::count);

/// What all vectors on one GPU share, so that their work needs no other order than that of its stream.
struct VectorQueue {
    explicit VectorQueue(int device) : stream(device) { stream.clear(arrivals.data(), mostStripBlocks); }

    Stream stream;
    DeviceArray<double> partials{Index{mostStripBlocks} * stripEntries};
    DeviceArray<unsigned> arrivals{mostStripBlocks};
};

/// Null if there are no vectors, unless it `isNeeded`.
std::shared_ptr<const VectorQueue> queueOn(int device, bool isNeeded)
{
    static std::mutex mutex;
    static auto& queues = *new std::map<int, std::weak_ptr<const VectorQueue>>;
    const std::scoped_lock lock(mutex);
    std::shared_ptr<const VectorQueue> queue = queues[device].lock();
    if (!queue && isNeeded) {
        queues[device] = queue = std::make_shared<const VectorQueue>(device);
    }
    return queue;
}

class CudaVectors final : public DeviceVectors {
public:
    CudaVectors(Index rows, int device) : m_rows(rows), m_queue(queueOn(device, true)), m_stream(m_queue->stream)
    {
        m_stream.makeCurrent();
        const Index strips = roundUp(rows, patchEdge) / stripRows;
        m_memory.reserve(strips * VectorsView::bytesPerStrip);
        m_stream.clear(m_memory.data(), m_memory.bytes());
        m_view = VectorsView::within(m_memory.data(), strips);
    }

    void store(const Grid<double>& entries) override
    {
        m_stream.makeCurrent();
        m_stream.upload(entries.cells(), m_view.entries);
        renewHalves();
    }

    void randomise() override
    {
        m_stream.makeCurrent();
        launchGaussian(m_view, m_rows, m_stream.get());
    }

    Grid<double> fetch() const override
    {
        m_stream.makeCurrent();
        Grid<double> entries(m_rows, count);
        m_stream.download<double>(m_view.entries, entries.cells());
        return entries;
    }

    void packRows(std::span<const Interval> runs, std::byte* out) const override
    {
        m_stream.makeCurrent();
        launchPackRows(m_view.entries, runs, reinterpret_cast<double*>(out), m_stream.get());
    }

    void unpackRows(const std::byte* rows) override
    {
        m_stream.makeCurrent();
        check(cudaMemcpyAsync(m_view.entries, rows, m_rows * rowBytes, cudaMemcpyDeviceToDevice, m_stream.get()));
        renewHalves();
    }

    void add(const PerVector& keep, const PerVector& factor, const DeviceVectors& other) override
    {
        m_stream.makeCurrent();
        UpdateOfEach update{m_view};
        std::ranges::copy(keep, update.keep);
        std::ranges::copy(factor, update.factor);
        launchAddVectors(viewOf(other).entries, m_rows, update, m_stream.get());
    }

    void addProduct(double keep, double factor, const DeviceMatrix& matrix, const DeviceVectors& other,
                    const Progress& progress) override
    {
        progress.throwIfStopped();
        m_stream.makeCurrent();
        const VectorUpdate update{m_view, keep, factor, m_queue->partials.data(), m_queue->arrivals.data()};
        if (const mixed::MixedMatrix* tiles = mixed::asMixed(&matrix)) {
            mixed::launchTimesVectors(tiles->rows, tiles->hasHeads, m_rows, tiles->shape.cols, viewOf(other), update,
                                      m_stream.get());
        } else {
            launchTimesVectors(gpuMatrix(matrix).readable().quarters, matrix.layout().precision, viewOf(other).entries,
                               update, m_stream.get());
        }
        // A stop request has to wait for all that is queued, and beside a long pass this wait does not show.
        if (constexpr Index mostQueuedRows = 1 << 16; m_rows > mostQueuedRows) {
            m_stream.synchronize();
        }
    }

    PerVector dots(const DeviceVectors& other) const override
    {
        m_stream.makeCurrent();
        if (!m_dots.data()) {
            m_dots = PinnedArray<PerVector>(mostPartialDots);
        }
        const int rows =
            launchDots(m_view.entries, viewOf(other).entries, m_rows * count, m_dots.data()->data(), m_stream.get());
        m_stream.synchronize();
        return sumOf({m_dots.data(), m_dots.data() + rows});
    }

private:
    void renewHalves()
    {
        PerVector ones;
        ones.fill(1.0);
        add({}, ones, *this);
    }

    static const VectorsView& viewOf(const DeviceVectors& vectors)
    {
        return dynamic_cast<const CudaVectors&>(vectors).m_view;
    }

    Index m_rows;
    std::shared_ptr<const VectorQueue> m_queue;
    const Stream& m_stream;
    DeviceArray<std::byte> m_memory;
    VectorsView m_view;
    mutable PinnedArray<PerVector> m_dots;
};

} // namespace

void awaitVectors(int device)
{
    if (const auto queue = queueOn(device, false)) {
        queue->stream.synchronize();
    }
}

std::unique_ptr<DeviceVectors> makeCudaVectors(Index rows, int device)
{
    return std::make_unique<CudaVectors>(rows, device);
}

} // namespace spamm::cuda
