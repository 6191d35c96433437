#include "compute/core/norm.h"
#include "compute/solvers/spread_solver.h"
#include "tests/compute/mpi/shares.h"
#include "tests/support/eigenproblems.h"
#include "tests/support/forwarding_device.h"
#include "tests/support/thread_ranks.h"

#include <gmock/gmock.h>
#include <random>

namespace spamm::test {
namespace {

using testing::HasSubstr;

struct Chain {
    Matrix overlap;
    Matrix fock;
    Index occupied = 0;

    Chain(Index size, double gap, std::uint64_t seed) : occupied(size / 3)
    {
        std::vector<double> levels(size);
        std::vector<double> lengths(size);
        for (Index at = 0; at < size; ++at) {
            const double share = static_cast<double>(at) / static_cast<double>(size);
            levels[at] = share - 1.0 + (at < occupied ? 0.0 : gap);
            lengths[at] = 0.3 + share;
        }
        overlap = withEigenvalues(lengths, 3, seed);
        fock = fockOf(withEigenvalues(levels, 3, seed + 1), overlap);
    }
};

/// Blocks of seven rows, dealt in turn and held backwards. Rank 1 gets none.
std::vector<Index> rowsOf(const mpi::Ranks& ranks, Index size)
{
    std::vector<Index> rows;
    for (Index row = size - 1; row >= 0; --row) {
        const Index turn = row / 7 % (ranks.size() - 1);
        if (turn + (turn > 0 ? 1 : 0) == ranks.rank()) {
            rows.push_back(row);
        }
    }
    return rows;
}

Matrix picked(const Matrix& whole, std::span<const Index> rows)
{
    Matrix own(std::ssize(rows), whole.cols());
    for (Index at = 0; at < own.rows(); ++at) {
        std::ranges::copy(whole.row(rows[at]), own.row(at).begin());
    }
    return own;
}

/// One rank's view of a calculation.
class Caller {
public:
    Caller(const mpi::RanksPtr& ranks, Index size, const DevicePtr& local = makeCpuDevice())
        : m_ranks(ranks),
          m_rows(rowsOf(*ranks, size)),
          m_device(std::make_shared<const mpi::SpreadDevice>(ranks, local))
    {
    }

    std::span<const Index> rows() const { return m_rows; }

    std::optional<engine::Matrix> own(const Matrix& whole) const
    {
        return m_rows.empty() ? std::nullopt : std::optional(engine::Matrix(sparseSourceOf(picked(whole, m_rows))));
    }

    engine::SpreadSolver solver(const Matrix& overlap, double error, const Matrix* pattern = nullptr) const
    {
        return m_ranks->call([&] {
            return engine::SpreadSolver({m_ranks, m_rows, 0}, own(overlap), pattern ? own(*pattern) : std::nullopt,
                                        {m_device, Cut::error(error)}, Method::Auto, {});
        });
    }

    engine::SpreadSolver::Found density(const engine::SpreadSolver& solver, const Matrix& fock, const Filling& filling,
                                        const Progress& progress = {}) const
    {
        return m_ranks->call([&] { return solver.density(own(fock), filling, true, progress); });
    }

