#include <spamm/spamm.h>

#include <gmock/gmock.h>
#include <omp.h>
#include <unistd.h>

#include <cfenv>
#include <cstdlib>
#include <thread>

namespace {

/// Passes through most of the loops that keep scratch space for each thread.
std::vector<double> computed()
{
    const spamm::Matrix overlap = spamm::Matrix::fromCsr(150, 150, spamm::Matrix::open("exp:n=150,v=0.3").csr());
    const spamm::Matrix root = inverseRoot(overlap, {.error = 1e-6, .tile = 16, .backend = "cpu"}).matrix;
    const spamm::Matrix product =
        multiply(root, overlap, {.maxError = 1e-4, .backend = "cpu", .measure = "exact"}).matrix;
    return multiply(product, root, {.error = 1e-4, .backend = "cpu"}).matrix.values();
}

class CallersThreads : public testing::Test {
protected:
    void expectTheSameBits() const { EXPECT_TRUE(computed() == expected); }

    const std::vector<double> expected = computed();
    const int ourThreads = omp_get_max_threads();
};

TEST_F(CallersThreads, MayOutnumberOursInARegion)
{
#pragma omp parallel num_threads(ourThreads + 2)
    expectTheSameBits();
}

TEST_F(CallersThreads, MayBeInNestedRegions)
{
    const int levels = omp_get_max_active_levels();
    omp_set_max_active_levels(3);
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(ourThreads + 1)
    expectTheSameBits();
    omp_set_max_active_levels(levels);
}

TEST_F(CallersThreads, MayEachSetTheirOwnCount)
{
    std::vector<std::jthread> threads;
    for (const int count : {1, ourThreads, ourThreads + 3}) {
        threads.emplace_back([this, count] {
            omp_set_num_threads(count);
            expectTheSameBits();
        });
    }
}

TEST_F(CallersThreads, MayTrapAndRoundAsTheyLike)
{
    const auto work = [this](bool startsItsTeamFirst) {
        const auto setModes = [] {
            std::feclearexcept(FE_ALL_EXCEPT);
            std::fesetround(FE_UPWARD);
            feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW);
        };
#pragma omp parallel if (startsItsTeamFirst)
        setModes();
        setModes(); // LLVM's OpenMP takes back what a region has set, and hands on the modes of its first thread.
        const int trapped = fegetexcept();
        expectTheSameBits();
#pragma omp parallel
        {
            EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
            EXPECT_EQ(std::fegetround(), FE_UPWARD);
            EXPECT_EQ(fegetexcept(), trapped);
        }
    };
    // A thread of its own has a team of its own, which ends with it.
    std::thread(work, true).join();
    std::thread(work, false).join();
}

TEST_F(CallersThreads, MayFork)
{
    const auto inChild = [this] {
        alarm(120); // A child that waits for its parent's threads would never end.
        std::_Exit(computed() == expected ? 0 : 1);
    };
    EXPECT_EXIT(inChild(), testing::ExitedWithCode(0), "");
}

} // namespace
