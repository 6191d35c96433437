#pragma once

#include "compute/core/huge_pages.h"
#include "compute/solvers/error_budget.h"
#include "compute/solvers/spectrum/spectrum.h"

#include <chrono>

namespace spamm {

/// result = factor·left·right + addend + identity·I.
struct StepPlan {
    StepKind kind = StepKind::Square;
    const DeviceMatrix* left = nullptr;
    const DeviceMatrix* right = nullptr;
    double weight = 1.0; ///< As ErrorBudget::threshold() takes it.
    bool isSymmetric = false;
    double factor = 1.0;
    Term addend = {};
    double identity = 0.0;

    /// The error in the result that would spoil the final one altogether. By default, the result's own norm.
    std::optional<double> ruinousError = std::nullopt;

    bool reachesResult = true; ///< Whether its error does, and is not corrected by a later step.

    /// Only these rows are computed. Such a step stands for the same columns of the transposed product.
    std::optional<Interval> panel = std::nullopt;

    /// Whether its number of products says something about the steps that follow.
    bool isTypical() const { return !panel && kind < StepKind::Defect; }
};

/// What all iterations run on. It takes their steps as strictly as the aim demands, and keeps the list and the clock.
class Stepper {
public:
    Stepper(const Device& device, const MatrixLayout& layout, const Aim& aim, const StepWatcher& watcher,
            const Progress& progress);

    Index size() const { return m_size; }
    const Device& device() const { return m_device; }
    const Probes& probes() const { return m_probes; }
    Progress progress() const { return m_progress.silent(); }
    ErrorBudget& budget() { return m_budget; }
    const ErrorBudget& budget() const { return m_budget; }

    /// Starts the budget afresh, for another value of the aim.
    void aimAt(double error);

    double crowding() const { return m_crowding; }
    void expectCrowding(double crowding) { m_crowding = crowding; }

    void startAttempt(double growth);

    /// The valid products of this attempt so far.
    Index productsOfAttempt() const;

    void report(std::string_view activity) const;
    void foresee(double tileProducts) const;

    /// The result may be a factor, but not the addend. `residualOf` says how far the iteration is from its end, given
    /// the result.
    void take(const StepPlan& plan, DeviceResult& result,
              const std::function<std::optional<double>(const ResultFigures&)>& residualOf = {});

    /// In the attempt's precision, without the tiles below the threshold for this weight.
    void combine(const Combination& combination, double weight, DeviceResult& result) const;

    /// A copy without the tiles that are below this, and in as few bits as that allows.
    DeviceResult sketchOf(const DeviceMatrix& symmetric, double factor, double drop) const;

    /// For a matrix as it was given. None where a sketch would be no quicker than that, or too coarse for the margin.
    std::optional<Spectrum> spectrumBySketch(const DeviceMatrix& symmetric, double margin) const;

    /// With all its tiles. `weight` is that with which it was made.
    DeviceResult scaled(const DeviceMatrix& symmetric, double factor, double weight) const;

    /// Likewise, of any matrix.
    DeviceResult transposed(const DeviceMatrix& matrix, double weight) const;

    /// In fp64.
    std::unique_ptr<DeviceMatrix> diagonal(std::span<const double> entries) const;

    double innerProduct(const DeviceMatrix& a, const DeviceMatrix& b) const;

    /// The matrix, or its symmetric part if it is unsymmetric by too little to matter. Throws InputError otherwise.
    NamedMatrix symmetric(const NamedMatrix& given) const;

    /// Gives back the memory of the products, which the next ones would otherwise reuse.
    void releaseWorkSpace() { m_product = {}; }

    IterationOutcome finish(DeviceResult result, double errorEstimate);

private:
    using Clock = std::chrono::steady_clock;

    bool isMixed() const { return m_budget.precision() == Precision::Mixed; }

    /// Sets how the result of a combination is kept.
    Combination thinned(Combination combination, double weight) const;

    /// Gives the step its maps. Returns its exact result times the probes, unless it is a panel.
    std::optional<Vectors> traceFactors(const StepPlan& plan, Step& step) const;

    Clock::time_point m_start = Clock::now(); ///< Moved on by the time that the watcher takes.
    PagesKept m_pages;
    const Device& m_device;
    Index m_size;
    TileSize m_tile;
    Aim m_aim;
    const StepWatcher& m_watcher;
    Progress m_progress;
    ErrorBudget m_budget;
    Probes m_probes;
    Index m_attempt = 0;
    double m_crowding = 1.0; ///< ErrorBudget::crowdingOf() the last steps.
    std::vector<Step> m_steps;
    DeviceResult m_product;
};

} // namespace spamm