    /// Relative, and over all ranks.
    double errorOf(const std::optional<engine::Matrix>& found, const Matrix& exact) const
    {
        const Matrix approx = gridOf(found.value_or(engine::Matrix(sourceOf(exact))).nonzeros({}));
        const Matrix wanted = picked(exact, m_rows);
        EXPECT_EQ(approx.rows(), wanted.rows());
        double squares = 0.0;
        for (std::size_t at = 0; at < wanted.cells().size(); ++at) {
            squares += std::pow(approx.cells()[at] - wanted.cells()[at], 2);
        }
        return std::sqrt(m_ranks->sum(squares)) / euclideanNorm(exact.cells());
    }

private:
    mpi::RanksPtr m_ranks;
    std::vector<Index> m_rows;
    DevicePtr m_device;
};

double figureOf(const engine::SpreadSolver::Found& found, const std::string& key)
{
    return figureIn(jsonOf(found.answer.report), key);
}

TEST(SpreadSolver, KeepsThePromiseAtAnyTemperatureAndAfterTheAtomsHaveMoved)
{
    const Chain first(333, 0.2, 1);
    const Chain moved(333, 0.05, 3);
    const Filling warm{100.5, 0.02};
    const ExactFilling cold = exactFilling(first.fock, &first.overlap, Filling::lowest(first.occupied));
    const ExactFilling hot = exactFilling(moved.fock, &moved.overlap, warm);
    onRanks(4, [&](const mpi::RanksPtr& ranks) {
        const Caller caller(ranks, 333);
        const engine::SpreadSolver solver = caller.solver(first.overlap, 1e-7);
        auto found = caller.density(solver, first.fock, Filling::lowest(first.occupied));
        EXPECT_LE(caller.errorOf(found.answer.matrix, cold.density), 1e-7);
        EXPECT_LE(caller.errorOf(found.answer.energyDensity, cold.energyDensity), 1e-7);
        ASSERT_EQ(found.populations.size(), caller.rows().size());
        for (std::size_t at = 0; const Index row : caller.rows()) {
            const std::span<const double> ofDensity = cold.density.row(row);
            EXPECT_NEAR(found.populations[at++],
                        std::transform_reduce(ofDensity.begin(), ofDensity.end(), first.overlap.row(row).begin(), 0.0),
                        1e-6);
        }

        found = caller.density(ranks->call([&] { return solver.movedTo(caller.own(moved.overlap), std::nullopt, {}); }),
                               moved.fock, warm);
        EXPECT_LE(caller.errorOf(found.answer.matrix, hot.density), 1e-7);
        EXPECT_LE(caller.errorOf(found.answer.energyDensity, hot.energyDensity), 1e-7);
        EXPECT_NEAR(figureOf(found, "chemical_potential"), hot.potential, 1e-6);
    });
}

TEST(SpreadSolver, OrdersShuffledRowsAndAnswersOnThePattern)
{
    constexpr Index size = 800;
    Chain chain(size, 0.3, 5);
    Permutation order = identityPermutation(size);
    std::ranges::shuffle(order, std::mt19937(order.size()));
    for (Matrix* matrix : {&chain.fock, &chain.overlap}) {
        *matrix = readAll(*permuted(sourceOf(*matrix), order, {}));
    }
    Matrix pattern = chain.overlap;
    Matrix exact = exactOrbitals(chain.fock, &chain.overlap, chain.occupied).density;
    for (std::size_t at = 0; at < exact.cells().size(); ++at) {
        if (std::abs(pattern.cells()[at]) < 1e-6) {
            pattern.cells()[at] = exact.cells()[at] = 0.0;
        }
    }
    const engine::Answer alone = engine::Solver(engine::Matrix(sparseSourceOf(chain.overlap)),
                                                {makeCpuDevice(), Cut::error(1e-5)}, Method::Spamm)
                                     .density(engine::Matrix(sparseSourceOf(chain.fock)),
                                              Filling::lowest(chain.occupied), true, engine::Copies::Whole, {});
    const double tilesAlone = figureIn(jsonOf(alone.report), "stored_tiles");
    ASSERT_LT(tilesAlone, 25 * 25 * 0.8);
    onRanks(3, [&](const mpi::RanksPtr& ranks) {
        const Caller caller(ranks, size);
        const auto found =
            caller.density(caller.solver(chain.overlap, 1e-5, &pattern), chain.fock, Filling::lowest(chain.occupied));
        EXPECT_LE(caller.errorOf(found.answer.matrix, exact), 1e-5);
        EXPECT_EQ(found.answer.matrix.entries()->countNonzeros(), sparseOf(picked(pattern, caller.rows())).count());
        EXPECT_LT(figureOf(found, "stored_tiles"), 1.2 * tilesAlone);
    });
}

TEST(SpreadSolver, GivesTheRankWithTheHardRowsFewerOfThem)
{
    constexpr Index size = 1536;
    Matrix fock(size, size);
    const Matrix hard = [] {
        std::vector<double> levels(size / 3, 1.0);
        std::fill_n(levels.begin(), 100, -1.0);
        return withEigenvalues(levels, 400, 1);
    }();
    for (Index row = 0; row < size; ++row) {
        fock(row, row) = 1.0;
        if (row < hard.rows()) {
            std::ranges::copy(hard.row(row), fock.row(row).begin());
        }
    }
    onRanks(3, [&](const mpi::RanksPtr& ranks) {
        const auto device = std::make_shared<const mpi::SpreadDevice>(ranks, makeCpuDevice());
        const engine::Answer answer = ranks->call([&] {
            return engine::Solver(std::nullopt, {.device = device, .cut = Cut::error(1e-6), .reorder = false},
                                  Method::Auto)
                .density(engine::Matrix(shareOf(fock, *ranks)), Filling::lowest(100), false, engine::Copies::Whole, {});
        });
        EXPECT_NEAR(figureIn(jsonOf(answer.report), "band_energy"), -100.0, 1e-4);
        EXPECT_LT(device->bandsFor(size).rowsOf(0).count, size / 6);
    });
}

TEST(SpreadSolver, RefusesOnAllRanksAndStaysUsable)
{
    const Chain chain(200, 0.2, 1);
    Matrix skewed = chain.fock;
    skewed(3, 150) = 0.1;
    onRanks(3, [&](const mpi::RanksPtr& ranks) {
        const Caller caller(ranks, 200);
        const engine::SpreadSolver solver = caller.solver(chain.overlap, 1e-6);
        const Filling filling = Filling::lowest(chain.occupied);
        const auto refusalOf = [&](const Matrix& fock, const Filling& given) {
            return messageOf<InputError>([&] { caller.density(solver, fock, given); });
        };
        EXPECT_THAT(refusalOf(skewed, filling), testing::StartsWith("F is not symmetric"));
        EXPECT_THAT(refusalOf(ranks->rank() == 2 ? Matrix(200, 199) : chain.fock, filling),
                    testing::StartsWith("on rank 2: F must be"));
        EXPECT_THAT(refusalOf(chain.fock, Filling::lowest(ranks->rank())), HasSubstr("the same occupation"));
        EXPECT_NEAR(figureOf(caller.density(solver, chain.fock, filling), "trace"), filling.occupied, 1e-4);
    });
}

TEST(SpreadSolver, NamesARowThatIsGivenTwiceOrLiesOutside)
{
    onRanks(2, [](const mpi::RanksPtr& ranks) {
        const auto refusalOf = [&](Index ofSecond) {
            return messageOf<InputError>(
                [&] { ranks->call([&] { engine::OwnRows(ranks, {ranks->rank() == 0 ? 1 : ofSecond}, 1); }); });
        };
        EXPECT_EQ(refusalOf(1), "row 1 is given twice: by rank 0 and by rank 1");
        EXPECT_THAT(refusalOf(3), testing::StartsWith("rank 1 has row 3, but the ranks have 2 rows"));
    });
}

/// Lacks the memory for one of its products.
class FailingDevice final : public ForwardingDevice {
public:
    explicit FailingDevice(int products) : m_left(products) {}

