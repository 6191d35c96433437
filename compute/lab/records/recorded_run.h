#pragma once

#include "compute/lab/json/request_json.h"
#include "compute/lab/record.h"
#include "compute/matrix/ranks/rank_share.h"

namespace spamm {

/// One run of a saved record.
struct RecordedRun {
    Request request;
    std::string device;
    std::vector<Precision> arithmetics;
    std::vector<std::string> notes;
    std::vector<std::string> warnings;
    std::shared_ptr<const Table> csv;
    Shape shape;
    NormMaps maps = {}; ///< Null for a conversion.

    std::optional<double> threshold = {}; ///< Of a product's cut.
    std::optional<double> roundingFloor = {};
    std::any findings = {}; ///< As those of a Record, without matrices and maps of errors. Empty where it has none.
    SpacePtr space = nullptr;
    std::vector<RankShare> ranks = {}; ///< Of a run of spamm-mpi.
    Permutation order = {};            ///< Empty where it is the given one, or there is no space.

    /// Null for the type of another study.
    template <typename Findings>
    const Findings* found() const
    {
        return std::any_cast<Findings>(&findings);
    }

    TileSize tile() const { return request.problem.tile; }
};

/// From the JSON object that the run's study prints.
void readFindings(const JsonPlace& results, RecordedRun& run);

/// Stages 1 and 2 of the run, on the CPU. All that needs the matrices throws InputError, as does a run without maps.
std::shared_ptr<Prepared> preparedFrom(const RecordedRun& run, const Progress& progress);

} // namespace spamm
