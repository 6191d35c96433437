#pragma once

#include "app/cli/console.h"
#include "app/cli/options.h"
#include "app/cli/report.h"
#include "compute/cuda/cuda_device.h"
#include "compute/studies/device_split.h"
#include "compute/algorithms/reordering.h"

#include <optional>
#include <vector>

/// The studies that are options of the other commands.
namespace spamm::cli {

/// --reorder and --permutation.
class ReorderOptions {
public:
    void addTo(Syntax& syntax);

    const OptionalPath& output() const { return m_permutation; }

    /// Returns the analysis to go on with, which is the given one without --reorder. Writes the permutation.
    std::shared_ptr<const Analysis> apply(const DevicePtr& backend, const std::shared_ptr<const Analysis>& given,
                                          const std::optional<Cut>& cut, Console& console);

    /// What apply() found: whether the order changed, and the cut in the given order.
    const Fields& fields() const { return m_fields; }

    SourcePtr inGivenOrder(const SourcePtr& product) const;

private:
    bool m_wanted = false;
    OptionalPath m_permutation;
    std::optional<Reordering> m_reordering;
    Fields m_fields;
};

/// --devices and --split.
class DeviceOptions {
public:
    void addTo(Syntax& syntax);

    /// Null if no devices were named. They are GPUs, unless the choice is the CPU, which is device 0.
    DevicePtr startBackend(BackendChoice choice, CudaKernels kernels) const;

private:
    std::vector<Index> m_devices;
    std::optional<SplitKind> m_split;
};

} // namespace spamm::cli
