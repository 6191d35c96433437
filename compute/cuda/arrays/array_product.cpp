#include "compute/core/norm.h"
#include "compute/core/underflow.h"
#include "compute/cuda/arrays/array_operands.h"
#include "compute/cuda/kernels/transfer/arrays.h"
#include "compute/cuda/product/cuda_product.h"
#include "compute/cuda/transfer/reading.h"

#include <map>
#include <mutex>
#include <utility>

namespace spamm::cuda {
namespace {

/// Whether the largest entries and the largest product show that nothing is to be refused, warned of or scaled.
bool isWellWithinRange(const ArrayOperands& operands)
{
    const PatchMatrix& a = operands.a();
    const PatchMatrix& b = operands.b();
    const double largestSum = a.largestEntry * b.largestEntry * static_cast<double>(a.shape.cols);
    return isFarFromRangeEnds(a.shape.precision, std::max(a.largestEntry, b.largestEntry), operands.largestProduct(),
                              largestSum);
}

void destroyOnceReached(cudaEvent_t event)
{
    cudaEventSynchronize(event);
    cudaEventDestroy(event);
}

/// The memory of products of arrays on one GPU. For one thread at a time.
class Workspace final : public Spare {
public:
    /// For the current GPU.
    explicit Workspace(int gpu) : m_capabilities(capabilitiesOf(gpu, CudaKernels::Fastest)), m_operands(gpu)
    {
        cudaEvent_t event = nullptr;
        check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
        m_unpacked.reset(event);
    }

    std::optional<FlushedEntries> multiply(const ArrayProduct& product, const Progress& progress)
    {
        // The last result may still be on its way out, on another stream.
        check(cudaEventSynchronize(m_unpacked.get()));
        const Index before = bytesTakenByThisThread();
        const std::optional<FlushedEntries> flushed = product.precision == Precision::Mixed
                                                          ? multiplyMixed(product, progress)
                                                          : multiplyOnItsStream(product, progress);
        m_bytes += bytesTakenByThisThread() - before;
        return flushed;
    }

    Index bytes() const override { return m_bytes; }

private:
    std::optional<FlushedEntries> multiplyMixed(const ArrayProduct& product, const Progress& progress)
    {
        ArrayProduct inFp64 = product;
        inFp64.precision = Precision::Fp64;
        m_operands.prepare(inFp64, false);
        m_operands.queueLoading();
        m_operands.queueFetchingStatistics();
        check(cudaStreamSynchronize(streamOf(product.a)));
        const FlushedEntries flushed = m_operands.takeStatistics();
        if (!isWellWithinRange(m_operands)) {
            return std::nullopt;
        }
        sharedGpu(product.a.gpu)
            ->multiply(m_operands.a(), m_operands.b(),
                       {.threshold = product.threshold, .drop = product.drop, .precision = Precision::Mixed}, m_mixed,
                       progress);
        unpack(m_mixed, product.c);
        return flushed;
    }

    /// The right kernel depends on the entries, but waiting for their statistics would leave the GPU idle. So it starts
    /// with the kernel that suits the last product's, and starts again if that was wrong.
    std::optional<FlushedEntries> multiplyOnItsStream(const ArrayProduct& product, const Progress& progress)
    {
        const bool mayBorrow = takesBorrowedArrays(product.c.rows, product.c.cols, m_capabilities);
        m_operands.prepare(product, mayBorrow);
        const PatchMatrix& a = m_operands.a();
        const PatchMatrix& b = m_operands.b();
        const ProductOptions options{.threshold = product.threshold, .drop = product.drop};
        const Embedding guess{streamOf(product.c),
                              chooseProductKernel(a, b, m_capabilities),
                              m_operands.premise(),
                              {[this] { m_operands.queueLoading(); }, [this] { m_operands.queueFetchingStatistics(); }},
                              mayBorrow && product.drop == 0.0 ? borrowedAs(ofSums(product.precision), product.c)
                                                               : std::nullopt};
        multiplyEmbedded(a, b, options, m_capabilities, guess, m_c, progress);
        const FlushedEntries flushed = m_operands.takeStatistics();
        if (!isWellWithinRange(m_operands)) {
            check(cudaStreamSynchronize(guess.stream)); // Tiles may still be being dropped.
            return std::nullopt;
        }
        if (const ProductKernel kernel = chooseProductKernel(a, b, m_capabilities);
            kernel != guess.kernel || !m_operands.confirms(guess.premise)) {
            multiplyEmbedded(a, b, options, m_capabilities, {.stream = guess.stream, .kernel = kernel, .c = guess.c},
                             m_c, progress);
        }
        if (!guess.c) {
            unpack(m_c, product.c);
        }
        return flushed;
    }

    void unpack(const DeviceResult& result, const GpuArray& array)
    {
        queueCopy(gpuMatrix(*result.matrix).readable(), array);
        check(cudaEventRecord(m_unpacked.get(), streamOf(array)));
    }

    Capabilities m_capabilities;
    Index m_bytes = 0; ///< Of all that the products have left allocated, their own copies and lists included.
    ArrayOperands m_operands;
    DeviceResult m_c;
    DeviceResult m_mixed;

    /// Waits for the last result before the memory above goes.
    std::unique_ptr<CUevent_st, ReleaseOnItsDevice<destroyOnceReached>> m_unpacked;
};

} // namespace
} // namespace spamm::cuda

namespace spamm {

std::optional<FlushedEntries> multiplyGpuArrays(const ArrayProduct& product, const Progress& progress)
{
    const int gpu = product.a.gpu;
    cuda::enterCallersStream(gpu, cuda::streamOf(product.c));
    try {
        auto workspace = cuda::takeSpare<cuda::Workspace>([](const cuda::Workspace&) { return true; });
        if (!workspace) {
            workspace = std::make_unique<cuda::Workspace>(gpu);
        }
        const std::optional<FlushedEntries> flushed = workspace->multiply(product, progress);
        cuda::keepSpare(std::move(workspace));
        return flushed;
    } catch (const MemoryError&) {
        return std::nullopt;
    }
}

} // namespace spamm
