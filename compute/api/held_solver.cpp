#include "compute/api/held_solver.h"

#include "compute/solvers/spread_solver.h"

namespace spamm::api {
namespace {

const engine::Matrix& required(const HeldSolver::MaybeMatrix& matrix, const std::string& name)
{
    if (!matrix) {
        throw InputError(name + " is NULL");
    }
    return *matrix;
}

class LoneSolver final : public HeldSolver {
public:
    LoneSolver(engine::Solver solver, MaybeMatrix pattern) : m_solver(std::move(solver)), m_pattern(std::move(pattern))
    {
    }

    HeldSolverPtr movedTo(const Given<std::pair<MaybeMatrix, MaybeMatrix>>& overlapAndPattern,
                          const Progress& progress) const override
    {
        const auto [overlap, pattern] = overlapAndPattern();
        return std::make_shared<const LoneSolver>(m_solver.movedTo(required(overlap, "overlap"), progress),
                                                  pattern ? pattern : m_pattern);
    }

    DensityWithMore density(const Given<std::pair<MaybeMatrix, Filling>>& fockAndFilling,
                            const Progress& /*progress*/) const override
    {
        const auto [fock, filling] = fockAndFilling();
        return api::density([own = m_solver] { return own; }, required(fock, "fock"), filling, m_pattern);
    }

private:
    engine::Solver m_solver;
    MaybeMatrix m_pattern;
};

class SolverOnRanks final : public HeldSolver {
public:
    explicit SolverOnRanks(engine::SpreadSolver solver) : m_solver(std::move(solver)) {}

    HeldSolverPtr movedTo(const Given<std::pair<MaybeMatrix, MaybeMatrix>>& overlapAndPattern,
                          const Progress& progress) const override
    {
        return m_solver.ranks().call([&] {
            const auto [overlap, pattern] = overlapAndPattern();
            return std::make_shared<const SolverOnRanks>(m_solver.movedTo(overlap, pattern, progress));
        });
    }

    DensityWithMore density(const Given<std::pair<MaybeMatrix, Filling>>& fockAndFilling,
                            const Progress& progress) const override
    {
        return m_solver.ranks().call([&]() -> DensityWithMore {
            const auto question = fockAndFilling();
            const auto [answer, populations] = m_solver.density(question.first, question.second, false, progress);
            const auto energyDensity = [solver = m_solver, question, fingerprint = answer.fingerprint] {
                return solver.ranks().call([&] {
                    const engine::Answer again = solver.density(question.first, question.second, true, {}).answer;
                    const auto agree = [](double one, double other) {
                        return std::abs(one - other) <= 1e-11 * std::abs(one);
                    };
                    if (!std::ranges::equal(again.fingerprint, fingerprint, agree)) {
                        throw InputError("F has been changed since this density matrix was found");
                    }
                    return again.energyDensity.value_or(again.matrix);
                });
            };
            return {answer, energyDensity, [own = populations] { return own; }};
        });
    }

private:
    engine::SpreadSolver m_solver;
};

} // namespace

HeldSolverPtr loneSolver(const SolverParts& parts)
{
    const engine::Solver solver = solverFrom(parts.options, parts.overlap, parts.overlap ? &*parts.overlap : nullptr);
    solver.loadOverlap({});
    return std::make_shared<const LoneSolver>(solver, parts.pattern);
}

HeldSolverPtr solverOnRanks(std::unique_ptr<mpi::Transport> transport, const HeldSolver::Given<SolverParts>& parts,
                            const Progress& progress)
{
    const auto ranks = std::make_shared<mpi::Ranks>(std::move(transport));
    return ranks->call([&] {
        const auto [options, overlap, pattern, rows, base] = parts();
        const engine::Settings settings = iterationSettingsFrom(options, nullptr, ranks);
        return std::make_shared<const SolverOnRanks>(engine::SpreadSolver(
            {ranks, rows, base}, overlap, pattern, settings, parseMethod(options.method), progress));
    });
}

} // namespace spamm::api
