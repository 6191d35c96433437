#pragma once

#include "compute/mpi/ranks.h"
#include "compute/solvers/solver.h"

namespace spamm::inline v1 {
struct Options;
}

// From the options that callers name to the engine's settings, and the calls as C++ and C make them.
namespace spamm::api {

/// The device, which is spread over the ranks if there are any, the tile, the precision and the order.
engine::Settings placementFrom(const Options& options, const engine::Matrix* first,
                               const mpi::RanksPtr& ranks = nullptr);

/// Those, and what each kind of call takes beside them. They throw InputError for what does not go together.
engine::Settings productSettingsFrom(const Options& options, const engine::Matrix& first);
engine::Settings iterationSettingsFrom(const Options& options, const engine::Matrix* first,
                                       const mpi::RanksPtr& ranks = nullptr);

/// On the device, in the options' precision if they name one.
engine::Matrix keep(const engine::Matrix& matrix, const Options& options, const Progress& progress);

// These take the result to the host unless the first matrix is kept, and add the time of the whole call.

engine::Answer analyze(const engine::Matrix& a, const engine::Matrix& b, const Options& options);
engine::Answer multiply(const engine::Matrix& a, const engine::Matrix& b, const Options& options);
engine::Answer inverseRoot(const engine::Matrix& overlap, const std::optional<engine::Matrix>& pattern,
                           const Options& options);

/// Throws InputError unless exactly one of the first two is given.
Filling fillingOf(std::optional<double> occupied, std::optional<double> potential, double temperature);

/// With its device from the first matrix, if there is one. It has yet to read the overlap.
engine::Solver solverFrom(const Options& options, const std::optional<engine::Matrix>& overlap,
                          const engine::Matrix* first);

/// A density matrix, with the means to find what few calls need.
struct DensityWithMore {
    engine::Answer answer;
    std::function<engine::Matrix()> energyDensity;
    std::function<std::vector<double>()> populations;
};

/// `solver` may make a new one each time, so that the answer keeps no memory on the device.
DensityWithMore density(const std::function<engine::Solver()>& solver, const engine::Matrix& fock,
                        const Filling& filling, const std::optional<engine::Matrix>& pattern);

} // namespace spamm::api
