#include "compute/cuda/cuda_device.h"
#include "compute/lab/studies/bench/benchmark.h"
#include "tests/benchmarks/benchmarks.h"

#include <fmt/format.h>

#include <cmath>
#include <vector>

namespace spamm::benchmarks {
namespace {

void printHeader(std::string_view title)
{
    fmt::print(
        "\n## {}\n\n| matrices | precision | tile | valid ratio | relative error | SpAMM, ms | dense, ms | speed-up "
        "| from skipping | arithmetic | dense library |\n|-|-|-|-|-|-|-|-|-|-|-|\n",
        title);
}

void printRows(std::string_view name, const std::shared_ptr<const Analysis>& analysis,
               const std::vector<double>& ratios)
{
    Measurement measurement(analysis, {});
    const Benchmark benchmark = benchmarkOf(measurement, ratioCuts(ratios), {}, {});
    for (const BenchPoint& point : benchmark.points) {
        fmt::print("| {} | {} | {} | {:.1f}% | {:.1e} | {:.4g} | {:.4g} | {:.2f}× | {:.1f}× | {} | {} |\n", name,
                   nameOf(analysis->problem().precision), edgeOf(analysis->problem().tile), 100 * point.validRatio,
                   point.errorRelative.value_or(NAN), 1e3 * point.seconds, 1e3 * benchmark.denseSeconds.value_or(NAN),
                   point.speedup.value_or(NAN), point.skippingSpeedup, benchmark.arithmetic, benchmark.denseLibrary);
    }
}

void printSquare(const DevicePtr& backend, std::string_view spec, Precision precision,
                 const std::vector<double>& ratios, TileSize tile = TileSize::T32)
{
    printRows(spec, analyse(backend, noisy(spec), noisy(spec), precision, tile), ratios);
}

} // namespace

void printGpuProducts(const DevicePtr& gpu, const std::string& waterFile)
{
    constexpr std::string_view algebraic = "alg:n=8192";
    printHeader("Products");
    printSquare(gpu, exponential, Precision::Fp32, {0.04});
    for (const Precision precision : entryPrecisions) {
        printSquare(gpu, algebraic, precision, {0.1, 1.0});
    }
    printSquare(gpu, "alg:n=2048", Precision::Fp32, {0.1});
    printSquare(gpu, "alg:n=16384", Precision::Fp16, {0.1});

    printHeader("fp32 with uneven tiles");
    printSquare(gpu, "alg:n=8193", Precision::Fp32, {0.1, 1.0});
    printSquare(gpu, "exp:n=8192,v=0.9", Precision::Fp32, {0.001});

    printHeader("Other tile sizes and shapes");
    for (const Precision precision : {Precision::Fp32, Precision::Fp16}) {
        for (const TileSize tile : {TileSize::T16, TileSize::T64, TileSize::T128}) {
            printSquare(gpu, algebraic, precision, {0.1}, tile);
        }
        printRows("alg, 256×1152×100352",
                  analyse(gpu, noisy("alg:rows=256,cols=1152"), noisy("alg:rows=1152,cols=100352"), precision),
                  {0.1, 1.0});
    }
    for (const Precision precision : {Precision::Fp32, Precision::Fp64, Precision::Fp16}) {
        printRows("water density", analyse(gpu, waterFile, waterFile, precision), {0.05, 0.133});
    }

    printHeader("The kernels of other GPUs");
    for (const Precision precision : {Precision::Fp32, Precision::Fp64, Precision::Fp16, Precision::Tf32}) {
        printSquare(makeCudaDevice({.kernels = CudaKernels::Portable}), algebraic, precision, {0.1, 1.0});
    }
    fmt::print("\n");
}

void printCpuProducts(const DevicePtr& cpu)
{
    printHeader("Products");
    for (const Precision precision : {Precision::Fp32, Precision::Fp64}) {
        printSquare(cpu, "alg:n=4096", precision, {0.1, 1.0});
    }
    fmt::print("\n");
}

} // namespace spamm::benchmarks
