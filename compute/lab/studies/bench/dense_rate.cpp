#include "compute/lab/studies/bench/dense_rate.h"

#include "compute/matrix/measuring/loaded_problem.h"
#include "compute/sources/generators/generated_source.h"

namespace spamm {

double denseRate(const Device& device, Precision precision, const Progress& progress)
{
    // Shorter products spend much of their time in starting up.
    constexpr double enoughSeconds = 4e-3;
    constexpr Index largestSide = 8192;
    const Baselines& baselines = device.instruments().baselines();
    double rate = 0.0;
    double seconds = 0.0;
    for (Index side = 1024; side <= largestSide && seconds < enoughSeconds; side *= 2) {
        const GeneratedSource source(defaultSpec(Decay::Algebraic, side, side));
        const DeviceResult loaded =
            device.loadWhole(source, TileSize::T64, ofEntries(precision), [](const NormMap&) {}, progress);
        const DeviceMatrix& matrix = *loaded.matrix;
        seconds = INFINITY;
        for (const auto& product :
             {baselines.dense(matrix, matrix, progress), baselines.ownDense(matrix, matrix, false, progress)}) {
            for (int run = 0; product && run < 4; ++run) {
                seconds = std::min(seconds, product->run(progress));
            }
        }
        rate = std::max(rate, 2.0 * std::pow(side, 3) / seconds);
    }
    if (rate == 0.0) {
        throw MemoryError("there is no room to time even a small dense product");
    }
    return rate;
}

double expectedDenseSeconds(const Analysis& analysis, double rate)
{
    const auto [m, k, n] = analysis.problem().shape();
    const double triangles = denseIsSyrk(analysis.device(), analysis.problem()) ? 1.0 : 2.0;
    return triangles * static_cast<double>(m * k) * static_cast<double>(n) / rate;
}

} // namespace spamm
