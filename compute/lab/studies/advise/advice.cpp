#include "compute/lab/studies/advise/advice.h"

#include "compute/lab/studies/advise/sparse_rival.h"
#include "compute/matrix/guards/tile_room.h"
#include "compute/matrix/measuring/error_aim.h"
#include "compute/matrix/measuring/loaded_problem.h"
#include "compute/matrix/ordering/reordering.h"
#include "compute/sources/symmetry.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>

namespace spamm {
namespace {

using AnalysisPtr = std::shared_ptr<const Analysis>;

struct Arithmetic {
    Precision precision = Precision::Fp32;
    bool symmetric = false;

    bool operator==(const Arithmetic&) const = default;
};

struct MapSettings {
    TileSize tile = TileSize::T32;
    Precision precision = Precision::Fp32;
    bool reorder = false;

    auto operator<=>(const MapSettings&) const = default;
};

struct Mapped {
    Problem problem;
    NormMaps maps;
};

double secondsSince(std::chrono::steady_clock::time_point start)
{
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Those that may reach the aim, from the one that is usually fastest.
std::vector<Arithmetic> arithmeticsFor(double aim, const Device& device)
{
    std::vector<Arithmetic> all{{Precision::Fp16}, {Precision::Bf16},  {Precision::Tf32},
                                {Precision::Fp32}, {Precision::Mixed}, {Precision::Fp64}};
    std::erase_if(all, [&](const Arithmetic& one) {
        return one.precision == Precision::Mixed
                   ? device.mixedArithmetics(TileSize::T32).size() == 1
                   : one.precision != Precision::Fp64 && aim < unitRoundoff(one.precision) / 4;
    });
    return all;
}

/// Finds the order and the tile size in one precision, then the precision for those, and last whether symmetry
/// helps the fastest two.
class Adviser {
public:
    Adviser(const Analysis& given, double aim, const Progress& progress)
        : m_given(given), m_progress(progress), m_silent(progress.silent())
    {
        m_advice.aim = aim;
        m_advice.device = given.device().name();
        m_advice.denseLibrary = given.device().instruments().baselines().denseLibrary();
    }

    Advice advise(AdviceScope scope) &&
    {
        std::vector<Arithmetic> arithmetics = arithmeticsFor(m_advice.aim, m_given.device());
        if (!scope.triesEmulated && !m_given.device().gpu()) {
            std::erase_if(arithmetics, [](const Arithmetic& one) {
                return unitRoundoff(ofEntries(one.precision)) > unitRoundoff(Precision::Fp32);
            });
        }
        chooseOrder();
        auto arithmetic = arithmetics.begin();
        for (; arithmetic != arithmetics.end() && m_advice.candidates.empty(); ++arithmetic) {
            tryTiles(*arithmetic);
        }
        if (m_advice.candidates.empty()) {
            std::rethrow_exception(m_lastFailure);
        }
        const Candidate coarsest = fastest();
        const TileSize tile = coarsest.tile.value_or(TileSize::T32);
        for (; arithmetic != arithmetics.end(); ++arithmetic) {
            const bool isMixedHere = m_given.device().mixedArithmetics(tile).size() > 1;
            const TileSize own = arithmetic->precision == Precision::Mixed && !isMixedHere ? TileSize::T32 : tile;
            attempt([&] { time(analysed(own, *arithmetic, coarsest.reorder), coarsest.reorder); });
        }
        const bool symmetric = trySymmetry();
        if (scope.timesDense) {
            timeDenseCalls(coarsest, symmetric);
        }
        sortCandidates();
        attempt([&] { timeSparse(); });
        return std::move(m_advice);
    }

private:
    void report(std::string_view activity) { m_progress.report(activity, 1.0 - std::pow(0.85, m_steps++)); }

    /// A setting that overflows, does not fit or misses the aim is no candidate. Returns whether it is one.
    bool attempt(const std::function<void()>& work)
    {
        try {
            work();
            return true;
        } catch (const InputError&) {
            m_lastFailure = std::current_exception();
        } catch (const MemoryError&) {
            m_lastFailure = std::current_exception();
        }
        return false;
    }

    void sortCandidates() { std::ranges::stable_sort(m_advice.candidates, {}, &Candidate::seconds); }

    Candidate fastest() const { return std::ranges::min(m_advice.candidates, {}, &Candidate::seconds); }

    /// The order and the maps, which each take passes over the matrices, depend on the tile and the precision alone.
    AnalysisPtr analysed(TileSize tile, const Arithmetic& arithmetic, bool reorder)
    {
        const auto withSettings = [&](const Problem& problem) {
            return Problem{problem.a, problem.b, tile, arithmetic.precision, arithmetic.symmetric};
        };
        const DevicePtr& device = m_given.sharedDevice();
        const MapSettings settings{tile, ofEntries(arithmetic.precision), reorder};
        if (const auto known = m_mapped.find(settings); known != m_mapped.end()) {
            const auto& [problem, maps] = known->second;
            return std::make_shared<const Analysis>(device, withSettings(problem), maps, m_silent);
        }
        auto analysis = std::make_shared<const Analysis>(device, withSettings(m_given.problem()), m_silent);
        // As --reorder picks it for these settings, so that the command has the error that is reported.
        analysis = reorder ? bestOrder(analysis, m_orders, m_silent).after : analysis;
        m_mapped[settings] = {analysis->problem(), analysis->maps()};
        return analysis;
    }

    /// In multiply-adds.
    double expectedWork(const Analysis& analysis) const
    {
        const ProductIndex& products = analysis.products();
        return static_cast<double>(products.countValid(guessedThreshold(products, m_advice.aim))) *
               std::pow(edgeOf(analysis.problem().tile), 3);
    }

    void chooseOrder()
    {
        if (!canReorder(m_given.problem())) {
            return;
        }
        report("Looking for a better order");
        attempt([&] {
            const AnalysisPtr given = analysed(TileSize::T32, {Precision::Fp64}, false);
            const auto start = std::chrono::steady_clock::now();
            m_orders = ordersToTry(given->problem(), m_silent);
            const AnalysisPtr after = analysed(TileSize::T32, {Precision::Fp64}, true);
            // A small gain is not worth permuting the user's matrices for.
            if (expectedWork(*after) < 0.9 * expectedWork(*given)) {
                m_advice.gainOfOrder = expectedWork(*given) / expectedWork(*after);
                m_advice.reorderSeconds = secondsSince(start);
            }
        });
    }

    /// Smaller tiles never have more work, but do it more slowly. So it goes up until that no longer pays.
    void tryTiles(const Arithmetic& arithmetic)
    {
        constexpr double mostGainOfLargerTiles = 2.5;
        const bool reorder = m_advice.reorderSeconds.has_value();
        std::optional<double> workOfFastest;
        for (const TileSize tile : allTileSizes) {
            AnalysisPtr analysis;
            if ((arithmetic.precision == Precision::Mixed && m_given.device().mixedArithmetics(tile).size() == 1) ||
                !attempt([&] { analysis = analysed(tile, arithmetic, reorder); })) {
                continue;
            }
            const double work = expectedWork(*analysis);
            if (workOfFastest && work > mostGainOfLargerTiles * *workOfFastest) {
                return;
            }
            if (!attempt([&] { time(analysis, reorder); })) {
                return;
            }
            if (fastest().tile == tile) {
                workOfFastest = work;
            } else if (m_advice.candidates.back().seconds > 1.2 * fastest().seconds) {
                return;
            }
        }
    }

    void time(const AnalysisPtr& analysis, bool reorder)
    {
        report("Timing a candidate");
        const Problem& problem = analysis->problem();
        requireRoomForTiles(analysis->device(), problem);
        Measurement measurement(analysis, m_silent);
        const auto start = std::chrono::steady_clock::now();
        const double threshold = thresholdForError(measurement, {m_advice.aim}, m_silent);
        const double searchSeconds = secondsSince(start);
        const ProductOutcome outcome =
            measurement.multiply({.threshold = threshold, .measure = Measure::Probe, .benchmark = true}, m_silent);
        const ProductIndex& products = analysis->products();
        m_advice.candidates.push_back(
            {problem.tile, problem.precision, reorder, problem.symmetric, threshold,
             static_cast<double>(products.countValid(threshold)) / static_cast<double>(products.total()),
             outcome.figures.seconds, outcome.error.value_or(MeasuredError{}).relative, searchSeconds,
             outcome.timing.isSteady()});
    }

    /// Returns whether the product is the square of a symmetric matrix.
    bool trySymmetry()
    {
        const Problem& problem = m_given.problem();
        if (problem.b != problem.a || !isSymmetric(*problem.a, m_silent)) {
            return false;
        }
        sortCandidates();
        const auto count = std::min<Index>(2, std::ssize(m_advice.candidates));
        for (Index place = 0; place < count; ++place) {
            const Candidate one = m_advice.candidates[place];
            attempt([&] {
                time(analysed(one.tile.value_or(TileSize::T32), {one.precision, true}, one.reorder), one.reorder);
            });
        }
        return true;
    }

    /// On GPUs with fp64 tensor cores, the dense product is faster in fp64 than in fp32.
    bool isFp64AsFastAsFp32() const
    {
        const auto secondsIn = [this](Precision precision) {
            double least = INFINITY;
            for (const Candidate& one : m_advice.candidates) {
                least = one.precision == precision && !one.symmetric ? std::min(least, one.seconds) : least;
            }
            return least;
        };
        return m_given.device().kind() == BackendChoice::Cuda &&
               secondsIn(Precision::Fp64) < 2 * secondsIn(Precision::Fp32);
    }

    /// Adds the fastest, from the coarsest precision that has reached the aim.
    void timeDenseCalls(const Candidate& coarsest, bool symmetric)
    {
        // Above this, SYRK has enough work to be faster than GEMM.
        constexpr double shortSeconds = 0.05;
        std::vector<Precision> precisions{coarsest.precision};
        if (coarsest.precision == Precision::Fp32 && isFp64AsFastAsFp32()) {
            precisions.push_back(Precision::Fp64);
        }
        std::optional<Candidate> best;
        for (const Precision precision : precisions) {
            attempt([&] { timeDense(coarsest, {precision, symmetric}, best); });
            if (symmetric && best && best->seconds < shortSeconds) {
                attempt([&] { timeDense(coarsest, {precision}, best); });
            }
        }
        if (best) {
            m_advice.candidates.push_back(*best);
        }
    }

    void timeDense(const Candidate& coarsest, const Arithmetic& arithmetic, std::optional<Candidate>& best)
    {
        report("Timing the dense product");
        const AnalysisPtr analysis = analysed(coarsest.tile.value_or(TileSize::T32), arithmetic, coarsest.reorder);
        Measurement measurement(analysis, m_silent);
        const auto [name, seconds] = measurement.fastestDense(m_silent);
        if (seconds && (!best || *seconds < best->seconds)) {
            const ProductOutcome full = measurement.multiply({.measure = Measure::Probe}, m_silent);
            best = {.tile = std::nullopt,
                    .precision = arithmetic.precision,
                    .symmetric = denseIsSyrk(analysis->device(), analysis->problem()),
                    .seconds = *seconds,
                    .errorRelative = full.error.value_or(MeasuredError{}).relative};
            m_advice.denseLibrary = name;
        }
    }

    void timeSparse()
    {
        report("Timing the sparse product");
        const Candidate& best = m_advice.fastestSpamm();
        const Precision precision = ofEntries(best.precision) == Precision::Fp64 ? Precision::Fp64 : Precision::Fp32;
        const auto [m, k, n] = m_given.problem().shape();
        const double work = best.validRatio * static_cast<double>(m * k) * static_cast<double>(n);
        m_advice.sparse = sparseTimingOf(*analysed(TileSize::T32, {precision}, false), m_advice.aim, work, m_silent);
    }

    const Analysis& m_given;
    const Progress& m_progress;
    Progress m_silent;
    int m_steps = 0;
    std::vector<OrderToTry> m_orders;
    std::map<MapSettings, Mapped> m_mapped;
    std::exception_ptr m_lastFailure;
    Advice m_advice;
};

} // namespace

Advice adviceFor(const Analysis& given, double relativeError, const Progress& progress, AdviceScope scope)
{
    validate(Cut::error(relativeError));
    return Adviser(given, relativeError, progress).advise(scope);
}

} // namespace spamm
