#pragma once

#include "compute/io/report/report.h"
#include "compute/lab/studies/space/space.h"

#include <any>

namespace spamm {

/// Hears a study's findings as they arrive, on the thread that runs it. The study's source file names their type.
using Listener = std::function<void(const std::any& finding)>;

/// A rank's rows of a norm map.
struct MapShare {
    SourcePtr norms;
    Index flushedEntries = 0; ///< Of the whole matrix.
};

/// What a request has found.
struct Record : Report {
    Request request;
    Listener listener;
    std::string device;
    std::vector<Precision> arithmetics; ///< That the device has for a mixed product.
    std::optional<Table> csv;           ///< The study's findings as the one table that is exported.

    NormMaps norms;
    std::vector<MapShare> mapShares; ///< On ranks, in their place: that of A, and that of B unless it is A.
    Shape shape;
    std::vector<NormMaps> stepFactors; ///< Of an iteration whose steps were traced.
    Evaluation cut;                    ///< Of a study that needs a cut, with the maps that were wanted.
    std::shared_ptr<const Reordering> reordering;
    SpacePtr space;               ///< For a saved record, where the rows have places.
    SourcePtr result;             ///< C̃ in the given order, if it was wanted.
    std::optional<Tensor> tensor; ///< The same for a layer.
    SourcePtr energyDensity;      ///< Likewise.

    /// The study's own type, which its source file names, for callers that draw or compute with it.
    std::any findings;

    /// Of a request that lists several tile sizes or precisions. This record then has only them, and their `csv`.
    std::vector<Record> runs;

    /// Throws std::bad_any_cast for the type of another study.
    template <typename Findings>
    Findings& found()
    {
        return std::any_cast<Findings&>(findings);
    }

    /// The fields and the tables, for people.
    std::string text() const;

    /// The same as one object, in which a table is a list of objects.
    std::string json() const;
};

/// For an eigensolver whose name has the mark of a handicap.
std::string handicapWarning(std::string_view library);

/// A row for each new index, with the old one. Both count from 0.
Table permutationTable(const Permutation& permutation);

} // namespace spamm
