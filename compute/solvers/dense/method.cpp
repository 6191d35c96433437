#include "compute/solvers/dense/method.h"

#include "compute/solvers/dense/diagonalisation.h"
#include "compute/solvers/dense/forecast.h"

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <numeric>

namespace spamm {
namespace {

/// Ends an iteration whose products have grown too costly.
struct EigensolverIsFaster : std::exception {};

/// How far D reaches is known only once the iteration runs. So that is watched, and given up if it falls behind.
class Race {
public:
    Race(const Device& device, const Orbitals& orbitals, const Aim& aim)
        : m_device(device),
          m_rates(ratesFor(device, 0.0)),
          m_hasOverlap(orbitals.overlap.has_value()),
          m_fock(*orbitals.fock.matrix),
          m_error(aim.value),
          m_steps(orbitals.filling.temperature > 0.0 ? 50 : 25)
    {
    }

    /// Even if no product had more work than the square of F's large tiles.
    bool isLostAtTheStart()
    {
        const auto tileRows = static_cast<double>(tilesAlong(m_fock.layout().rows, m_fock.layout().tile));
        const auto workWith = [&](double tiles) { return workOf(tiles * tiles / tileRows / 2, tiles); };
        if (secondsOf(m_steps, workWith(tileRows * tileRows)) < ofEigensolver()) {
            return false;
        }
        const SparseGrid<double> norms = m_fock.fetchNorms();
        const double large = norms.count() > 0 ? std::sqrt(m_error) * std::ranges::max(norms.values()) : 0.0;
        return losesWith(m_steps, workWith(static_cast<double>(std::ranges::count_if(
                                      norms.values(), [=](double norm) { return norm > large; }))));
    }

    void hear(const Step& step)
    {
        m_recent = {m_recent[1], m_recent[2],
                    workOf(static_cast<double>(step.validProducts), static_cast<double>(step.storedTiles))};
        const bool isNearTheEnd = step.kind == StepKind::ProjectorTimesZ || step.kind == StepKind::Density ||
                                  step.kind == StepKind::Series || step.kind >= StepKind::FockTimesDensity;
        m_purified +=
            step.kind == StepKind::Square || step.kind == StepKind::Reflected || step.kind == StepKind::Chebyshev ? 1
                                                                                                                  : 0;
        m_purified = step.attempt > std::exchange(m_attempt, step.attempt) ? 0 : m_purified;
        const double each = std::reduce(m_recent.begin(), m_recent.end()) / static_cast<double>(m_recent.size());
        if (!isNearTheEnd && losesWith(std::max(m_steps - m_purified, 5.0), each)) {
            throw EigensolverIsFaster();
        }
    }

    void foresee(double tileProducts)
    {
        if (losesWith(1.0, tileProducts)) {
            throw EigensolverIsFaster();
        }
    }

    bool isHopeless(double tileProducts) const
    {
        return tileProducts * m_rates.ofTileProduct > std::max(2.0, 100 * ofEigensolver());
    }

private:
    /// In tile products, with its share of the sums and of the passes of the check.
    static double workOf(double products, double tiles)
    {
        constexpr double passesForEachStep = 15.0;
        return products + passesForEachStep * tiles;
    }

    double secondsOf(double steps, double work) const
    {
        return steps * (2 * m_rates.ofStep + work * m_rates.ofTileProduct);
    }

    double ofEigensolver() const { return m_rates.secondsOfEigensolver(m_fock.layout().rows, m_hasOverlap); }

    /// For so many steps, each with this work.
    bool losesWith(double steps, double work)
    {
        if (!m_rates.isMeasured) {
            m_rates = ratesFor(m_device, std::min(secondsOf(steps, work), ofEigensolver()));
        }
        return secondsOf(steps, work) > ofEigensolver();
    }

    const Device& m_device;
    KnownRates m_rates;
    bool m_hasOverlap;
    const DeviceMatrix& m_fock;
    double m_error;
    double m_steps;
    std::array<double, 3> m_recent{}; ///< The work of the last steps.
    double m_purified = 0.0;
    Index m_attempt = 0;
};

ChosenDensity fasterDensity(const Device& device, const Orbitals& orbitals, const Aim& aim, Experience& experience,
                            const Progress& progress)
{
    Race race(device, orbitals, aim);
    std::string reason = "the eigensolver is expected to be faster at this size";
    const bool hasEigenvectors = orbitals.earlier != nullptr && orbitals.earlier->eigenvectors != nullptr;
    if (!hasEigenvectors && !experience.prefersDense && !race.isLostAtTheStart()) {
        try {
            const StepWatcher racing{.hear = [&](const Step& step) { race.hear(step); },
                                     .foresee = [&](double work) { race.foresee(work); }};
            return {densityMatrix(device, orbitals, aim, racing, progress, &experience), Method::Spamm,
                    "the products are expected to be faster than the eigensolver"};
        } catch (const EigensolverIsFaster&) {
            experience.prefersDense = true;
        }
    }
    if (experience.prefersDense) {
        reason = "the products have turned out to be too costly for this size";
    }
    StepWatcher watcher;
    try {
        return {densityByDiagonalisation(device, orbitals, aim, progress), Method::Dense, reason};
    } catch (const BeyondEigensolver& refusal) {
        // A refusal must not take minutes where the eigensolver's has taken none.
        watcher.foresee = [&race, refusal](double work) {
            if (race.isHopeless(work)) {
                throw BeyondEigensolver(refusal);
            }
        };
        reason = "the eigensolver cannot promise this error";
    } catch (const MemoryError&) {
        reason = "the eigensolver does not fit";
    } catch (const DeviceError& error) {
        reason = error.what();
    }
    return {densityMatrix(device, orbitals, aim, watcher, progress, &experience), Method::Spamm, reason};
}

} // namespace

std::string_view nameOf(Method method)
{
    constexpr std::array<std::string_view, 3> names{"auto", "spamm", "dense"};
    return names.at(static_cast<std::size_t>(method));
}

Method parseMethod(std::string_view name)
{
    for (const Method method : {Method::Auto, Method::Spamm, Method::Dense}) {
        if (nameOf(method) == name) {
            return method;
        }
    }
    throw InputError(fmt::format("unknown method '{}': choose auto, spamm or dense", name));
}

Fields methodFields(Method method, const std::string& reason)
{
    return {{"method", "method", std::string(nameOf(method))}, {"method_reason", "chosen because", reason}};
}

ChosenDensity densityBy(Method method, const Device& device, const Orbitals& orbitals, const Aim& aim,
                        Experience& experience, const Progress& progress)
{
    const auto start = std::chrono::steady_clock::now();
    if (!device.hasEigensolver()) {
        return {densityMatrix(device, orbitals, aim, {}, progress, &experience), Method::Spamm,
                "the eigensolver does not run on several ranks"};
    }
    ChosenDensity chosen{{}, method, "the settings ask for it"};
    switch (method) {
    case Method::Auto: chosen = fasterDensity(device, orbitals, aim, experience, progress); break;
    case Method::Spamm: chosen.outcome = densityMatrix(device, orbitals, aim, {}, progress, &experience); break;
    case Method::Dense: chosen.outcome = densityByDiagonalisation(device, orbitals, aim, progress); break;
    }
    chosen.outcome.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    addForecast(chosen.outcome, device, orbitals);
    return chosen;
}

} // namespace spamm
