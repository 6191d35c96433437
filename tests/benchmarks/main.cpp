#include "compute/core/parallel.h"
#include "compute/io/open_source.h"
#include "compute/lab/devices.h"
#include "tests/benchmarks/benchmarks.h"

#include <fmt/format.h>

#include <span>

namespace spamm::benchmarks {

std::string noisy(std::string_view spec)
{
    return fmt::format("{},signs=random,noise=0.5", spec);
}

std::shared_ptr<const Analysis> analyse(const DevicePtr& backend, const std::string& a, const std::string& b,
                                        Precision precision, TileSize tile)
{
    const SourcePtr left = openSource(a, {}, {}).source;
    const SourcePtr right = a == b ? left : openSource(b, {}, {}).source;
    return std::make_shared<const Analysis>(backend, Problem{left, right, tile, precision}, Progress{});
}

namespace {

void run(BackendChoice choice, const std::string& waterFile)
{
    const DevicePtr backend = makeDevice(choice);
    fmt::print("# {}, with {} host threads\n", backend->name(), threadCount());
    if (backend->kind() == BackendChoice::Cuda) {
        printGpuProducts(backend, waterFile);
        printSliderStep(backend, 32768);
        printSweepCost(backend);
#ifdef SPAMM_CUDA
        printDeviceMemory(backend);
#endif
    } else {
        printHostMemory(backend); // First, before OpenBLAS has touched its buffers.
        printCpuProducts(backend);
        printBestWaterProduct(backend, 3);
        printSliderStep(backend, 8192);
        printSweepCost(backend);
    }
    printScaling(backend);
}

} // namespace
} // namespace spamm::benchmarks

int main(int argc, char** argv)
try {
    const std::span arguments(argv, argc);
    spamm::benchmarks::run(spamm::parseBackendChoice(argc > 1 ? arguments[1] : "auto"),
                           argc > 2 ? arguments[2] : SPAMM_WATER);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\nusage: spamm-benchmarks [auto|cuda|cpu] [WATER_DENSITY_FILE]\n",
                 error.what()); // NOLINT(modernize-use-std-print): must not throw
    return 1;
}
