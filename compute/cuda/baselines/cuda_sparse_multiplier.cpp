#include "compute/cuda/baselines/cuda_baselines.h"

#include "compute/core/shared_library.h"
#include "compute/cuda/runtime/runtime.h"

#include <cusparse.h>
#include <fmt/format.h>

#include <array>
#include <chrono>

namespace spamm::cuda {
namespace {

struct Cusparse : SharedLibrary {
    Cusparse() : SharedLibrary("libcusparse", CUSPARSE_VER_MAJOR) {}

    SPAMM_IMPORT(cusparseCreate);
    SPAMM_IMPORT(cusparseDestroy);
    SPAMM_IMPORT(cusparseSetStream);
    SPAMM_IMPORT(cusparseGetErrorString);
    SPAMM_IMPORT(cusparseCreateCsr);
    SPAMM_IMPORT(cusparseDestroySpMat);
    SPAMM_IMPORT(cusparseSpMatGetSize);
    SPAMM_IMPORT(cusparseCsrSetPointers);
    SPAMM_IMPORT(cusparseSpGEMM_createDescr);
    SPAMM_IMPORT(cusparseSpGEMM_destroyDescr);
    SPAMM_IMPORT(cusparseSpGEMM_workEstimation);
    SPAMM_IMPORT(cusparseSpGEMM_estimateMemory);
    SPAMM_IMPORT(cusparseSpGEMM_compute);
    SPAMM_IMPORT(cusparseSpGEMM_copy);
};

const Cusparse& cusparse()
{
    static const Cusparse library;
    return library;
}

void checkSparse(cusparseStatus_t status)
{
    if (status == CUSPARSE_STATUS_ALLOC_FAILED || status == CUSPARSE_STATUS_INSUFFICIENT_RESOURCES) {
        throw MemoryError("cuSPARSE has too little memory for this sparse product");
    }
    if (status != CUSPARSE_STATUS_SUCCESS) {
        throw DeviceError(fmt::format("cuSPARSE failed: {}", cusparse().cusparseGetErrorString(status)));
    }
}

template <typename Object, auto Destroy>
using Owned = std::unique_ptr<Object, decltype([](Object* object) { (cusparse().*Destroy)(object); })>;

template <typename Owner, typename Create>
Owner created(const Create& create)
{
    typename Owner::pointer object = nullptr;
    checkSparse(create(&object));
    return Owner(object);
}

using Library = Owned<cusparseContext, &Cusparse::cusparseDestroy>;
using Descriptor = Owned<cusparseSpMatDescr, &Cusparse::cusparseDestroySpMat>;
using ProductState = Owned<cusparseSpGEMMDescr, &Cusparse::cusparseSpGEMM_destroyDescr>;

template <typename Real>
constexpr cudaDataType dataType = std::is_same_v<Real, double> ? CUDA_R_64F : CUDA_R_32F;

template <typename Real>
struct DeviceCsr {
    DeviceArray<std::int32_t> rowStarts;
    DeviceArray<std::int32_t> columns;
    DeviceArray<Real> values;
    Descriptor descriptor;

    DeviceCsr(const CsrMatrix& matrix, const Stream& stream)
        : rowStarts(stream.upload<std::int32_t>(matrix.rowStarts)),
          columns(stream.upload<std::int32_t>(matrix.columns)),
          values(stream.upload<Real>(std::vector<Real>(matrix.values.begin(), matrix.values.end()))),
          descriptor(describe(matrix.rows, matrix.cols, std::ssize(matrix.values)))
    {
    }

    Descriptor describe(Index rows, Index cols, Index entries) const
    {
        return created<Descriptor>([&](cusparseSpMatDescr_t* to) {
            return cusparse().cusparseCreateCsr(to, rows, cols, entries, rowStarts.data(), columns.data(),
                                                values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                                CUSPARSE_INDEX_BASE_ZERO, dataType<Real>);
        });
    }
};

/// In order of the memory that they take, from the most.
constexpr std::array allAlgorithms{CUSPARSE_SPGEMM_ALG1, CUSPARSE_SPGEMM_ALG2, CUSPARSE_SPGEMM_ALG3};

/// One product by one algorithm. It keeps its buffers and C's, so a second run allocates nothing.
template <typename Real>
class Spgemm {
public:
    /// `empty` has the size of C, and no entries.
    Spgemm(cusparseHandle_t library, const Stream& stream, cusparseSpGEMMAlg_t algorithm, const CsrMatrix& empty)
        : m_library(library),
          m_stream(stream),
          m_algorithm(algorithm),
          m_rows(empty.rows),
          m_cols(empty.cols),
          m_c(empty, stream)
    {
    }

