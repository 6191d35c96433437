#include "compute/cuda/cuda_multiplier.h"

#include "compute/cuda/blas.h"
#include "compute/cuda/exact_comparison.h"
#include "compute/cuda/job_queue.h"
#include "compute/cuda/kernels/hopper/product.h"
#include "compute/cuda/kernels/norms.h"
#include "compute/cuda/kernels/portable/curve.h"
#include "compute/cuda/kernels/portable/product.h"
#include "compute/cuda/rounding.h"
#include "compute/core/memory.h"

#include <algorithm>

namespace spamm::cuda {
namespace {

class DeviceMatrix {
public:
    DeviceMatrix(Index rows, Index cols, Index elementBytes)
        : m_bytes(rows * cols * elementBytes), m_view{m_bytes.data(), rows, cols, cols}
    {
    }

    const MatrixView& view() const { return m_view; }

private:
    DeviceArray<std::byte> m_bytes;
    MatrixView m_view;
};

class CudaMultiplier final : public Multiplier {
public:
    CudaMultiplier(const Problem& problem, const NormMaps& maps, int device, const Capabilities& capabilities,
                   const Progress& progress)
        : m_problem(problem),
          m_padded(paddedShape(problem.shape())),
          m_kernel(chooseProductKernel(problem, maps, capabilities)),
          m_curveOnTensorCores(hasTensorCores(problem.precision, capabilities)),
          m_stream(device),
          m_blas(m_stream),
          m_a(m_padded.m, m_padded.k, inputBytes(problem.precision)),
          m_b(m_padded.k, m_padded.n, inputBytes(problem.precision)),
          m_c(m_padded.m, m_padded.n, resultBytes(problem.precision)),
          m_normsA(m_stream.upload(maps.a->norms.cells())),
          m_normsBTransposed(m_stream.upload<double>(transposed(maps.b->norms).cells())),
          m_concentration(m_stream.upload<double>({{0.0}})),
          m_queue(m_padded, jobLayoutOf(m_kernel), device)
    {
        loadRounded(*problem.a, problem.precision, m_a.view(), m_stream, progress);
        loadRounded(*problem.b, problem.precision, m_b.view(), m_stream, progress);
    }

    void multiply(double threshold, const Epilogue& epilogue, const Progress& progress) override
    {
        begin(progress);
        m_activation = {epilogue.mreluBias.has_value(), epilogue.mreluBias.value_or(0.0)};
        queueProduct(threshold);
        m_queue.await(m_stream, progress, "Multiplying");
    }

    void readResult(const Block& block, double* out, Index stride) const override
    {
        m_stream.makeCurrent();
        const MatrixView part = m_c.view().part(block, resultBytes(m_problem.precision));
        if (m_problem.precision == Precision::Fp64) {
            m_stream.copyRows(reinterpret_cast<const double*>(part.data), part.stride, out, stride, block.rows,
                              block.cols);
            return;
        }
        Grid<float> narrow(block.rows, block.cols);
        m_stream.copyRows(reinterpret_cast<const float*>(part.data), part.stride, narrow.cells().data(), block.cols,
                          block.rows, block.cols);
        for (Index row = 0; row < block.rows; ++row) {
            std::ranges::copy(narrow.row(row), out + row * stride);
        }
    }

    TileErrors compareWithExact(const Progress& progress) override
    {
        begin(progress);
        return cuda::compareWithExact(m_problem, m_c.view(), m_activation, m_blas, m_stream, progress);
    }

    std::vector<double> skippingErrors(std::span<const double> thresholds, const Progress& progress) override
    {
        begin(progress);
        std::vector<double> errors(thresholds.size());
        if (errors.empty()) {
            return errors;
        }
        const JobQueue queue(m_padded, PortableJobs::layout, m_stream.device());
        const Schedule& schedule = queue.plan(norms(), 0.0, m_stream);
        const DeviceArray<double> deviceThresholds = m_stream.upload(thresholds);
        const DeviceArray<double> squares(std::ssize(errors) * schedule.jobCount());
        const DeviceArray<double> deviceErrors(std::ssize(errors));
        portable::launchCurve(
            operands(), norms(),
            {deviceThresholds.data(), static_cast<int>(errors.size()), squares.data(), deviceErrors.data()}, schedule,
            m_curveOnTensorCores, m_stream.get());
        queue.await(m_stream, progress, "Tracing the error curve");
        m_stream.download<double>(deviceErrors.data(), errors);
        return errors;
    }

