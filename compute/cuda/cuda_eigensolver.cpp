#include "compute/cuda/cuda_eigensolver.h"

#include "compute/cuda/arrays/gpu_arrays.h"
#include "compute/cuda/baselines/cublas_library.h"
#include "compute/cuda/transfer/reading.h"

#include <cusolverDn.h>
#include <fmt/format.h>

namespace spamm::cuda {
namespace {

struct Cusolver : SharedLibrary {
    Cusolver() : SharedLibrary("libcusolver", CUSOLVER_VER_MAJOR) {}

    SPAMM_IMPORT(cusolverDnCreate);
    SPAMM_IMPORT(cusolverDnDestroy);
    SPAMM_IMPORT(cusolverDnSetStream);
    SPAMM_IMPORT(cusolverDnXpotrf_bufferSize);
    SPAMM_IMPORT(cusolverDnXpotrf);
    SPAMM_IMPORT(cusolverDnXsyevd_bufferSize);
    SPAMM_IMPORT(cusolverDnXsyevd);
};

const Cusolver& cusolver()
{
    static const Cusolver library;
    return library;
}

void checkSolver(cusolverStatus_t status)
{
    if (status == CUSOLVER_STATUS_ALLOC_FAILED) {
        check(cudaErrorMemoryAllocation);
    }
    if (status != CUSOLVER_STATUS_SUCCESS) {
        throw DeviceError(fmt::format("cuSOLVER failed with status {}", static_cast<int>(status)));
    }
}

/// A·x = λ·B·x on dense copies, by the calls that count in 64 bits. None of those takes a B, so this follows the steps
/// of sygvd: B = L·Lᵀ, the eigenvectors y of L⁻¹·A·L⁻ᵀ, and x = L⁻ᵀ·y.
class DenseEigenproblem {
public:
    /// Throws MemoryError or DeviceError if the library cannot take it on.
    DenseEigenproblem(const DeviceMatrix& matrix, const DeviceMatrix* metric)
        : m_stream(gpuMatrix(matrix).device),
          m_size(matrix.layout().rows),
          m_stride(roundUp(m_size, patchEdge)),
          m_a(expanded(matrix)),
          m_b(metric ? expanded(*metric) : DeviceArray<double>()),
          m_values(m_size),
          m_blas(blasOn(m_stream))
    {
        cusolverDnHandle_t handle = nullptr;
        checkSolver(cusolver().cusolverDnCreate(&handle));
        m_solver.reset(handle);
        checkSolver(cusolver().cusolverDnSetStream(handle, m_stream.get()));
        makeWorkSpace();
    }

    /// Without the vectors, which rows() then has.
    Eigenvectors solve()
    {
        const Stopwatch stopwatch;
        stopwatch.start(m_stream);
        if (m_b.data()) {
            checkSolver(cusolver().cusolverDnXpotrf(m_solver.get(), nullptr, triangle, m_size, real, m_b.data(),
                                                    m_stride, real, m_work.data(), m_work.bytes(), m_workOnHost.data(),
                                                    m_workOnHost.size(), m_info.data()));
            if (status() > 0) {
                throw InputError("the metric is not positive definite");
            }
            divideByFactor(CUBLAS_SIDE_LEFT, CUBLAS_OP_N);
            divideByFactor(CUBLAS_SIDE_RIGHT, CUBLAS_OP_T);
        }
        checkSolver(cusolver().cusolverDnXsyevd(m_solver.get(), nullptr, job, triangle, m_size, real, m_a.data(),
                                                m_stride, real, m_values.data(), real, m_work.data(), m_work.bytes(),
                                                m_workOnHost.data(), m_workOnHost.size(), m_info.data()));
        if (m_b.data()) {
            divideByFactor(CUBLAS_SIDE_LEFT, CUBLAS_OP_T);
        }
        stopwatch.stop(m_stream);
        if (const int failure = status(); failure != 0) {
            throw DeviceError(fmt::format("cuSOLVER's eigensolver failed with status {}", failure));
        }
        m_b = {};
        m_work = {};
        return {m_stream.download(m_values.data(), m_size), {}, stopwatch.seconds()};
    }

    GpuArray rows() const { return arrayOf(m_a); }

private:
    static constexpr auto job = CUSOLVER_EIG_MODE_VECTOR;
    static constexpr auto triangle = CUBLAS_FILL_MODE_LOWER;
    static constexpr auto real = CUDA_R_64F;

    GpuArray arrayOf(const DeviceArray<double>& dense) const
    {
        return {dense.data(), Precision::Fp64, m_size, m_size, m_stride, 1, m_stream.device(), m_stream.get()};
    }

    DeviceArray<double> expanded(const DeviceMatrix& matrix) const
    {
        DeviceArray<double> dense(m_stride * m_stride);
        queueCopy(gpuMatrix(matrix).readable(), arrayOf(dense));
        return dense;
    }

    void makeWorkSpace()
    {
        std::size_t onDevice = 0;
        std::size_t onHost = 0;
        const auto grow = [&] {
            m_work.reserve(static_cast<Index>(onDevice));
            m_workOnHost.resize(std::max(m_workOnHost.size(), onHost));
        };
        checkSolver(cusolver().cusolverDnXsyevd_bufferSize(m_solver.get(), nullptr, job, triangle, m_size, real,
                                                           m_a.data(), m_stride, real, m_values.data(), real, &onDevice,
                                                           &onHost));
        grow();
        if (m_b.data()) {
            checkSolver(cusolver().cusolverDnXpotrf_bufferSize(m_solver.get(), nullptr, triangle, m_size, real,
                                                               m_b.data(), m_stride, real, &onDevice, &onHost));
            grow();
        }
    }

    void divideByFactor(cublasSideMode_t side, cublasOperation_t operation) const
    {
        const double one = 1.0;
        checkBlas(blas().cublasDtrsm_64(m_blas.get(), side, triangle, operation, CUBLAS_DIAG_NON_UNIT, m_size, m_size,
                                        &one, m_b.data(), m_stride, m_a.data(), m_stride));
    }

    int status() const { return m_stream.download(m_info.data(), 1).front(); }

    Stream m_stream;
    Index m_size;
    Index m_stride;
    DeviceArray<double> m_a;
    DeviceArray<double> m_b; ///< Null for the identity.
    DeviceArray<double> m_values;
    DeviceArray<int> m_info{1};
    DeviceArray<std::byte> m_work;
    std::vector<std::byte> m_workOnHost;
    BlasHandle m_blas;
    std::unique_ptr<cusolverDnContext, decltype(&cusolverDnDestroy)> m_solver{nullptr, cusolver().cusolverDnDestroy};
};

} // namespace

Eigenvectors diagonaliseByCusolver(const Device& device, const DeviceMatrix& matrix, const DeviceMatrix* metric)
{
    check(cudaSetDevice(gpuMatrix(matrix).device));
    // With a work space of up to four such arrays.
    const Index stride = roundUp(matrix.layout().rows, patchEdge);
    requireRoom("the dense eigensolver", 6 * stride * stride * Index{sizeof(double)}, deviceRoom(), "GPU");
    DenseEigenproblem problem(matrix, metric);
    Eigenvectors found = problem.solve();
    found.rows = device.loadWhole(*borrowGpuArray("the eigenvectors", problem.rows(), {}), matrix.layout().tile,
                                  Precision::Fp64, [](const NormMap&) {}, {});
    return found;
}

} // namespace spamm::cuda
