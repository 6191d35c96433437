#include "compute/cuda/cuda_vectors.h"

#include "compute/cuda/kernels/mixed/vectors.h"
#include "compute/cuda/mixed/mixed_matrix.h"

#include <algorithm>

namespace spamm::cuda {
namespace {

static_assert(vectorCount == DeviceVectors::count);

/// Every call waits for its work, since the next may come through the stream of other vectors.
class CudaVectors final : public DeviceVectors {
public:
    CudaVectors(Index rows, int device)
        : m_rows(rows), m_stream(device), m_entries(paddedEntries() + mostPartialDots * count)
    {
        m_stream.clear(m_entries.data(), paddedEntries());
        m_stream.synchronize();
    }

    void store(const Grid<double>& entries) override
    {
        m_stream.makeCurrent();
        check(cudaMemcpyAsync(m_entries.data(), entries.cells().data(), entries.cells().size_bytes(),
                              cudaMemcpyHostToDevice, m_stream.get()));
        m_stream.synchronize();
    }

    Grid<double> fetch() const override
    {
        m_stream.makeCurrent();
        Grid<double> entries(m_rows, count);
        m_stream.download<double>(m_entries.data(), entries.cells());
        return entries;
    }

    void add(const PerVector& keep, const PerVector& factor, const DeviceVectors& other) override
    {
        m_stream.makeCurrent();
        UpdateOfEach update{m_entries.data()};
        std::ranges::copy(keep, update.keep);
        std::ranges::copy(factor, update.factor);
        launchAddVectors(entriesOf(other), m_rows * count, update, m_stream.get());
        m_stream.synchronize();
    }

    void addProduct(double keep, double factor, const DeviceMatrix& matrix, const DeviceVectors& other,
                    const Progress& progress) override
    {
        progress.throwIfStopped();
        m_stream.makeCurrent();
        const VectorUpdate update{m_entries.data(), keep, factor};
        if (const mixed::MixedMatrix* tiles = mixed::asMixed(&matrix)) {
            mixed::launchTimesVectors(tiles->rows, m_rows, entriesOf(other), update, m_stream.get());
        } else {
            launchTimesVectors(onGpu(matrix).view(), matrix.layout().precision, entriesOf(other), update,
                               m_stream.get());
        }
        m_stream.synchronize();
    }

    PerVector dots(const DeviceVectors& other) const override
    {
        m_stream.makeCurrent();
        double* partials = m_entries.data() + paddedEntries();
        const int rows = launchDots(m_entries.data(), entriesOf(other), m_rows * count, partials, m_stream.get());
        return sumOf(m_stream.download(reinterpret_cast<const PerVector*>(partials), rows));
    }

private:
    static const double* entriesOf(const DeviceVectors& vectors)
    {
        return dynamic_cast<const CudaVectors&>(vectors).m_entries.data();
    }

    Index paddedEntries() const { return roundUp(m_rows, patchEdge) * count; }

    Index m_rows;
    Stream m_stream;
    DeviceArray<double> m_entries; ///< With room for the partial dot products behind them.
};

} // namespace

std::unique_ptr<DeviceVectors> makeCudaVectors(Index rows, int device)
{
    return std::make_unique<CudaVectors>(rows, device);
}

} // namespace spamm::cuda
