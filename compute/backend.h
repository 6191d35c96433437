#pragma once

#include "compute/core/progress.h"
#include "compute/multiplier.h"
#include "compute/problem.h"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace spamm {

enum class BackendChoice { Auto, Cuda, Cpu };

std::string_view nameOf(BackendChoice choice);

/// Throws InputError, listing the names, for any other text.
BackendChoice parseBackendChoice(std::string_view name);

/// For each tile (i,j) of C at one threshold.
struct WorkloadMaps {
    Grid<std::int32_t> workload; ///< The number of valid l.
    Grid<double> bounds;         ///< The sum of a[i,l]·b[l,j] over the other l, added in order of l.
};

/// Stage 2 on a back end, which keeps the norm maps where it computes. May be called from many threads at once.
class WorkloadCounter {
public:
    virtual ~WorkloadCounter() = default;

    virtual WorkloadMaps count(double threshold, const Progress& progress) const = 0;
};

/// Where the arithmetic runs. May be called from many threads at once; what it creates may outlive it.
class Backend {
public:
    virtual ~Backend() = default;

    /// Cuda or Cpu, never Auto.
    virtual BackendChoice kind() const = 0;

    /// The model of the GPU or CPU.
    virtual std::string deviceName() const = 0;

    /// Stage 1, without holding the matrix. Entries that overflow leave infinite norms, for the caller to refuse.
    virtual NormMap normMap(const MatrixSource& source, TileSize tile, Precision precision,
                            const Progress& progress) const = 0;

    virtual std::unique_ptr<WorkloadCounter> workloadCounter(const NormMaps& maps) const = 0;

    /// Stage 3: rounds A and B and holds them as dense arrays. Throws MemoryError, before allocating, if they and
    /// the result do not fit.
    virtual std::unique_ptr<Multiplier> load(const Problem& problem, const NormMaps& maps,
                                             const Progress& progress) const = 0;
};

using BackendPtr = std::shared_ptr<const Backend>;

/// Auto takes the GPU where one works. An explicit Cuda that cannot run throws DeviceError with the reason.
/// Starting a GPU can take a second.
BackendPtr makeBackend(BackendChoice choice);

} // namespace spamm