    double timeProduct(double threshold, const Progress& progress) override
    {
        begin(progress);
        m_activation = {};
        const auto [m, k, n] = m_problem.shape();
        const Index steps = m_problem.tiles().k;
        m_stopwatch.start(m_stream);
        launchNorms({m_a.view(), m, k, m_concentration.data(), m_normsA.data(), steps},
                    {m_b.view(), k, n, m_concentration.data(), m_normsBTransposed.data(), 1, steps}, m_problem.tile,
                    m_problem.precision, m_stream.get());
        queueProduct(threshold);
        m_stopwatch.stop(m_stream);
        m_queue.await(m_stream, progress, "Multiplying");
        return m_stopwatch.seconds();
    }

    double timeDense(const Progress& progress) override
    {
        begin(progress);
        m_activation = {};
        m_stopwatch.start(m_stream);
        m_blas.multiply(operands(), m_problem.shape());
        m_stopwatch.stop(m_stream);
        return m_stopwatch.seconds();
    }

    std::string arithmetic() const override { return arithmeticOf(m_kernel, m_problem.precision); }
    std::string denseLibrary() const override { return "cuBLAS"; }

private:
    void begin(const Progress& progress) const
    {
        progress.throwIfStopped();
        m_stream.makeCurrent();
    }

    Operands operands() const { return {m_a.view(), m_b.view(), m_c.view(), m_problem.precision}; }
    NormsByDepth norms() const
    {
        return {m_normsA.data(), m_normsBTransposed.data(), m_problem.tiles(), m_problem.tile};
    }

    void queueProduct(double threshold) const
    {
        const Schedule& schedule = m_queue.plan(norms(), threshold, m_stream);
        cudaStream_t stream = m_stream.get();
        switch (m_kernel) {
        case ProductKernel::HopperHalf: hopper::launchHalfProduct(operands(), m_activation, schedule, stream); break;
        case ProductKernel::HopperTf32: hopper::launchTf32Product(operands(), m_activation, schedule, stream); break;
        case ProductKernel::HopperFp64: hopper::launchFp64Product(operands(), m_activation, schedule, stream); break;
        case ProductKernel::HopperSplit:
            hopper::launchSplitProduct(operands(), m_problem.tile, m_activation, schedule, stream);
            break;
        case ProductKernel::Mma:
        case ProductKernel::Plain:
            portable::launchProduct(operands(), norms(), threshold, m_activation, schedule,
                                    m_kernel == ProductKernel::Mma, stream);
            break;
        }
    }

    Problem m_problem;
    Shape m_padded;
    ProductKernel m_kernel;
    bool m_curveOnTensorCores;
    Activation m_activation; ///< Of the last result.
    Stream m_stream;
    Stopwatch m_stopwatch;
    Blas m_blas;
    DeviceMatrix m_a;
    DeviceMatrix m_b;
    DeviceMatrix m_c;
    DeviceArray<double> m_normsA;
    DeviceArray<double> m_normsBTransposed;
    DeviceArray<double> m_concentration; ///< Known from the maps, but finding it belongs to the time of a product.
    JobQueue m_queue;
};

} // namespace

std::unique_ptr<Multiplier> loadMultiplier(const Problem& problem, const NormMaps& maps, int device,
                                           const Capabilities& capabilities, const Progress& progress)
{
    constexpr Index libraryBytes = Index{256} << 20; // cuBLAS's kernels and workspace, and the norm maps.
    const Shape padded = paddedShape(problem.shape());
    const JobLayout layout = jobLayoutOf(chooseProductKernel(problem, maps, capabilities));
    check(cudaSetDevice(device));
    requireMemory(problem,
                  operandBytes(padded, problem.precision) + JobQueue::bytesNeeded(padded, layout) +
                      panelBytes(referencePanels(problem)) + libraryBytes,
                  freeDeviceBytes(), "GPU");
    return std::make_unique<CudaMultiplier>(problem, maps, device, capabilities, progress);
}

} // namespace spamm::cuda
