#include "tests/benchmarks/dbcsr/square.h"

#include "compute/api/mpi/mpi_transport.h"

#include <dbcsr.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace spamm::benchmarks {
namespace {

/// Calls visit(row, col, block) for each block that has an entry, or for those from the diagonal on.
template <typename Visit>
void forEachBlock(const MatrixSource& source, Index edge, bool upperOnly, const Visit& visit)
{
    constexpr TileSize unit = TileSize::T16;
    for (Index top = 0; top < source.rows(); top += edge) {
        const Index rows = std::min(edge, source.rows() - top);
        std::vector<bool> isOccupied(ceilDiv(source.cols(), edge));
        for (Index tileRow = top / edgeOf(unit); tileRow < tilesAlong(top + rows, unit); ++tileRow) {
            for (const Interval& run : source.occupiedTiles(tileRow, unit, Precision::Fp64)) {
                const Index end = std::min(run.end() * edgeOf(unit), source.cols());
                std::fill(isOccupied.begin() + run.first * edgeOf(unit) / edge, isOccupied.begin() + ceilDiv(end, edge),
                          true);
            }
        }
        for (Index left = upperOnly ? top : 0; left < source.cols(); left += edge) {
            if (isOccupied[left / edge]) {
                Grid<double> block(rows, std::min(edge, source.cols() - left));
                source.read({top, left, block.rows(), block.cols()}, block.cells().data(), block.cols());
                if (std::ranges::any_of(block.cells(), [](double entry) { return entry != 0.0; })) {
                    visit(static_cast<int>(top / edge), static_cast<int>(left / edge), block);
                }
            }
        }
    }
}

/// Turns a block of H into that of the first X. It is not timed.
void startSp2(const Purification& given, bool isDiagonal, Grid<double>& block)
{
    for (Index row = 0; row < block.rows(); ++row) {
        for (Index col = 0; col < block.cols(); ++col) {
            const double shift = isDiagonal && row == col ? given.upperBound : 0.0;
            block(row, col) = (shift - block(row, col)) / (given.upperBound - given.lowerBound);
        }
    }
}

class DbcsrSquare final : public Square {
public:
    DbcsrSquare(const MatrixSource& source, Index edge, bool symmetric, const std::optional<Purification>& purification)
        : m_purification(purification),
          m_edge(edge),
          m_symmetric(symmetric),
          m_sizes(ceilDiv(source.rows(), edge), static_cast<int>(edge))
    {
        m_sizes.back() = static_cast<int>((source.rows() - 1) % edge + 1);
        std::array<int, 2> sides{};
        std::array<int, 2> wraps{};
        std::array<int, 2> place{};
        MPI_Cart_get(m_grid, 2, sides.data(), wraps.data(), place.data());
        std::array<std::vector<int>, 2> owners;
        for (int block = 0; block < blocks(); ++block) {
            owners[0].push_back(block % sides[0]);
            owners[1].push_back(block % sides[1]);
        }
        c_dbcsr_distribution_new(&m_distribution, m_grid, owners[0].data(), blocks(), owners[1].data(), blocks());
        m_a = create();

        // Reserved at once, the blocks take no more memory than they need.
        std::vector<int> rows;
        std::vector<int> cols;
        forEachBlock(source, edge, symmetric, [&](int row, int col, const Grid<double>& /*block*/) {
            if (isOwn(row, col)) {
                rows.push_back(row);
                cols.push_back(col);
            }
        });
        c_dbcsr_reserve_blocks(m_a, rows.data(), cols.data(), static_cast<int>(rows.size()));
        forEachBlock(source, edge, symmetric, [&](int row, int col, Grid<double> block) {
            if (!isOwn(row, col)) {
                return;
            }
            if (purification) {
                startSp2(*purification, row == col, block);
            }
            c_dbcsr_put_block2d_d(m_a, row, col, transposed(block).cells().data(), m_sizes[row], m_sizes[col], nullptr,
                                  nullptr);
        });
        c_dbcsr_finalize(m_a);
        m_c = create();
    }

    ~DbcsrSquare() override
    {
        c_dbcsr_release(&m_c);
        c_dbcsr_release(&m_a);
        c_dbcsr_distribution_release(&m_distribution);
        c_dbcsr_clear_mempools();
        MPI_Comm_free(&m_grid);
    }

    DbcsrSquare(const DbcsrSquare&) = delete;
    DbcsrSquare& operator=(const DbcsrSquare&) = delete;

    void compute(double tolerance) override
    {
        if (m_purification) {
            purify(*m_purification, tolerance);
        } else {
            square(m_a, tolerance, m_c);
        }
    }

