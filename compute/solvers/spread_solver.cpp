#include "compute/solvers/spread_solver.h"

#include "compute/solvers/populations.h"

namespace spamm::engine {
namespace {

template <typename T>
void requireSame(mpi::Ranks& ranks, const T& own, const std::string& what)
{
    if (std::ranges::count(ranks.gathered(own), own) != ranks.size()) {
        throw InputError("all ranks must give the same " + what);
    }
}

} // namespace

SpreadSolver::SpreadSolver(OwnRows rows, const std::optional<Matrix>& overlap, const std::optional<Matrix>& pattern,
                           const Settings& settings, Method method, const Progress& progress)
    : m_rows(std::make_shared<const OwnRows>(std::move(rows))),
      m_overlap(m_rows->spread(overlap, "S", progress)),
      m_pattern(m_rows->spread(pattern, "the pattern", progress)),
      m_solver(m_overlap, settings, method)
{
    requireSame(ranks(), aimOf(settings), "error or threshold, and precision");
    requireSame(ranks(), settings.tile, "tile");
    requireSame(ranks(), settings.reorder, "choice of order");
    m_solver.loadOverlap(progress);
}

SpreadSolver SpreadSolver::movedTo(const std::optional<Matrix>& overlap, const std::optional<Matrix>& pattern,
                                   const Progress& progress) const
{
    SpreadSolver moved = *this;
    moved.m_overlap = m_rows->spread(overlap, "S", progress);
    if (!moved.m_overlap) {
        throw InputError("no rank has given the new overlap");
    }
    if (const std::optional<Matrix> places = m_rows->spread(pattern, "the pattern", progress)) {
        moved.m_pattern = places;
    }
    moved.m_solver = m_solver.movedTo(*moved.m_overlap, progress);
    return moved;
}

SpreadSolver::Found SpreadSolver::density(const std::optional<Matrix>& fock, const Filling& filling,
                                          bool wantsEnergyDensity, const Progress& progress) const
{
    const auto start = std::chrono::steady_clock::now();
    validate(filling, "F", std::numeric_limits<Index>::max());
    requireSame(ranks(), filling, "occupation and temperature");
    const std::optional<Matrix> share = m_rows->spread(fock, "F", progress);
    if (!share) {
        throw InputError("no rank has given F");
    }
    const bool isWhole = ranks().any(m_pattern || (fock && m_rows->count() > 0 && !fock->entries()->isSparse()));
    Found found{
        m_solver.density(*share, filling, wantsEnergyDensity, isWhole ? Copies::Whole : Copies::Sparse, progress), {}};
    Answer& answer = found.answer;
    const Index rows = answer.matrix.workingForm().rows();
    const std::vector<double> ofShare =
        populationsOf(answer.matrix, m_overlap ? *m_overlap : m_rows->identity(progress), std::nullopt, 0.0, progress);
    std::ranges::transform(m_rows->indices(), std::back_inserter(found.populations),
                           [&](Index row) { return ofShare[row]; });
    answer.matrix = m_rows->collected(answer.matrix, m_pattern, progress);
    if (answer.energyDensity) {
        answer.energyDensity = m_rows->collected(*answer.energyDensity, m_pattern, progress);
    }
    reportRanks(device(), rows, answer.report);
    answer.report.add({totalSecondsSince(start)});
    return found;
}

} // namespace spamm::engine
