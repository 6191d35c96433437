#include "compute/cuda/runtime/runtime.h"
#include "compute/matrix/measuring/measurement.h"
#include "tests/benchmarks/benchmarks.h"

#include <fmt/format.h>

#include <algorithm>

namespace spamm::benchmarks {

void printDeviceMemory(const DevicePtr& gpu)
{
    for (const Index n : {8192, 32768}) {
        const std::string spec = noisy(fmt::format("alg:n={}", n));
        const Index freeBefore = cuda::deviceRoom();
        Index leastFree = freeBefore;
        const Progress watching({},
                                [&](std::string_view, double) { leastFree = std::min(leastFree, cuda::deviceRoom()); });
        const auto analysis = analyse(gpu, spec, spec);
        Measurement(analysis, watching).multiply({.threshold = analysis->thresholdFor(Cut::ratio(0.1), {})}, watching);
        fmt::print(
            "- Multiplying and measuring at n={} in fp32: {:.2f}× the memory of A, B and C, beside CUDA's own.\n", n,
            static_cast<double>(freeBefore - leastFree) / denseBytes(n, Precision::Fp32));
    }
}

} // namespace spamm::benchmarks
