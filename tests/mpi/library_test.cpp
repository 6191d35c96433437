#include <spamm/spamm_mpi.h>

#include <gmock/gmock.h>

#include <cmath>
#include <stdexcept>

namespace {

/// Its rows pair off, with the levels −1 and 1, so D is a half within each pair.
constexpr std::int64_t size = 300;

int rankIn(MPI_Comm communicator)
{
    int rank = 0;
    MPI_Comm_rank(communicator, &rank);
    return rank;
}

/// The first two ranks have the even and the odd rows.
std::vector<std::int64_t> rowsOf(int rank)
{
    std::vector<std::int64_t> rows;
    for (std::int64_t row = rank; row < size && rank < 2; row += 2) {
        rows.push_back(row);
    }
    return rows;
}

spamm::Csr pairsIn(const std::vector<std::int64_t>& rows, double hopping)
{
    spamm::Csr entries{{0}, {}, {}};
    for (const std::int64_t row : rows) {
        entries.columns.push_back(static_cast<std::int32_t>(row ^ 1));
        entries.values.push_back(hopping);
        entries.rowStarts.push_back(std::ssize(entries.values));
    }
    return entries;
}

TEST(Library, SolvesOnTwoCommunicatorsAtOnce)
{
    const int group = rankIn(MPI_COMM_WORLD) / 2;
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, group, 0, &half);
    const std::vector<std::int64_t> rows = rowsOf(rankIn(half));
    const spamm::Solver solver = spamm::solverOn(half, rows, std::nullopt, {.error = 1e-8});
    MPI_Comm_free(&half);

    const double hopping = -1.0 - group;
    const spamm::Density found =
        solver.density(spamm::Matrix::fromCsr(std::ssize(rows), size, pairsIn(rows, hopping)), {.occupied = size / 2});
    EXPECT_NEAR(found.figure("band_energy"), hopping * size / 2, 1e-6);
    EXPECT_EQ(found.figure("ranks"), 2);
    EXPECT_THAT(found.matrix.csr().values,
                testing::AllOf(testing::SizeIs(size), testing::Each(testing::DoubleNear(0.5, 1e-7))));
    EXPECT_THAT(found.energyDensity().csr().values, testing::Each(testing::DoubleNear(hopping / 2, 1e-7)));
    EXPECT_THAT(found.populations(),
                testing::AllOf(testing::SizeIs(size / 2), testing::Each(testing::DoubleNear(0.5, 1e-7))));
}

TEST(Library, GivesEveryRankTheErrorOfOneThatCouldNotMakeItsMatrix)
{
    const int rank = rankIn(MPI_COMM_WORLD);
    const std::vector<std::int64_t> rows = rowsOf(rank);
    spamm_options options{};
    options.error = 1e-6;
    spamm_solver* solver = nullptr;
    ASSERT_EQ(spamm_solver_create_mpi(MPI_COMM_WORLD, std::ssize(rows), rows.data(), 0, nullptr, &options, &solver),
              SPAMM_OK);
    const auto solve = [&](double hopping, spamm_matrix** density) {
        const spamm::Csr entries = pairsIn(rows, hopping);
        spamm_matrix* fock = nullptr;
        spamm_from_csr(std::ssize(rows), size, entries.rowStarts.data(), entries.columns.data(), entries.values.data(),
                       0, &fock);
        const spamm_status status = spamm_solver_density(solver, fock, 150, 0.0, density);
        const std::string message = spamm_message();
        spamm_free(fock);
        return std::pair(status, message);
    };
    spamm_matrix* density = nullptr;
    EXPECT_THAT(solve(rank == 1 ? NAN : -1.0, &density),
                testing::Pair(SPAMM_BAD_INPUT, testing::StartsWith("on rank 1: F must be 150×300")));
    ASSERT_EQ(solve(-1.0, &density).first, SPAMM_OK);
    std::int64_t count = -1;
    spamm_nonzeros(density, &count);
    EXPECT_EQ(count, 2 * std::ssize(rows));
    spamm_free(density);
    spamm_solver_free(solver);
}

TEST(Library, RefusesANullCommunicator)
{
    EXPECT_THROW(spamm::solverOn(MPI_COMM_NULL, {}, std::nullopt, {.error = 1e-6}), std::invalid_argument);
}

} // namespace

int main(int argc, char** argv)
{
    MPI_Init(&argc, &argv);
    testing::InitGoogleMock(&argc, argv);
    const int failures = RUN_ALL_TESTS();
    MPI_Finalize();
    return failures;
}
