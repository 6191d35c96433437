#pragma once

#include "compute/cuda/cuda_device.h"
#include "compute/matrix/measuring/measurement.h"
#include "tests/support/gpu_absence.h"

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
            skipForLackOfGpu(error.what());
        }
    }

    const DevicePtr& gpu() const { return m_gpu; }

    static Measurement measurementOn(const DevicePtr& device, const Problem& problem)
    {
        return {std::make_shared<const Analysis>(device, problem, Progress()), {}};
    }

    /// With every product valid, and the result kept.
    static ProductOutcome productOf(Measurement&& measurement)
    {
        return std::move(measurement).multiply({.measure = Measure::None, .keepResult = true}, {});
    }

private:
    DevicePtr m_gpu;
};

} // namespace spamm::test
