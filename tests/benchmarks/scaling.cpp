#include "compute/matrix/ordering/reordering.h"
#include "compute/sources/sparse_source.h"
#include "tests/benchmarks/benchmarks.h"
#include "tests/benchmarks/meters.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace spamm::benchmarks {
namespace {

/// Entries that halve with each step from the diagonal, with rows and columns shuffled alike.
SourcePtr shuffledBand(std::int32_t n)
{
    constexpr std::int32_t halfWidth = 4;
    std::mt19937_64 random(n);
    std::uniform_real_distribution<double> noise(0.5, 1.0);
    std::vector<std::int32_t> places(n);
    std::iota(places.begin(), places.end(), 0);
    std::ranges::shuffle(places, random);
    std::vector<SparseEntry> entries;
    for (std::int32_t row = 0; row < n; ++row) {
        for (std::int32_t col = std::max(0, row - halfWidth); col < std::min(n, row + halfWidth + 1); ++col) {
            entries.push_back({places[row], places[col], std::ldexp(noise(random), -std::abs(row - col))});
        }
    }
    return std::make_shared<const SparseSource>("shuffled band", n, n, entries);
}

/// A few entries in each row, anywhere.
SourcePtr scatteredEntries(std::int32_t n)
{
    constexpr int inEachRow = 5;
    std::mt19937_64 random(n);
    std::uniform_int_distribution<std::int32_t> col(0, n - 1);
    std::normal_distribution<double> normal;
    std::vector<SparseEntry> entries;
    for (std::int32_t row = 0; row < n; ++row) {
        for (int count = 0; count < inEachRow; ++count) {
            entries.push_back({row, col(random), normal(random)});
        }
    }
    return std::make_shared<const SparseSource>("scattered entries", n, n, entries);
}

void printRow(std::string_view command, std::int32_t n, const std::function<SourcePtr(std::int32_t)>& make,
              const std::function<void(const Problem&)>& run)
{
    const auto secondsFor = [&](const SourcePtr& source) {
        return timed(3, [&](Index) { run({source, source}); }).median / 1e3;
    };
    const SourcePtr source = make(n);
    const double small = secondsFor(source);
    const double large = secondsFor(make(10 * n));
    fmt::print("| `{}` | {} | {} | {:.3g} | {} | {:.3g} | {:.1f}× |\n", command, source->name(), n, small, 10 * n,
               large, large / small);
}

} // namespace

void printScaling(const DevicePtr& backend)
{
    const auto analysisOf = [&](const Problem& problem) {
        return std::make_shared<const Analysis>(backend, problem, Progress());
    };
    const auto evaluate = [](const Analysis& analysis, double maxError) {
        analysis.evaluate(Cut::maxError(maxError), CutMaps::None, {});
    };

    fmt::print(
        "\n## Ten times the size\n\n| command | matrix | n | seconds | n | seconds | ratio |\n|-|-|-|-|-|-|-|\n");
    // Below this size the maps are nearly full, and their products grow faster than n.
    constexpr std::int32_t n = 50'000;
    printRow("analyze --reorder --max-error 1", n, shuffledBand, [&](const Problem& problem) {
        const std::shared_ptr<const Analysis> given = analysisOf(problem);
        evaluate(*given, 1.0);
        evaluate(*reorder(given, {}).after, 1.0);
    });
    printRow("analyze --max-error 10", n, scatteredEntries,
             [&](const Problem& problem) { evaluate(*analysisOf(problem), 10.0); });
}

} // namespace spamm::benchmarks
