#include "compute/solvers/stepper.h"

#include "compute/sources/sparse_source.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace spamm {
namespace {

struct KindNames {
    std::string_view name;
    FactorNames factors;
};

const KindNames& namesOf(StepKind kind)
{
    static constexpr std::array<KindNames, stepKindCount> names{{{"root_residual", {"Z", "Y"}},
                                                                 {"root", {"Y", "T"}},
                                                                 {"inverse_root", {"T", "Z"}},
                                                                 {"fock_times_z", {"F", "Z"}},
                                                                 {"orthogonal", {"Z", "FZ"}},
                                                                 {"square", {"X", "X"}},
                                                                 {"reflected_square", {"X", "X"}},
                                                                 {"projector_times_z", {"X", "Z"}},
                                                                 {"density", {"Z", "XZ"}},
                                                                 {"overlap_times_z", {"S", "Z"}},
                                                                 {"factor_residual", {"Zᵀ", "SZ"}},
                                                                 {"factor", {"Z", "R"}},
                                                                 {"scout", {"X", "X"}},
                                                                 {"chebyshev", {"T", "T"}},
                                                                 {"series", {"T", "B"}},
                                                                 {"fock_times_density", {"F", "D"}},
                                                                 {"energy_density", {"D", "FD"}},
                                                                 {"defect", {"X", "X"}},
                                                                 {"purity", {"U", "N"}},
                                                                 {"commutator", {"H", "X"}},
                                                                 {"rotation", {"U", "K"}},
                                                                 {"distance", {"H", "U"}},
                                                                 {"response", {"A", "Δ"}}}};
    return names.at(static_cast<std::size_t>(kind));
}

double secondsIn(std::chrono::steady_clock::duration duration)
{
    return std::chrono::duration<double>(duration).count();
}

ErrorBudget budgetFor(Aim aim, const Device& device, const MatrixLayout& layout)
{
    // Mixed products that reach down to fp16 are quicker than those in fp32, and their matrices are smaller. But they
    // take more launches, which is all that counts in a small system.
    constexpr Index mostRowsOfSmall = 1024;
    const Precision coarsest = device.mixedArithmetics(layout.tile).back();
    const bool isWorthMixing =
        coarsest == Precision::Fp32 || (coarsest == Precision::Fp16 && layout.rows > mostRowsOfSmall);
    if (!aim.precision && isWorthMixing && coarsest == Precision::Fp16) {
        aim.precision = Precision::Mixed;
    } else if (aim.precision == Precision::Mixed && coarsest == Precision::Fp64) {
        aim.precision = Precision::Fp64;
    }
    return {aim, layout.tile, isWorthMixing ? Precision::Mixed : Precision::Fp64};
}

} // namespace

std::string_view nameOf(StepKind kind)
{
    return namesOf(kind).name;
}

FactorNames factorsOf(StepKind kind)
{
    return namesOf(kind).factors;
}

Stepper::Stepper(const Device& device, const MatrixLayout& layout, const Aim& aim, const StepWatcher& watcher,
                 const Progress& progress)
    : m_device(device),
      m_size(layout.rows),
      m_tile(layout.tile),
      m_aim(aim),
      m_watcher(watcher),
      m_progress(progress),
      m_budget(budgetFor(aim, device, layout)),
      m_probes(device, layout.rows, progress)
{
    device.memory().restartPeak();
}

void Stepper::aimAt(double error)
{
    m_budget = budgetFor({m_aim.kind, error, m_aim.precision}, m_device, {m_size, m_size, m_tile});
}

void Stepper::startAttempt(double growth)
{
    ++m_attempt;
    m_budget.startAttempt(growth);
}

Index Stepper::productsOfAttempt() const
{
    Index products = 0;
    for (const Step& step : m_steps) {
        products += step.attempt == m_attempt ? step.validProducts : 0;
    }
    return products;
}

void Stepper::report(std::string_view activity) const
{
    // How many steps there will be is not known, so each takes a share of what is left.
    m_progress.report(activity, 1.0 - std::pow(0.93, static_cast<double>(m_steps.size())));
}

void Stepper::foresee(double tileProducts) const
{
    if (m_watcher.foresee) {
        m_watcher.foresee(tileProducts);
    }
}

