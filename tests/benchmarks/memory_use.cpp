#include "compute/core/memory.h"
#include "compute/studies/measurement.h"
#include "tests/benchmarks/benchmarks.h"

#include <fmt/core.h>
#include <malloc.h>

#include <fstream>
#include <functional>

namespace spamm::benchmarks {
namespace {

double peakResidentBytes()
{
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != "VmHWM:") {
    }
    double kibibytes = 0.0;
    status >> kibibytes;
    return 1024 * kibibytes;
}

double peakGrowthDuring(const std::function<void()>& work)
{
    malloc_trim(0);
    std::ofstream("/proc/self/clear_refs") << "5"; // Resets the peak to the present size.
    const double before = peakResidentBytes();
    work();
    return peakResidentBytes() - before;
}

} // namespace

void printHostMemory(const DevicePtr& cpu)
{
    const std::string huge = "exp:n=131072,v=0.999";
    const double ofAnalysis = peakGrowthDuring([&] { analyse(cpu, huge, huge)->evaluate(Cut::ratio(0.1), {}); });
    fmt::print("- Analysing {}: {:.2f} GiB at the peak.\n", huge, ofAnalysis / 0x1p30);

    constexpr Index n = 8192;
    for (const Precision precision : {Precision::Fp32, Precision::Fp16}) {
        const double ofProduct = peakGrowthDuring([&] {
            const auto analysis = analyse(cpu, noisy("alg:n=8192,seed=1"), noisy("alg:n=8192,seed=2"), precision);
            Measurement(analysis, {}).multiply(analysis->thresholdFor(Cut::ratio(0.1), {}), {});
        });
        fmt::print("- Multiplying and measuring at n={} in {}: {:.2f}× the memory of A, B and C.\n", n,
                   nameOf(precision), ofProduct / static_cast<double>(operandBytes({n, n, n}, precision)));
    }
}

} // namespace spamm::benchmarks
