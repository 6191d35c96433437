#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

namespace spamm::test {

/// For SetUp(). Skips the test, or fails it where SPAMM_REQUIRE_GPU is set, so that a broken driver cannot pass for
/// a good run.
inline void skipForLackOfGpu(const char* reason)
{
    if (std::getenv("SPAMM_REQUIRE_GPU")) { // NOLINT(concurrency-mt-unsafe): no thread changes the environment
        FAIL() << "SPAMM_REQUIRE_GPU is set, but " << reason;
    }
    GTEST_SKIP() << reason;
}

} // namespace spamm::test
