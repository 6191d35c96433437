#pragma once

#include "compute/lab/record.h"
#include "compute/lab/studies/iterations/threshold_sweep.h"
#include "compute/sources/generators/box_spec.h"
#include "ui/model/results.h"
#include "ui/model/view_settings.h"

// The job of an iteration: its settings, its results, and the steps that workers take for it.

namespace spamm::ui {

/// The problem's A is F, and its B the overlap, if any. For the inverse root, A is the overlap.
struct IterationSettings {
    enum class Job { Density, InverseRoot };

    Job job = Job::Density;
    std::optional<double> occupied = std::nullopt;  ///< None until the user has said.
    std::optional<double> potential = std::nullopt; ///< The chemical one, given in place of that.
    double temperature = 0.0;
    Aim aim = {Aim::Kind::Error, 1e-5};
    std::vector<double> thresholds = {}; ///< To compare, once the user has asked.

    bool isComplete() const { return job == Job::InverseRoot || occupied || potential; }
    Filling filling() const { return {occupied.value_or(0.0), temperature, potential}; }

    /// With the box's own electrons, and the temperature that its material needs.
    void fill(const BoxSpec& box);

    /// From the parameters that a request for a density matrix has. The rest stays.
    void takeFilling(const Request& request);

    bool operator==(const IterationSettings&) const = default;
};

Request iterationRequest(const ProblemSettings& problem, const IterationSettings& settings);
Request thresholdsRequest(const ProblemSettings& problem, const IterationSettings& settings);

/// Some decades around the threshold that the aim calls for.
std::vector<double> thresholdsAround(const Aim& aim);

struct Finished {
    std::shared_ptr<const IterationOutcome> outcome;
    TablePtr steps;
    SourcePtr matrix; ///< On the device, in the order that is multiplied. Null for a recorded one.
};

struct StepMaps {
    Index number = 0; ///< From 1.
    TileMap left;
    TileMap right;
    TileMap workload; ///< Of the tiles that were computed, which for a symmetric product are one triangle.
};

StepMaps mapsOf(const Step& step, Index number, const Device& device, const Progress& progress);

struct IterationResults {
    ProblemSettings problem;
    IterationSettings settings;
    std::shared_ptr<Prepared> prepared;
    std::vector<Step> steps = {}; ///< As far as they have arrived.
    std::shared_ptr<const Finished> finished = nullptr;
    QString failure = {}; ///< Why it has ended without a result.
    std::optional<StepMaps> maps = std::nullopt;
    std::optional<ThresholdSweep> sweep = std::nullopt;
    QStringList records = {}; ///< As those of Results.
    bool isScattered = false;
    bool hasTriedEigensolver = false;
    std::optional<double> eigensolverSeconds = std::nullopt; ///< Where that was quick to time.
    TileMap normsOfFirst = {};                               ///< Of F, or for the root of S.
    TileMap normsOfSecond = {};

    const Problem& matrices() const { return prepared->analysis()->problem(); }

    /// The newest with a product to show: the last terms of a series can be too small to have one.
    Index followedStep() const
    {
        Index number = std::ssize(steps);
        while (number > 1 && steps[number - 1].validProducts == 0) {
            --number;
        }
        return number;
    }

    /// The chosen one, or else the followed one. 0 before the first.
    Index shownStep(const ViewSettings& view) const
    {
        return std::min(view.step.value_or(followedStep()), std::ssize(steps));
    }
};

} // namespace spamm::ui
