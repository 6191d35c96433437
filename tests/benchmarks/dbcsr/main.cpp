#include "compute/core/norm.h"
#include "compute/cpu/cpu_device.h"
#include "compute/io/open_source.h"
#include "compute/mpi/spread_device.h"
#include "compute/solvers/iteration.h"
#include "compute/solvers/spectrum/spectrum.h"
#include "tests/benchmarks/dbcsr/square.h"
#include "tests/benchmarks/meters.h"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

// Squares a symmetric matrix, or purifies it, with DBCSR and with SpAMM, each tuned to the same error. Each rank has
// one thread.
namespace spamm::benchmarks {
namespace {

constexpr std::string_view usage =
    "usage: OMP_NUM_THREADS=1 [mpiexec -n RANKS] spamm-dbcsr [--occupied N] FILE RELATIVE_ERROR METHOD:BLOCK...\n"
    "METHOD is spamm, dbcsr or dbcsr-symmetric, all in fp64; or for a purification spamm-auto, which may take fp32";

DevicePtr deviceOfAllRanks()
{
    const mpi::RanksPtr ranks = DbcsrLibrary::allRanks();
    return ranks->size() == 1 ? makeCpuDevice() : std::make_shared<const mpi::SpreadDevice>(ranks, makeCpuDevice());
}

class SpammSquare final : public Square {
public:
    /// With occupied orbitals, it computes their projector.
    SpammSquare(const MatrixSource& source, TileSize tile, Index occupied, std::optional<Precision> precision)
        : m_a(m_device->loadWhole(source, tile, Precision::Fp64, [](const NormMap&) {}, {}).matrix),
          m_occupied(occupied),
          m_precision(precision)
    {
    }

    /// As DBCSR's filter does, one tolerance both skips products and drops tiles. For a projector it is the promised
    /// error, so the time has the spectral bounds and the check in it.
    void compute(double tolerance) override
    {
        m_c = {};
        if (m_occupied > 0) {
            const Aim aim{Aim::Kind::Error, tolerance, m_precision};
            m_c =
                densityMatrix(*m_device, {{"the matrix", m_a}, std::nullopt, Filling::lowest(m_occupied)}, aim, {}, {})
                    .result;
        } else {
            m_device->multiply(*m_a, *m_a, {.threshold = tolerance, .drop = tolerance, .renewNorms = true}, m_c, {});
        }
    }

    Grid<double> times(const Grid<double>& vectors) const override
    {
        const std::unique_ptr<DeviceVectors> given = m_device->vectors(vectors.rows());
        const std::unique_ptr<DeviceVectors> sums = m_device->vectors(vectors.rows());
        given->store(vectors);
        sums->addProduct(0.0, 1.0, *m_c.matrix, *given, {});
        return sums->fetch();
    }

    Spectrum spectrum() const { return {*m_a, Probes(*m_device, m_a->layout().rows, {})}; }

private:
    DevicePtr m_device = deviceOfAllRanks();
    std::shared_ptr<const DeviceMatrix> m_a;
    Index m_occupied;
    std::optional<Precision> m_precision;
    DeviceResult m_c;
};

/// Estimates the relative error of every result with the same Gaussian vectors, against one of a far finer tolerance.
class Probe {
public:
    Probe(const MatrixSource& source, Index occupied, double aim) : m_vectors(gaussianVectors(source.rows()))
    {
        SpammSquare fine(source, TileSize::T32, occupied, Precision::Fp64);
        fine.compute(aim / 1e4);
        m_exact = fine.times(m_vectors);
        if (occupied > 0) {
            const Spectrum spectrum = fine.spectrum();
            const double margin = spectrum.width() / 50;
            m_purification = {occupied, spectrum.lowestSeen() - margin, spectrum.highestSeen() + margin};
        }
    }

    const std::optional<Purification>& purification() const { return m_purification; }

