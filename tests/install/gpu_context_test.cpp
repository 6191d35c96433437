#include "tests/support/gpu_absence.h"

#include <spamm/spamm.h>
#include <spamm/spamm_c.h>

#include <cuda.h>
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <thread>

namespace {

/// Stands for a program that uses CUDA itself.
class CallersGpu : public testing::Test {
protected:
    void SetUp() override
    {
        if (!m_driver || call<decltype(cuInit)>("cuInit", 0U) != CUDA_SUCCESS) {
            spamm::test::skipForLackOfGpu("no NVIDIA driver finds a GPU");
        }
    }

    template <typename Function, typename... Arguments>
    CUresult call(const char* name, Arguments... arguments) const
    {
        return reinterpret_cast<Function*>(dlsym(m_driver, name))(arguments...);
    }

    void expectEveryCallToLeave(CUcontext callers) const
    {
        const auto current = [this] {
            CUcontext context = nullptr;
            call<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent", &context);
            return context;
        };
        const spamm::Matrix ones = spamm::Matrix::open("ones:n=200");
        EXPECT_EQ(multiply(ones, ones, {.threshold = 0, .gpu = 0}).matrix.values().front(), 200);
        EXPECT_EQ(current(), callers);
        EXPECT_EQ(spamm::Product(ones, ones, {.backend = "cuda"}).multiply(0).values().front(), 200);
        EXPECT_EQ(current(), callers);

        const double four = 4.0;
        spamm_matrix* overlap = nullptr;
        spamm_matrix* root = nullptr;
        spamm_options options{};
        options.error = 1e-6;
        options.backend = SPAMM_CUDA;
        EXPECT_EQ(spamm_from_dense(1, 1, &four, 1, 1, &overlap), SPAMM_OK);
        EXPECT_EQ(spamm_inverse_root(overlap, &options, &root), SPAMM_OK) << spamm_message();
        spamm_free(root);
        spamm_free(overlap);
        EXPECT_EQ(current(), callers);
    }

private:
    void* m_driver = dlopen("libcuda.so.1", RTLD_LAZY);
};

TEST_F(CallersGpu, AThreadWithoutAContextStaysWithout)
{
    std::jthread([this] { expectEveryCallToLeave(nullptr); }).join();
}

TEST_F(CallersGpu, AContextOfItsOwnStaysCurrent)
{
    CUcontext own = nullptr;
    ASSERT_EQ(call<CUresult(CUcontext*, unsigned, CUdevice)>("cuCtxCreate_v2", &own, 0U, 0), CUDA_SUCCESS);
    expectEveryCallToLeave(own);
    EXPECT_EQ(call<decltype(cuCtxDestroy)>("cuCtxDestroy_v2", own), CUDA_SUCCESS);
}

} // namespace
