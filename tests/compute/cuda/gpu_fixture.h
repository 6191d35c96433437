#pragma once

#include "compute/analysis/analysis.h"
#include "compute/cuda/cuda_device.h"

#include <gtest/gtest.h>

namespace spamm::test {

/// For what only the CUDA back end promises. Skips where there is no GPU.
class Gpu : public testing::Test {
protected:
    void SetUp() override
    {
        try {
            m_gpu = makeCudaDevice();
        } catch (const DeviceError& error) {
            GTEST_SKIP() << error.what();
        }
    }

    const DevicePtr& gpu() const { return m_gpu; }

    static std::unique_ptr<Multiplier> load(const Analysis& analysis)
    {
        return analysis.device().load(analysis.problem(), analysis.maps(), {});
    }

private:
    DevicePtr m_gpu;
};

} // namespace spamm::test
