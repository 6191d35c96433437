#include "compute/cuda/baselines/cuda_baselines.h"

#include "compute/cuda/baselines/cublas_library.h"
#include "compute/cuda/kernels/transfer/entries.h"
#include "compute/cuda/patch_matrix.h"

namespace spamm::cuda {
namespace {

struct Types {
    cudaDataType input;
    cudaDataType result;
    cublasComputeType_t compute;
};

Types typesOf(Precision precision)
{
    switch (precision) {
    case Precision::Mixed:
    case Precision::Fp64: return {CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F};
    case Precision::Fp16: return {CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F};
    case Precision::Bf16: return {CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F};
    case Precision::Tf32: return {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32};
    case Precision::Fp32: break;
    }
    return {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F};
}

struct Arithmetic {
    cublasComputeType_t ofGemm;
    cublasMath_t ofSyrk;
};

// From CUDA 12.9 on, cuBLAS can compute fp32 as nine bf16 products on tensor cores. It has those kernels only for
// compute capability 10.
#if CUBLAS_VERSION >= 120900
constexpr std::optional emulatedFp32{Arithmetic{CUBLAS_COMPUTE_32F_EMULATED_16BFX9, CUBLAS_FP32_EMULATED_BF16X9_MATH}};
#else
constexpr std::optional<Arithmetic> emulatedFp32;
#endif

bool canEmulateFp32(int device)
{
    return emulatedFp32 && deviceAttribute(cudaDevAttrComputeCapabilityMajor, device) == 10;
}

/// Rows are padded to whole patches, which gives cuBLAS its best alignment.
Index denseBytes(Index rows, Index cols, Index entryBytes)
{
    return roundUp(rows, patchEdge) * roundUp(cols, patchEdge) * entryBytes;
}

Index denseBytes(const MatrixLayout& layout)
{
    return denseBytes(layout.rows, layout.cols, inputBytes(layout.precision));
}

class CublasProduct final : public DenseProduct {
public:
    CublasProduct(const PatchMatrix& a, const PatchMatrix& b, bool isSymmetric, int device)
        : m_isSymmetric(isSymmetric),
          m_shape{a.layout().rows, a.layout().cols, b.layout().cols},
          m_precision(a.layout().precision),
          m_types(typesOf(m_precision)),
          m_stream(device),
          m_a(expanded(a)),
          m_b(&a == &b ? DeviceArray<std::byte>() : expanded(b)),
          m_c(denseBytes(m_shape.m, m_shape.n, resultBytes(m_precision))),
          m_handle(blasOn(m_stream))
    {
        m_stream.synchronize();
        if (m_precision == Precision::Fp32 && canEmulateFp32(device)) {
            chooseFasterFp32();
        }
    }

    double run(const Progress& progress) override
    {
        progress.throwIfStopped();
        m_stream.makeCurrent();
        return timedProduct();
    }

    Grid<double> result() const override
    {
        m_stream.makeCurrent();
        return m_precision == Precision::Fp64 ? resultAs<double>() : resultAs<float>();
    }

private:
    double timedProduct() const
    {
        m_stopwatch.start(m_stream);
        if (m_precision == Precision::Fp64) {
            multiplyAs<double>();
        } else {
            multiplyAs<float>();
        }
        m_stopwatch.stop(m_stream);
        return m_stopwatch.seconds();
    }

    void use(const Arithmetic& arithmetic)
    {
        m_types.compute = arithmetic.ofGemm;
        checkBlas(blas().cublasSetMathMode(m_handle.get(), arithmetic.ofSyrk));
    }

    void chooseFasterFp32()
    {
        const auto secondsWith = [&](const Arithmetic& arithmetic) {
            use(arithmetic);
            timedProduct(); // Loads the kernel.
            return timedProduct();
        };
        constexpr Arithmetic native{CUBLAS_COMPUTE_32F, CUBLAS_DEFAULT_MATH};
        const double nativeSeconds = secondsWith(native);
        if (secondsWith(emulatedFp32.value_or(native)) >= nativeSeconds) {
            use(native);
        }
    }