    Grid<double> times(const Grid<double>& vectors) const override
    {
        Grid<double> sums(vectors.rows(), vectors.cols());
        const auto add = [&](Index row, Index col, double entry) {
            std::ranges::transform(sums.row(row), vectors.row(col), sums.row(row).begin(),
                                   [entry](double sum, double factor) { return sum + entry * factor; });
        };
        dbcsr_iterator next = nullptr;
        c_dbcsr_iterator_start(&next, m_c, nullptr, nullptr, nullptr, nullptr, nullptr);
        while (c_dbcsr_iterator_blocks_left(next)) {
            int i = 0;
            int j = 0;
            double* byColumns = nullptr;
            bool isTransposed = false;
            c_dbcsr_iterator_next_2d_block_d(next, &i, &j, &byColumns, &isTransposed, nullptr, nullptr, nullptr,
                                             nullptr, nullptr);
            if (isTransposed) {
                std::swap(i, j);
            }
            for (Index col = j * m_edge; col < j * m_edge + m_sizes[j]; ++col) {
                for (Index row = i * m_edge; row < i * m_edge + m_sizes[i]; ++row, ++byColumns) {
                    add(row, col, *byColumns);
                    if (m_symmetric && i != j) {
                        add(col, row, *byColumns);
                    }
                }
            }
        }
        c_dbcsr_iterator_stop(&next);
        MPI_Allreduce(MPI_IN_PLACE, sums.cells().data(), static_cast<int>(sums.cells().size()), MPI_DOUBLE, MPI_SUM,
                      m_grid);
        return sums;
    }

private:
    void square(dbcsr_matrix matrix, double tolerance, dbcsr_matrix& result) const
    {
        c_dbcsr_release(&result);
        result = create();
        c_dbcsr_finalize(result);
        c_dbcsr_multiply_d(dbcsr_no_transpose, dbcsr_no_transpose, 1.0, matrix, matrix, 0.0, result, nullptr, nullptr,
                           nullptr, nullptr, nullptr, nullptr, nullptr, &tolerance, nullptr);
    }

    /// SP2. It stops as soon as trace(X − X²) is as small as the filter allows, or no longer falls quadratically.
    void purify(const Purification& given, double tolerance)
    {
        const auto occupied = static_cast<double>(given.occupied);
        c_dbcsr_copy(&m_c, m_a, nullptr, nullptr, nullptr, nullptr, nullptr);
        dbcsr_matrix squared = create();
        std::vector<double> defects;
        std::vector<bool> wereSquares;
        for (std::size_t step = 0; step < 100; ++step) {
            double trace = 0.0;
            double ofSquare = 0.0;
            c_dbcsr_trace_d(m_c, &trace);
            c_dbcsr_dot_d(m_c, m_c, &ofSquare);
            defects.push_back(trace - ofSquare);
            if (defects[step] <= tolerance * occupied ||
                (step >= 2 && wereSquares[step - 1] != wereSquares[step - 2] &&
                 defects[step] >= 4.5 * defects[step - 2] * defects[step - 2])) {
                break;
            }
            square(m_c, tolerance, squared);
            wereSquares.push_back(std::abs(ofSquare - occupied) < std::abs(2 * trace - ofSquare - occupied));
            if (wereSquares.back()) {
                std::swap(m_c, squared);
            } else {
                c_dbcsr_add_d(m_c, squared, 2.0, -1.0);
            }
        }
        c_dbcsr_release(&squared);
    }

    bool isOwn(int row, int col) const
    {
        int owner = 0;
        int rank = 0;
        c_dbcsr_get_stored_coordinates(m_a, row, col, &owner);
        MPI_Comm_rank(m_grid, &rank);
        return owner == rank;
    }

    static MPI_Comm squarestGrid()
    {
        const std::array ones{1, 1};
        std::array<int, 2> sides{};
        int size = 0;
        MPI_Comm_size(MPI_COMM_WORLD, &size);
        MPI_Dims_create(size, 2, sides.data());
        MPI_Comm grid = MPI_COMM_NULL;
        MPI_Cart_create(MPI_COMM_WORLD, 2, sides.data(), ones.data(), 0, &grid);
        return grid;
    }

    int blocks() const { return static_cast<int>(m_sizes.size()); }

    dbcsr_matrix create() const
    {
        dbcsr_matrix matrix = nullptr;
        c_dbcsr_create_new(&matrix, "matrix", m_distribution,
                           m_symmetric ? dbcsr_type_symmetric : dbcsr_type_no_symmetry, m_sizes.data(), blocks(),
                           m_sizes.data(), blocks(), nullptr, &dbcsr_type_real_8, nullptr, nullptr, nullptr, nullptr);
        return matrix;
    }

    std::optional<Purification> m_purification;
    Index m_edge;
    bool m_symmetric;
    std::vector<int> m_sizes;
    MPI_Comm m_grid = squarestGrid();
    dbcsr_distribution m_distribution = nullptr;
    dbcsr_matrix m_a = nullptr;
    dbcsr_matrix m_c = nullptr;
};

} // namespace

DbcsrLibrary::DbcsrLibrary()
{
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    c_dbcsr_init_lib(MPI_COMM_WORLD, nullptr);
}

DbcsrLibrary::~DbcsrLibrary()
{
    c_dbcsr_finalize_lib();
    MPI_Finalize();
}

mpi::RanksPtr DbcsrLibrary::allRanks()
{
    return std::make_shared<mpi::Ranks>(mpi::transportOn(MPI_COMM_WORLD));
}

std::unique_ptr<Square> makeDbcsrSquare(const MatrixSource& source, Index block, bool symmetric,
                                        const std::optional<Purification>& purification)
{
    return std::make_unique<DbcsrSquare>(source, block, symmetric, purification);
}

} // namespace spamm::benchmarks