void Stepper::take(const StepPlan& plan, DeviceResult& result,
                   const std::function<std::optional<double>(const ResultFigures&)>& residualOf)
{
    Step step;
    step.kind = plan.kind;
    step.attempt = m_attempt;
    step.precision = m_budget.precision();
    step.upperTriangle = plan.isSymmetric;
    step.threshold = m_budget.threshold(plan.weight / std::abs(plan.factor) / m_crowding);
    step.drop = m_budget.threshold(plan.weight / m_crowding);

    const Clock::time_point paused = Clock::now();
    const std::optional<Vectors> exact = m_watcher.traces ? traceFactors(plan, step) : std::nullopt;
    const Clock::time_point resumed = Clock::now();
    const Combination sum{.first = {nullptr, plan.factor},
                          .second = plan.addend,
                          .identity = plan.identity,
                          .isSymmetric = plan.isSymmetric};
    m_device.multiplyAdd(*plan.left, *plan.right,
                         {.threshold = step.threshold,
                          .rows = plan.panel,
                          .upperTriangle = plan.isSymmetric,
                          .precision = step.precision,
                          .mayAddMore = m_budget.promises()},
                         thinned(sum, plan.weight), m_product, result, m_progress.silent());
    step.validProducts = result.figures.validProducts;
    const auto rows = static_cast<double>(tilesAlong(m_size, m_tile) * (plan.isSymmetric ? 1 : 2));
    // One light step says little of the next.
    constexpr double memory = 0.85;
    if (plan.isTypical()) {
        m_crowding = std::max(m_budget.crowdingOf(static_cast<double>(step.validProducts) / rows), memory * m_crowding);
    }
    step.storedTiles = result.figures.storedTiles;
    step.residual = residualOf ? residualOf(result.figures) : std::nullopt;

    const Clock::time_point end = Clock::now();
    step.seconds = secondsIn(end - resumed);
    if (exact && plan.reachesResult) {
        Vectors error = *result.matrix * m_probes.gaussian();
        error.add(-1.0, *exact);
        step.error = error.norm() / plan.ruinousError.value_or(result.figures.norm);
    }
    if (m_watcher.hear) {
        m_watcher.hear(step);
    }
    m_steps.push_back(std::move(step));
    m_start += resumed - paused + (Clock::now() - end);
}

void Stepper::combine(const Combination& combination, double weight, DeviceResult& result) const
{
    m_device.combine(thinned(combination, weight), result, m_progress.silent());
}

DeviceResult Stepper::sketchOf(const DeviceMatrix& symmetric, double factor, double drop) const
{
    DeviceResult sketch;
    m_device.combine({.first = {&symmetric, factor},
                      .drop = drop,
                      .precision = ofEntries(m_budget.precision()),
                      .mixedThreshold = isMixed() && drop > 0.0 ? std::optional(drop) : std::nullopt,
                      .isSymmetric = true},
                     sketch, m_progress.silent());
    return sketch;
}

std::optional<Spectrum> Stepper::spectrumBySketch(const DeviceMatrix& symmetric, double margin) const
{
    // Below this, the passes wait for their launches more than for the tiles.
    constexpr Index leastRows = 8192;
    if (m_size < leastRows || m_aim.precision.value_or(Precision::Mixed) != Precision::Mixed ||
        symmetric.layout().precision != Precision::Fp64 ||
        m_device.mixedArithmetics(m_tile).back() != Precision::Fp16) {
        return std::nullopt;
    }
    const double typical = std::sqrt(innerProduct(symmetric, symmetric) / static_cast<double>(m_size));
    const double drop = margin * typical / (300 * std::sqrt(static_cast<double>(tilesAlong(m_size, m_tile))));
    if (!std::isnormal(drop)) {
        return std::nullopt;
    }
    DeviceResult sketch;
    m_device.combine({.first = {&symmetric}, .drop = drop, .mixedThreshold = drop, .isSymmetric = true}, sketch,
                     progress());
    // Rounding a tile costs less than dropping one, and no eigenvalue moves by more than the norm of all that.
    const double blur = sketch.figures.dropError + drop * std::sqrt(static_cast<double>(sketch.figures.storedTiles));
    const Spectrum spectrum = Spectrum(*sketch.matrix, m_probes, margin).blurredBy(blur);
    return blur <= margin * spectrum.width() / 10 ? std::optional(spectrum) : std::nullopt;
}