    DeviceArray<std::byte> expanded(const PatchMatrix& matrix) const
    {
        DeviceArray<std::byte> dense(denseBytes(matrix.layout()));
        m_stream.clear(dense.data(), dense.bytes());
        launchExpand(matrix.view(), m_precision, dense.data(), roundUp(matrix.layout().cols, patchEdge),
                     m_stream.get());
        return dense;
    }

    template <typename Sum>
    void multiplyAs() const
    {
        const Sum one = 1;
        const Sum zero = 0;
        const auto [m, k, n] = m_shape;
        // cuBLAS is column-major, and so sees Cᵀ = Bᵀ·Aᵀ, and our upper triangle as its lower.
        if (m_isSymmetric) {
            const auto syrk =
                std::get<std::is_same_v<Sum, double> ? 1 : 0>(std::pair(blas().cublasSsyrk_64, blas().cublasDsyrk_64));
            checkBlas(syrk(m_handle.get(), CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, n, k, &one,
                           reinterpret_cast<const Sum*>(m_a.data()), roundUp(k, patchEdge), &zero,
                           reinterpret_cast<Sum*>(m_c.data()), roundUp(n, patchEdge)));
            return;
        }
        checkBlas(blas().cublasGemmEx_64(m_handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one,
                                         m_b.data() ? m_b.data() : m_a.data(), m_types.input, roundUp(n, patchEdge),
                                         m_a.data(), m_types.input, roundUp(k, patchEdge), &zero, m_c.data(),
                                         m_types.result, roundUp(n, patchEdge), m_types.compute, CUBLAS_GEMM_DEFAULT));
    }

    template <typename Sum>
    Grid<double> resultAs() const
    {
        const Index stride = roundUp(m_shape.n, patchEdge);
        const std::vector<Sum> padded = m_stream.download(reinterpret_cast<const Sum*>(m_c.data()), m_shape.m * stride);
        Grid<double> entries(m_shape.m, m_shape.n);
        for (Index row = 0; row < m_shape.m; ++row) {
            std::copy_n(&padded[row * stride], m_shape.n, entries.row(row).begin());
        }
        if (m_isSymmetric) {
            mirrorUpper(entries);
        }
        return entries;
    }

    bool m_isSymmetric;
    Shape m_shape;
    Precision m_precision;
    Types m_types;
    Stream m_stream;
    Stopwatch m_stopwatch;
    DeviceArray<std::byte> m_a;
    DeviceArray<std::byte> m_b; ///< Null where B is A.
    DeviceArray<std::byte> m_c;
    BlasHandle m_handle;
};

std::unique_ptr<DenseProduct> productIfItFits(const DeviceMatrix& a, const DeviceMatrix& b, bool isSymmetric,
                                              int device)
{
    check(cudaSetDevice(device));
    const Index needed = denseBytes(a.layout()) + (&a == &b ? 0 : denseBytes(b.layout())) +
                         denseBytes(a.layout().rows, b.layout().cols, resultBytes(a.layout().precision));
    if (needed > deviceRoom()) {
        return nullptr;
    }
    return std::make_unique<CublasProduct>(*unpackedIfMixed(a), *unpackedIfMixed(b), isSymmetric, device);
}

} // namespace

std::string CudaBaselines::denseLibrary() const
{
    return canEmulateFp32(m_device) ? "cuBLAS (in fp32, the faster of SGEMM and its BF16x9 emulation)" : "cuBLAS";
}

std::unique_ptr<DenseProduct> CudaBaselines::dense(const DeviceMatrix& a, const DeviceMatrix& b,
                                                   const Progress& progress) const
{
    progress.throwIfStopped();
    return productIfItFits(a, b, false, m_device);
}

std::unique_ptr<DenseProduct> CudaBaselines::denseSquare(const DeviceMatrix& a, const Progress& progress) const
{
    progress.throwIfStopped();
    return productIfItFits(a, a, true, m_device);
}

} // namespace spamm::cuda
