#include "compute/cuda/cuda_baselines.h"

#include "compute/cuda/runtime.h"

#include <cusparse.h>
#include <fmt/format.h>

#include <chrono>

namespace spamm::cuda {
namespace {

void checkSparse(cusparseStatus_t status)
{
    if (status == CUSPARSE_STATUS_ALLOC_FAILED || status == CUSPARSE_STATUS_INSUFFICIENT_RESOURCES) {
        throw MemoryError("cuSPARSE has too little memory for this sparse product");
    }
    if (status != CUSPARSE_STATUS_SUCCESS) {
        throw DeviceError(fmt::format("cuSPARSE failed: {}", cusparseGetErrorString(status)));
    }
}

template <typename Object, auto Destroy>
using Owned = std::unique_ptr<Object, decltype([](Object* object) { Destroy(object); })>;

template <typename Owner, typename Create>
Owner created(const Create& create)
{
    typename Owner::pointer object = nullptr;
    checkSparse(create(&object));
    return Owner(object);
}

using Library = Owned<cusparseContext, cusparseDestroy>;
using Descriptor = Owned<cusparseSpMatDescr, cusparseDestroySpMat>;
using ProductState = Owned<cusparseSpGEMMDescr, cusparseSpGEMM_destroyDescr>;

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
          descriptor(created<Descriptor>([&](cusparseSpMatDescr_t* to) {
              return cusparseCreateCsr(to, matrix.rows, matrix.cols, std::ssize(matrix.values), rowStarts.data(),
                                       columns.data(), values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                       CUSPARSE_INDEX_BASE_ZERO, dataType<Real>);
          }))
    {
    }
};

class CusparseMultiplier final : public SparseMultiplier {
public:
    explicit CusparseMultiplier(int device) : m_stream(device)
    {
        checkSparse(cusparseSetStream(m_library.get(), m_stream.get()));
    }

    std::string library() const override { return "cuSPARSE SpGEMM"; }

    SparseProduct multiply(const CsrMatrix& a, const CsrMatrix& b, Precision precision,
                           const Progress& progress) const override
    {
        m_stream.makeCurrent();
        SparseProduct product{{a.rows, b.cols, std::vector<std::int32_t>(a.rows + 1), {}, {}}};
        if (!a.values.empty() && !b.values.empty()) {
            product.seconds = precision == Precision::Fp64 ? multiplyAs<double>(a, b, product.c, progress)
                                                           : multiplyAs<float>(a, b, product.c, progress);
        }
        return product;
    }

private:
    /// `c` comes with its size and no entries. Returns the seconds.
    template <typename Real>
    double multiplyAs(const CsrMatrix& a, const CsrMatrix& b, CsrMatrix& c, const Progress& progress) const
    {
        const DeviceCsr<Real> left(a, m_stream);
        const DeviceCsr<Real> right(b, m_stream);
        DeviceCsr<Real> result(c, m_stream);
        const auto state = created<ProductState>(cusparseSpGEMM_createDescr);
        const Real one = 1;
        const Real zero = 0;
        const auto phase = [&](auto function, auto... workspace) {
            progress.throwIfStopped();
            checkSparse(function(m_library.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE,
                                 &one, left.descriptor.get(), right.descriptor.get(), &zero, result.descriptor.get(),
                                 dataType<Real>, CUSPARSE_SPGEMM_DEFAULT, state.get(), workspace...));
        };
        const auto phaseWithWorkspace = [&](auto function) {
            std::size_t bytes = 0;
            phase(function, &bytes, nullptr);
            DeviceArray<std::byte> workspace(static_cast<Index>(bytes));
            phase(function, &bytes, workspace.data());
            return workspace;
        };

        m_stream.synchronize();
        const auto start = std::chrono::steady_clock::now();
        const DeviceArray<std::byte> estimation = phaseWithWorkspace(cusparseSpGEMM_workEstimation);
        const DeviceArray<std::byte> computation = phaseWithWorkspace(cusparseSpGEMM_compute);
        Index entries = 0;
        checkSparse(cusparseSpMatGetSize(result.descriptor.get(), &c.rows, &c.cols, &entries));
        result.columns = DeviceArray<std::int32_t>(entries);
        result.values = DeviceArray<Real>(entries);
        checkSparse(cusparseCsrSetPointers(result.descriptor.get(), result.rowStarts.data(), result.columns.data(),
                                           result.values.data()));
        phase(cusparseSpGEMM_copy);
        m_stream.synchronize();
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

        std::vector<Real> values(entries);
        c.columns.resize(entries);
        m_stream.download<std::int32_t>(result.rowStarts.data(), c.rowStarts);
        m_stream.download<std::int32_t>(result.columns.data(), c.columns);
        m_stream.download<Real>(result.values.data(), values);
        c.values.assign(values.begin(), values.end());
        return elapsed.count();
    }

    Stream m_stream;
    Library m_library = created<Library>(cusparseCreate);
};

} // namespace

std::unique_ptr<SparseMultiplier> CudaBaselines::sparse() const
{
    return std::make_unique<CusparseMultiplier>(m_device);
}

} // namespace spamm::cuda
