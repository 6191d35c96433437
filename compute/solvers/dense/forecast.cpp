#include "compute/solvers/dense/forecast.h"

#include "compute/sources/generators/generated_source.h"

#include <cmath>
#include <map>
#include <mutex>

namespace spamm {
namespace {

/// With loading the eigensolver's library, which is large for a GPU.
double secondsOfTiming(const Device& device)
{
    return device.gpu() ? 1.5 : 0.075;
}

/// The first run is cold, and other threads may slow any. So it goes on until another confirms the quickest.
double quickestOf(const std::function<double()>& run)
{
    std::vector<double> seconds{run(), run(), run()};
    for (std::ranges::sort(seconds); seconds[1] > 1.15 * seconds[0] && seconds.size() < 8; std::ranges::sort(seconds)) {
        seconds.push_back(run());
    }
    return seconds.front();
}

/// The nominal rates give the shape of the model, and a trial of each method gives its scale.
KnownRates timedRates(const Device& device)
{
    KnownRates rates{device.rates(), true};
    Index size = panelUnit;
    while (rates.secondsOfEigensolver(size + panelUnit, true) < secondsOfTiming(device) / 4) {
        size += panelUnit;
    }
    const auto decaying = [&](double v, Precision precision) {
        const GeneratedSource source({.rows = size, .cols = size, .v = v});
        return device.loadWhole(source, TileSize::T32, precision, [](const NormMap&) {}, {}).matrix;
    };
    // Nearly every product is valid, as it is wherever the choice is close.
    const auto matrix = decaying(std::exp(-15.0 / static_cast<double>(size)), Precision::Mixed);
    DeviceResult work;
    DeviceResult square;
    rates.ofTileProduct = quickestOf([&] {
        device.multiplyAdd(*matrix, *matrix, {.threshold = 1e-3, .upperTriangle = true, .precision = Precision::Mixed},
                           {.first = {}, .mixedThreshold = 1e-3, .isSymmetric = true}, work, square, {});
        return square.figures.seconds / static_cast<double>(square.figures.validProducts);
    });
    const auto metric = decaying(0.5, Precision::Mixed);
    const double slower = quickestOf([&] { return device.diagonalise(*matrix, metric.get()).seconds; }) /
                          rates.secondsOfEigensolver(size, true);
    for (double& factor : rates.ofEigensolver) {
        factor *= slower;
    }
    return rates;
}

/// `spent` is the time of a finished call.
KnownRates ratesAfter(const Device& device, double spent, double atStake)
{
    struct History {
        KnownRates rates;
        double spent = 0.0;
        bool wasTried = false;
    };
    static std::mutex mutex;
    static std::map<std::pair<std::string, int>, History> histories;

    const double cost = secondsOfTiming(device);
    const std::pair key(device.name(), device.gpu().value_or(teamSize()));
    std::unique_lock lock(mutex);
    if (!histories.contains(key)) {
        histories[key].rates = {device.rates()};
    }
    History& history = histories[key];
    history.spent += spent > cost ? spent : 0.0;
    if (!history.wasTried && std::max(spent, atStake) > cost && history.spent + atStake >= 20 * cost) {
        history.wasTried = true;
        lock.unlock(); // Other threads go on with the nominal rates.
        try {
            const KnownRates timed = timedRates(device);
            lock.lock();
            history.rates = timed;
        } catch (const std::runtime_error&) {
            // The trial does not fit, or the library is absent. Neither may end the call.
            return {device.rates()};
        }
    }
    return history.rates;
}

} // namespace

double KnownRates::secondsOfEigensolver(Index rows, bool hasOverlap) const
{
    const auto n = static_cast<double>(rows);
    const auto [linear, square, cube] = ofEigensolver;
    return ((cube * n + square) * n + linear) * n * (hasOverlap ? 1.0 : 0.75);
}

KnownRates ratesFor(const Device& device, double secondsAtStake)
{
    return ratesAfter(device, 0.0, secondsAtStake);
}

EigensolverForecast forecastAt(const KnownRates& rates, Index rows, bool hasOverlap,
                               std::optional<double> secondsOfProducts)
{
    EigensolverForecast forecast{rates.secondsOfEigensolver(rows, hasOverlap), std::nullopt, rates.isMeasured};
    if (secondsOfProducts) {
        // Where the eigensolver takes as long for each row.
        const auto [linear, square, cube] = rates.ofEigensolver;
        const auto n = static_cast<double>(rows);
        const double excess =
            std::max(((cube * n + square) * n + linear) * *secondsOfProducts / forecast.seconds - linear, 0.0);
        forecast.breakEvenRows =
            1 + static_cast<Index>(2 * excess / (square + std::sqrt(square * square + 4 * cube * excess)));
    }
    return forecast;
}

void addForecast(IterationOutcome& outcome, const Device& device, const Orbitals& orbitals)
{
    outcome.eigensolver =
        forecastAt(ratesAfter(device, outcome.seconds, 0.0), orbitals.fock.matrix->layout().rows,
                   orbitals.overlap.has_value(), outcome.steps.empty() ? std::nullopt : std::optional(outcome.seconds));
}

Fields fieldsOf(const EigensolverForecast& forecast)
{
    const std::optional<Index>& rows = forecast.breakEvenRows;
    return {{"expected_dense_seconds", "eigensolver (expected)", forecast.seconds, Unit::Seconds},
            {"break_even_rows", rows ? "products win from (rows)" : "", rows ? Value(*rows) : Value()},
            {"rates", "rates of the device", std::string(forecast.isMeasured ? "measured" : "nominal")}};
}

} // namespace spamm
