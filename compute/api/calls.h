#pragma once

#include "compute/solvers/system.h"

namespace spamm::inline v1 {
struct Options;
}

// From the options that callers name to the engine's settings, and the calls as C++ and C make them.
namespace spamm::api {

/// The device, the tile, the precision and the order.
engine::Settings placementFrom(const Options& options, const engine::Matrix& first);

/// Those, and what each kind of call takes beside them. They throw InputError for what does not go together.
engine::Settings productSettingsFrom(const Options& options, const engine::Matrix& first);
engine::Settings iterationSettingsFrom(const Options& options, const engine::Matrix& first);

/// On the device, in the options' precision if they name one.
engine::Matrix keep(const engine::Matrix& matrix, const Options& options, const Progress& progress);

// These take the result to the host unless the first matrix is kept, and add the time of the whole call.

engine::Answer analyze(const engine::Matrix& a, const engine::Matrix& b, const Options& options);
engine::Answer multiply(const engine::Matrix& a, const engine::Matrix& b, const Options& options);
engine::Answer solve(const engine::System& system, const std::optional<engine::Matrix>& pattern,
                     const Options& options);

} // namespace spamm::api