DeviceResult Stepper::scaled(const DeviceMatrix& symmetric, double factor, double weight) const
{
    Combination combination = thinned({.first = {&symmetric, factor}, .isSymmetric = true}, weight);
    combination.drop = 0.0;
    if (combination.mixedThreshold) {
        *combination.mixedThreshold *= factor;
    }
    DeviceResult result;
    m_device.combine(combination, result, m_progress.silent());
    return result;
}

DeviceResult Stepper::transposed(const DeviceMatrix& matrix, double weight) const
{
    // So that no tile near a limit gets fewer bits than it has.
    Combination combination = thinned({.first = {&matrix, 1.0, Reading::Transposed}}, weight / 4);
    combination.drop = 0.0;
    DeviceResult result;
    m_device.combine(combination, result, m_progress.silent());
    return result;
}

std::unique_ptr<DeviceMatrix> Stepper::diagonal(std::span<const double> entries) const
{
    const SparseSource source("a diagonal", diagonalGrid(entries));
    return m_device.load(source, m_device.normMap(source, m_tile, Precision::Fp64, progress()), m_tile, Precision::Fp64,
                         progress());
}

double Stepper::innerProduct(const DeviceMatrix& a, const DeviceMatrix& b) const
{
    return m_device.innerProduct(a, b, m_progress.silent());
}

NamedMatrix Stepper::symmetric(const NamedMatrix& given) const
{
    const DeviceMatrix* matrix = given.matrix.get();
    if (matrix->storesOneTriangle()) {
        return given;
    }
    DeviceResult part;
    m_device.combine({.first = {matrix, 0.5}, .second = {matrix, -0.5, Reading::Transposed}, .drop = INFINITY}, part,
                     m_progress.silent());
    if (part.figures.dropError == 0.0) {
        return given;
    }
    // Noise far below the aim passes. So do files that were written with six digits, where the aim is no finer.
    const double share = part.figures.dropError / std::sqrt(innerProduct(*matrix, *matrix));
    const double aim = m_budget.promises() ? m_aim.value : std::max(10 * m_aim.value, 1e-6);
    if (share > std::max(std::clamp(aim, 1e-10, 1e-6), std::min(aim / 10, 1e-3))) {
        throw InputError(fmt::format("{} is not symmetric: its two triangles differ by {:.2g} of its norm. A file with "
                                     "one triangle must say so, as Matrix Market's \"symmetric\" does. If that is "
                                     "noise, give the mean of the matrix and its transpose",
                                     given.name, 2 * share));
    }
    if (share < 1e-15) {
        return given;
    }
    m_device.combine({.first = {matrix, 0.5}, .second = {matrix, 0.5, Reading::Transposed}, .isSymmetric = true}, part,
                     m_progress.silent());
    return {given.name, std::move(part.matrix)};
}

IterationOutcome Stepper::finish(DeviceResult result, double errorEstimate)
{
    return {std::move(result),        errorEstimate,      secondsIn(Clock::now() - m_start),
            m_device.memory().peak(), std::move(m_steps), std::nullopt};
}

Combination Stepper::thinned(Combination combination, double weight) const
{
    combination.precision = ofEntries(m_budget.precision());
    combination.drop = m_budget.threshold(weight / m_crowding);
    combination.mixedThreshold = isMixed() ? std::optional(combination.drop) : std::nullopt;
    return combination;
}

std::optional<Vectors> Stepper::traceFactors(const StepPlan& plan, Step& step) const
{
    const auto mapOf = [&](const DeviceMatrix& matrix) {
        return std::make_shared<const NormMap>(
            NormMap{plan.panel ? spamm::transposed(matrix.fetchNorms()) : matrix.fetchNorms()});
    };
    step.factors.a = mapOf(plan.panel ? *plan.right : *plan.left);
    step.factors.b = plan.right == plan.left ? step.factors.a : mapOf(plan.panel ? *plan.left : *plan.right);
    if (plan.panel) {
        return std::nullopt;
    }

    const Vectors& g = m_probes.gaussian();
    Vectors exact = g.scaled(plan.identity);
    exact.addProduct(plan.factor, *plan.left, *plan.right * g);
    if (plan.addend.matrix) {
        exact.addProduct(plan.addend.factor, *plan.addend.matrix, g);
    }
    return exact;
}

} // namespace spamm
