#include "compute/matrix/measuring/measurement.h"
#include "tests/benchmarks/benchmarks.h"
#include "tests/benchmarks/meters.h"

#include <fmt/format.h>

namespace spamm::benchmarks {

void printHostMemory(const DevicePtr& cpu)
{
    const std::string huge = "exp:n=131072,v=0.999";
    const double ofAnalysis =
        peakGrowthDuring([&] { analyse(cpu, huge, huge)->evaluate(Cut::ratio(0.1), CutMaps::Workload, {}); });
    fmt::print("- Analysing {}: {:.2f} GiB at the peak.\n", huge, ofAnalysis / 0x1p30);

    constexpr Index n = 8192;
    for (const Precision precision : {Precision::Fp32, Precision::Fp16}) {
        const double ofProduct = peakGrowthDuring([&] {
            const auto analysis = analyse(cpu, noisy("alg:n=8192,seed=1"), noisy("alg:n=8192,seed=2"), precision);
            Measurement(analysis, {}).multiply({.threshold = analysis->thresholdFor(Cut::ratio(0.1), {})}, {});
        });
        fmt::print("- Multiplying and measuring at n={} in {}: {:.2f}× the memory of A, B and C.\n", n,
                   nameOf(precision), ofProduct / denseBytes(n, precision));
    }
}

} // namespace spamm::benchmarks