    void multiply(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options, DeviceResult& result,
                  const Progress& progress) const override
    {
        if (m_left-- == 0) {
            throw MemoryError("the product does not fit");
        }
        ForwardingDevice::multiply(a, b, options, result, progress);
    }

    bool hasFailed() const { return m_left < 0; }

private:
    mutable int m_left;
};

TEST(SpreadSolver, EndsAlikeOnAllRanksWhicheverProductDoesNotFitOnOne)
{
    const Chain chain(150, 0.3, 1);
    int failures = 0;
    for (int products = 0, failed = 1; failed > 0; products += 3) {
        onRanks(3, [&](const mpi::RanksPtr& ranks) {
            const auto device = std::make_shared<const FailingDevice>(ranks->rank() == 2 ? products : 1'000'000);
            const Caller caller(ranks, 150, device);
            const std::string message = messageOf<MemoryError>([&] {
                caller.density(caller.solver(chain.overlap, 1e-4), chain.fock, Filling::lowest(chain.occupied));
            });
            const int thrown = ranks->sum(message.ends_with("on rank 2: the product does not fit") ? 1 : 0);
            EXPECT_THAT(thrown, testing::AnyOf(0, 3));
            if (ranks->rank() == 2) {
                failed = device->hasFailed() ? 1 : 0;
                failures += thrown / 3;
            }
        });
    }
    EXPECT_GT(failures, 10);
}

TEST(SpreadSolver, StopsOnAllRanksWheneverOneIsAskedTo)
{
    const Chain chain(150, 0.3, 1);
    for (const int reports : {0, 2, 5, 11}) {
        onRanks(3, [&](const mpi::RanksPtr& ranks) {
            const Caller caller(ranks, 150);
            std::stop_source stop;
            int left = ranks->rank() == 1 ? reports : -1;
            const Progress progress(stop.get_token(), [&](std::string_view, double) {
                if (left-- == 0) {
                    stop.request_stop();
                }
            });
            EXPECT_THROW(caller.density(caller.solver(chain.overlap, 1e-4), chain.fock, Filling::lowest(chain.occupied),
                                        progress),
                         Cancelled);
        });
    }
}

} // namespace

} // namespace spamm::test
