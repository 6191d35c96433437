#pragma once

#include "compute/lab/prepared.h"
#include "compute/lab/table.h"

#include <any>

namespace spamm {

struct Field {
    std::string key;   ///< In JSON.
    std::string label; ///< For people, who are not shown a field without one.
    Value value;
    Unit unit = Unit::Plain;
};

using Fields = std::vector<Field>;

/// Hears a study's findings as they arrive, on the thread that runs it. The study's source file names their type.
using Listener = std::function<void(const std::any& finding)>;

/// What a request has found.
struct Record {
    Request request;
    Listener listener;
    std::string device;
    std::vector<Precision> arithmetics; ///< That the device has for a mixed product.
    Fields fields;
    std::vector<Table> tables;
    std::vector<Table> objects; ///< Tables of one row, for JSON alone.
    std::optional<Table> csv;   ///< The study's findings as the one table that is exported.
    std::vector<std::string> notes;
    std::vector<std::string> warnings;

    NormMaps norms;
    Shape shape;
    std::vector<NormMaps> stepFactors; ///< Of an iteration whose steps were traced.
    Evaluation cut;                    ///< Of a study that needs a cut, with the maps that were wanted.
    std::shared_ptr<const Reordering> reordering;
    SourcePtr result;             ///< C̃ in the given order, if it was wanted.
    std::optional<Tensor> tensor; ///< The same for a layer.

    /// The study's own type, which its source file names, for callers that draw or compute with it.
    std::any findings;

    /// Of a request that lists several tile sizes or precisions. This record then has only them, and their `csv`.
    std::vector<Record> runs;

    void add(const Fields& more) { fields.insert(fields.end(), more.begin(), more.end()); }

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