    double errorOf(const Square& square) const
    {
        Grid<double> difference = square.times(m_vectors);
        std::ranges::transform(difference.cells(), m_exact.cells(), difference.cells().begin(), std::minus());
        return euclideanNorm(difference.cells()) / euclideanNorm(m_exact.cells());
    }

private:
    Grid<double> m_vectors;
    Grid<double> m_exact;
    std::optional<Purification> m_purification;
};

std::unique_ptr<Square> makeSquare(const MatrixSource& source, const Probe& probe, const std::string& candidate)
{
    const std::string method = candidate.substr(0, candidate.find(':'));
    const Index block = method == candidate ? 0 : std::stoi(candidate.substr(method.size() + 1));
    if (block > 0 && (method == "spamm" || method == "spamm-auto")) {
        return std::make_unique<SpammSquare>(source, tileSizeOf(block),
                                             probe.purification().value_or(Purification()).occupied,
                                             method == "spamm" ? std::optional(Precision::Fp64) : std::nullopt);
    }
    if (block > 0 && (method == "dbcsr" || method == "dbcsr-symmetric")) {
        return makeDbcsrSquare(source, block, method == "dbcsr-symmetric", probe.purification());
    }
    throw InputError(fmt::format("'{}' is not METHOD:BLOCK", candidate));
}

/// The largest that keeps the error within the aim, to 4%, by bisection within a factor of 100 either way.
double toleranceFor(Square& square, const Probe& probe, double aim)
{
    double good = aim / 100;
    double bad = aim * 100;
    while (bad > 1.04 * good) {
        const double middle = std::sqrt(good * bad);
        square.compute(middle);
        (probe.errorOf(square) <= aim ? good : bad) = middle;
    }
    return good;
}

void printRow(const MatrixSource& source, const Probe& probe, double aim, const std::string& candidate,
              mpi::Ranks& ranks)
{
    const double tolerance = toleranceFor(*makeSquare(source, probe, candidate), probe, aim);
    std::unique_ptr<Square> square;
    const double bytes = peakGrowthDuring([&] {
        square = makeSquare(source, probe, candidate);
        square->compute(tolerance);
    });
    std::array<double, 5> seconds{};
    std::ranges::generate(seconds, [&] {
        ranks.meet();
        const auto start = std::chrono::steady_clock::now();
        square->compute(tolerance);
        return ranks.largest(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    });
    std::ranges::sort(seconds);
    const std::string row =
        fmt::format("| {} | {:.2e} | {:.2e} | {:.3f} | {:.0f} |\n", candidate, tolerance, probe.errorOf(*square),
                    seconds[seconds.size() / 2], ranks.largest(bytes) / 0x1p20);
    fmt::print("{}", ranks.rank() == 0 ? row : "");
    std::fflush(stdout);
}

void run(std::span<const std::string> arguments)
{
    Index occupied = 0;
    if (arguments.size() > 2 && arguments[0] == "--occupied") {
        occupied = std::stol(arguments[1]);
        arguments = arguments.subspan(2);
    }
    if (arguments.size() < 3 || threadCount() != 1) {
        throw InputError(std::string(usage));
    }
    const SourcePtr source = openSource(arguments[0], {}, {}).source;
    if (source->rows() != source->cols()) {
        throw InputError(fmt::format("{} is not square", source->name()));
    }
    const DbcsrLibrary library;
    const Probe probe(*source, occupied, std::stod(arguments[1]));
    const mpi::RanksPtr ranks = DbcsrLibrary::allRanks();
    if (ranks->rank() == 0) {
        fmt::print("n={}, on {} x {}\n\n| method and block | tolerance | probed error | seconds | MiB of a rank "
                   "|\n|-|-|-|-|-|\n",
                   source->rows(), ranks->size(), makeCpuDevice()->name());
    }
    for (const std::string& candidate : arguments.subspan(2)) {
        printRow(*source, probe, std::stod(arguments[1]), candidate, *ranks);
    }
}

} // namespace
} // namespace spamm::benchmarks

int main(int argc, char** argv)
try {
    spamm::benchmarks::run(std::vector<std::string>(argv + 1, argv + argc));
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what()); // NOLINT(modernize-use-std-print): must not throw
    return 1;
}
