#pragma once

#include "compute/io/report/report.h"
#include "compute/solvers/iteration.h"

// The model of a device's speed, by which `auto` chooses. A device is timed once in a process, for each number of
// threads, and only when its calls have become so long that this adds no more than a twentieth. Until then its nominal
// rates serve.
namespace spamm {

struct KnownRates : Rates {
    bool isMeasured = false;

    double secondsOfEigensolver(Index rows, bool hasOverlap) const;
};

/// For a call that is going to take at least so long. Infinity has the device timed now.
KnownRates ratesFor(const Device& device, double secondsAtStake);

/// For a density matrix of this size, which products may have found in so many seconds.
EigensolverForecast forecastAt(const KnownRates& rates, Index rows, bool hasOverlap,
                               std::optional<double> secondsOfProducts);

/// The same for a finished call by either method, whose time counts towards timing the device.
void addForecast(IterationOutcome& outcome, const Device& device, const Orbitals& orbitals);

Fields fieldsOf(const EigensolverForecast& forecast);

} // namespace spamm
