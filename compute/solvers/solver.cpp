#include "compute/solvers/solver.h"

#include "compute/matrix/real_form.h"

#include <mutex>

namespace spamm::engine {

namespace {

std::vector<double> fingerprintOf(const System& system, const Progress& progress)
{
    const Probes probes(*system.first.resident()->device(), system.first.rows(), progress);
    std::vector<double> fingerprint;
    for (const Matrix* matrix : {&system.first, system.overlap ? &*system.overlap : nullptr}) {
        if (matrix) {
            const double norm = matrix->resident()->figures().norm;
            const double sum = probes.gaussian().dot(matrix->resident()->tiles() * probes.gaussian());
            fingerprint.insert(fingerprint.end(), {norm, norm + sum});
        }
    }
    return fingerprint;
}

/// Gives the solution the D of its answer.
void keepProjector(const Matrix& density, Solution& solution)
{
    const Matrix form = density.workingForm();
    solution.projector = {form.entries(), &form.resident()->tiles()};
    // One that its caller keeps may have been rounded since its check.
    solution.error += form.isKept() ? unitRoundoff(form.type()) : 0.0;
}

} // namespace

struct Solver::State {
    std::mutex mutex;
    Settings settings;
    Method method = Method::Auto;
    std::optional<Matrix> overlap;
    std::optional<Matrix> complexOverlap; ///< A real overlap, once it has met a complex F.
    std::optional<OrderPtr> order;        ///< Once it is settled.
    Index rows = 0;                       ///< For which it is.
    Index tilesWhenOrdered = 0;           ///< Of the overlap.
    Experience experience;

