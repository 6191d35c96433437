#pragma once

#include "app/cli/console.h"
#include "app/cli/options.h"
#include "app/cli/report.h"
#include "app/cli/study_options.h"
#include "compute/analysis/analysis.h"
#include "compute/cuda/cuda_device.h"

#include <memory>
#include <string>
#include <vector>

namespace spamm::cli {

/// Opens a generator or a file, and passes on the reader's notes.
SourcePtr openNoted(const std::string& source, const ReadOptions& options, Console& console,
                    const ShapeCheck& check = anyShape);

/// Calls requireSafeOutputs() for the outputs that were asked for and the sources that are files.
void protectInputs(const std::vector<OptionalPath>& outputs, const std::vector<std::string>& sources);

/// Which matrices are multiplied: the arguments A [B], and how to read them.
class OperandOptions {
public:
    void addArgumentsTo(Syntax& syntax);
    void addReadOptionsTo(Syntax& syntax) { addReadOptions(syntax, m_read); }

    const std::vector<std::string>& sources() const { return m_sources; }

    /// Refuses early what is too large for the tile, but leaves the problem's tile size and precision at their
    /// defaults.
    Problem open(TileSize tile, Console& console) const;

private:
    std::vector<std::string> m_sources;
    ReadOptions m_read;
};

/// How and where they are multiplied.
class EngineOptions {
public:
    void addTo(Syntax& syntax);

    /// Before reading large files, since an explicit `cuda` may fail.
    DevicePtr startBackend(Console& console) const;

    TileSize tile() const { return m_compute.tile; }

    /// Stage 1, in the chosen tile size and precision. Warns of entries that the precision flushes to zero.
    std::shared_ptr<const Analysis> analyse(DevicePtr backend, Problem problem, Console& console) const;

private:
    ComputeOptions m_compute;
    CudaOptions m_cuda;
    DeviceOptions m_devices;
};

/// All that the commands on A and B have in common.
class ProductOptions {
public:
    /// The syntax of a command: A and B, its own options, then the common ones.
    Syntax around(Syntax own);

    /// Checks the outputs, starts the back end, reads the matrices and computes their norm maps. With --reorder they
    /// are those of the order that is best at the cut.
    std::shared_ptr<const Analysis> analyse(std::vector<OptionalPath> outputs, Console& console,
                                            const std::optional<Cut>& cut = {});

    const ReorderOptions& reordering() const { return m_reorder; }

private:
    OperandOptions m_operands;
    EngineOptions m_engine;
    ReorderOptions m_reorder;
};

/// What was multiplied, how and where.
Fields problemFields(const Analysis& analysis);

} // namespace spamm::cli