    /// Returns the seconds.
    double run(const DeviceCsr<Real>& a, const DeviceCsr<Real>& b, const Progress& progress)
    {
        // The third algorithm holds this share of the products at a time.
        constexpr float chunkShare = 0.2F;
        const auto state = created<ProductState>(cusparse().cusparseSpGEMM_createDescr);
        m_c.descriptor = m_c.describe(m_rows, m_cols, 0);
        const Real one = 1;
        const Real zero = 0;
        const auto phase = [&](auto function, auto... workspace) {
            progress.throwIfStopped();
            checkSparse(function(m_library, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE, &one,
                                 a.descriptor.get(), b.descriptor.get(), &zero, m_c.descriptor.get(), dataType<Real>,
                                 m_algorithm, state.get(), workspace...));
        };

        m_stream.synchronize();
        const auto start = std::chrono::steady_clock::now();
        std::size_t forWork = 0;
        phase(cusparse().cusparseSpGEMM_workEstimation, &forWork, nullptr);
        phase(cusparse().cusparseSpGEMM_workEstimation, &forWork, roomIn(m_forWork, forWork));
        std::size_t forProducts = 0;
        if (m_algorithm == CUSPARSE_SPGEMM_ALG1) {
            phase(cusparse().cusparseSpGEMM_compute, &forProducts, nullptr);
        } else {
            std::size_t forEstimate = 0;
            phase(cusparse().cusparseSpGEMM_estimateMemory, chunkShare, &forEstimate, nullptr, nullptr);
            phase(cusparse().cusparseSpGEMM_estimateMemory, chunkShare, &forEstimate,
                  roomIn(m_forEstimate, forEstimate), &forProducts);
        }
        phase(cusparse().cusparseSpGEMM_compute, &forProducts, roomIn(m_forProducts, forProducts));
        checkSparse(cusparse().cusparseSpMatGetSize(m_c.descriptor.get(), &m_rows, &m_cols, &m_entries));
        m_c.columns.reserve(m_entries);
        m_c.values.reserve(m_entries);
        checkSparse(cusparse().cusparseCsrSetPointers(m_c.descriptor.get(), m_c.rowStarts.data(), m_c.columns.data(),
                                                      m_c.values.data()));
        phase(cusparse().cusparseSpGEMM_copy);
        m_stream.synchronize();
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }

    /// That of the last run.
    CsrMatrix result() const
    {
        const std::vector<Real> values = m_stream.download(m_c.values.data(), m_entries);
        return {m_rows,
                m_cols,
                m_stream.download(m_c.rowStarts.data(), m_rows + 1),
                m_stream.download(m_c.columns.data(), m_entries),
                {values.begin(), values.end()}};
    }

private:
    static void* roomIn(DeviceArray<std::byte>& buffer, std::size_t bytes)
    {
        buffer.reserve(static_cast<Index>(bytes));
        return buffer.data();
    }

    cusparseHandle_t m_library;
    const Stream& m_stream;
    cusparseSpGEMMAlg_t m_algorithm;
    Index m_rows;
    Index m_cols;
    Index m_entries = 0;
    DeviceCsr<Real> m_c;
    DeviceArray<std::byte> m_forWork;
    DeviceArray<std::byte> m_forEstimate;
    DeviceArray<std::byte> m_forProducts;
};

class CusparseMultiplier final : public SparseMultiplier {
public:
    explicit CusparseMultiplier(int device) : m_stream(device)
    {
        checkSparse(cusparse().cusparseSetStream(m_library.get(), m_stream.get()));
    }

    std::string library() const override { return "cuSPARSE SpGEMM (the fastest of its three algorithms)"; }

    SparseProduct multiply(const CsrMatrix& a, const CsrMatrix& b, Precision precision,
                           const Progress& progress) const override
    {
        m_stream.makeCurrent();
        CsrMatrix empty{a.rows, b.cols, std::vector<std::int32_t>(a.rows + 1), {}, {}};
        if (a.values.empty() || b.values.empty()) {
            return {std::move(empty)};
        }
        return precision == Precision::Fp64 ? fastestAs<double>(a, b, empty, progress)
                                            : fastestAs<float>(a, b, empty, progress);
    }

private:
    /// Each algorithm that fits runs twice, and is timed when it has its memory, as our own product is.
    template <typename Real>
    SparseProduct fastestAs(const CsrMatrix& a, const CsrMatrix& b, const CsrMatrix& empty,
                            const Progress& progress) const
    {
        const DeviceCsr<Real> left(a, m_stream);
        const DeviceCsr<Real> right(b, m_stream);
        std::optional<SparseProduct> fastest;
        std::exception_ptr failure;
        for (const cusparseSpGEMMAlg_t algorithm : allAlgorithms) {
            try {
                Spgemm<Real> product(m_library.get(), m_stream, algorithm, empty);
                product.run(left, right, progress);
                const double seconds = product.run(left, right, progress);
                if (!fastest || seconds < fastest->seconds) {
                    fastest = {product.result(), seconds};
                }
            } catch (const MemoryError&) {
                failure = std::current_exception();
            }
        }
        if (!fastest) {
            std::rethrow_exception(failure);
        }
        return std::move(*fastest);
    }

    Stream m_stream;
    Library m_library = created<Library>(cusparse().cusparseCreate);
};

} // namespace

std::unique_ptr<SparseMultiplier> CudaBaselines::sparse() const
{
    return std::make_unique<CusparseMultiplier>(m_device);
}

} // namespace spamm::cuda