    /// The last density matrix, for whose W a caller may still ask.
    struct LastCall {
        std::tuple<std::vector<double>, MatrixLayout, Filling> question; ///< It starts with the fingerprint.
        Solution solution;
    };
    std::optional<LastCall> last;
};

Solver::Solver(std::optional<Matrix> overlap, const Settings& settings, Method method)
    : m_state(std::make_shared<State>())
{
    const bool namesSteps = aimOf(settings).kind == Aim::Kind::Threshold || settings.tile || settings.precision;
    if (namesSteps && method == Method::Dense) {
        throw InputError("the dense method takes an error, and no threshold, tile or precision");
    }
    if (method == Method::Dense && !settings.device->hasEigensolver()) {
        throw InputError("the dense method does not run on several ranks");
    }
    m_state->settings = settings;
    m_state->method = namesSteps ? Method::Spamm : method;
    m_state->overlap = std::move(overlap);
    if (method == Method::Dense) {
        m_state->settings.reorder = false;
    }
}

void Solver::loadOverlap(const Progress& progress) const
{
    const std::scoped_lock lock(m_state->mutex);
    if (std::optional<Matrix>& overlap = m_state->overlap) {
        const OneThreadIfSmall threads(overlap->rows() * overlap->cols());
        const System onDevice = placed({*overlap}, progress);
        overlap = onDevice.isRealForm ? onDevice.first.ofRealForm() : onDevice.first;
    }
}

Solver Solver::movedTo(const Matrix& overlap, const Progress& progress) const
{
    const std::scoped_lock lock(m_state->mutex);
    Solver moved = *this;
    moved.m_state = std::make_shared<State>();
    State& next = *moved.m_state;
    next.settings = m_state->settings;
    next.method = m_state->method;
    next.overlap = overlap;
    // Atoms wander, and a new order costs a new factor. So it is looked for only once the tiles have spread.
    constexpr double mostSpread = 1.3;
    if (m_state->overlap && m_state->overlap->workingForm().resident() != nullptr &&
        overlap.workingForm().rows() == m_state->rows) {
        std::tie(next.order, next.rows, next.experience) = std::tie(m_state->order, m_state->rows, m_state->experience);
        next.tilesWhenOrdered = m_state->tilesWhenOrdered;
        next.experience.hasMoved = true;
        moved.loadOverlap(progress);
        if (static_cast<double>(next.overlap->workingForm().resident()->figures().storedTiles) <=
            mostSpread * static_cast<double>(next.tilesWhenOrdered)) {
            return moved;
        }
        next.overlap = overlap;
        next.order.reset();
        next.experience.basis.reset();
    }
    moved.loadOverlap(progress);
    return moved;
}

System Solver::placed(const System& given, const Progress& progress) const
{
    State& state = *m_state;
    const System system = checkedAndReal(given, progress);
    if (system.first.rows() != state.rows) {
        state.order.reset();
        state.experience = {};
        state.last.reset();
    }
    Settings settings = state.settings;
    System ordered = system;
    if (system.overlap && system.overlap->resident() && state.rows > 0) {
        settings.tile = system.overlap->resident()->tiles().layout().tile;
    }
    if (state.order) {
        settings.reorder = *state.order ? std::nullopt : std::optional(false);
        ordered.first = system.first.inOrder(*state.order, progress);
    }
    System onDevice = loaded(ordered, settings, progress);
    // An overlap that is not scattered may be the identity, so F has its say too.
    if (!state.order) {
        state.tilesWhenOrdered =
            (onDevice.overlap ? *onDevice.overlap : onDevice.first).resident()->figures().storedTiles;
        if (onDevice.first.order()) {
            state.experience.basis.reset();
        }
        if (system.filling || onDevice.first.order()) {
            state.order = onDevice.first.order();
        }
    }
    state.rows = system.first.rows();
    return onDevice;
}

Answer Solver::density(const Matrix& fock, const Filling& filling, bool wantsEnergyDensity, Copies copies,
                       const Progress& progress) const
{
    State& state = *m_state;
    const std::scoped_lock lock(state.mutex);
    const OneThreadIfSmall threads(fock.rows() * fock.cols());
    const Aim aim = aimOf(state.settings);
    if (!wantsEnergyDensity) {
        state.last.reset(); // Its memory may serve this call.
    }
    const bool widensOverlap = fock.isComplex() && state.overlap && !state.overlap->isComplex();
    std::optional<Matrix>& overlap = widensOverlap ? state.complexOverlap : state.overlap;
    const System given{fock, overlap ? overlap : state.overlap, filling, wantsEnergyDensity};
    const System onDevice = placed(given, progress);
    overlap = onDevice.overlap && onDevice.isRealForm ? onDevice.overlap->ofRealForm() : onDevice.overlap;

    const std::vector<double> fingerprint = fingerprintOf(onDevice, progress);
    Orbitals orbitals = orbitalsOf(onDevice);
    const std::tuple question(fingerprint, orbitals.fock.matrix->layout(), orbitals.filling);
    if (state.last && state.last->question == question) {
        orbitals.earlier = &state.last->solution;
    }
    const auto solve = [&] {
        auto [outcome, method, reason] =
            densityBy(state.method, *state.settings.device, orbitals, aim, state.experience, progress);
        Solution solution{outcome.eigenvectors, nullptr, outcome.errorEstimate,
                          outcome.orbitals.value_or(OrbitalFigures())};
        Answer answer = answerOf(std::move(outcome), given, onDevice, aim, copies, progress);
        answer.fingerprint = fingerprint;
        answer.report.add(methodFields(method, reason));
        if (!wantsEnergyDensity) {
            if (method == Method::Spamm && filling.temperature == 0.0 && solution.figures.trace > 0.0) {
                keepProjector(answer.matrix, solution);
            }
            state.last = {question, std::move(solution)};
        }
        return answer;
    };
    return onDevice.isRealForm ? explainingRealForm(solve) : solve();
}

const Device& Solver::device() const
{
    return *m_state->settings.device;
}

std::optional<Matrix> Solver::overlap() const
{
    const std::scoped_lock lock(m_state->mutex);
    return m_state->overlap;
}

} // namespace spamm::engine
