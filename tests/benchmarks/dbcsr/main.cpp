#include "compute/core/norm.h"
#include "compute/cpu/cpu_device.h"
#include "compute/io/open_source.h"
#include "tests/benchmarks/dbcsr/square.h"
#include "tests/benchmarks/meters.h"

#include <fmt/core.h>

#include <cmath>
#include <ctime>
#include <random>

// Squares a symmetric matrix in fp64 on one thread, with DBCSR and with SpAMM, each tuned to the same error.
namespace spamm::benchmarks {
namespace {

constexpr std::string_view usage = "usage: OMP_NUM_THREADS=1 spamm-dbcsr FILE RELATIVE_ERROR METHOD:BLOCK...\n"
                                   "METHOD is spamm, dbcsr or dbcsr-symmetric";

class SpammSquare final : public Square {
public:
    SpammSquare(const MatrixSource& source, TileSize tile)
        : m_a(m_cpu->load(source, m_cpu->normMap(source, tile, Precision::Fp64, {}), tile, Precision::Fp64, {}))
    {
    }

    /// As DBCSR's filter does, one tolerance both skips products and drops tiles.
    void compute(double tolerance) override
    {
        m_c = {};
        m_cpu->multiply(*m_a, *m_a, {.threshold = tolerance, .drop = tolerance, .renewNorms = true}, m_c, {});
    }

    Grid<double> times(const Grid<double>& vectors) const override { return timesVectors(*m_c.matrix, vectors); }
    Grid<double> exactTimes(const Grid<double>& vectors) const
    {
        return timesVectors(*m_a, timesVectors(*m_a, vectors));
    }

private:
    Grid<double> timesVectors(const DeviceMatrix& matrix, const Grid<double>& vectors) const
    {
        Grid<double> sums(vectors.rows(), vectors.cols());
        m_cpu->addTimesVectors(matrix, vectors, sums, {});
        return sums;
    }

    DevicePtr m_cpu = makeCpuDevice();
    std::unique_ptr<DeviceMatrix> m_a;
    Product m_c;
};

/// Estimates the relative error of every square with the same Gaussian vectors.
class Probe {
public:
    explicit Probe(const MatrixSource& source) : m_vectors(source.rows(), Device::vectorsAtOnce)
    {
        std::mt19937_64 random(source.rows());
        std::normal_distribution<double> normal;
        std::ranges::generate(m_vectors.cells(), [&] { return normal(random); });
        m_exact = SpammSquare(source, TileSize::T32).exactTimes(m_vectors);
    }

    double errorOf(const Square& square) const
    {
        Grid<double> difference = square.times(m_vectors);
        std::ranges::transform(difference.cells(), m_exact.cells(), difference.cells().begin(), std::minus());
        return euclideanNorm(difference.cells()) / euclideanNorm(m_exact.cells());
    }

private:
    Grid<double> m_vectors;
    Grid<double> m_exact;
};

std::unique_ptr<Square> makeSquare(const MatrixSource& source, const std::string& candidate)
{
    const std::string method = candidate.substr(0, candidate.find(':'));
    const Index block = method == candidate ? 0 : std::stoi(candidate.substr(method.size() + 1));
    if (block < 1 || (method != "spamm" && method != "dbcsr" && method != "dbcsr-symmetric")) {
        throw InputError(fmt::format("'{}' is not METHOD:BLOCK", candidate));
    }
    if (method == "spamm") {
        return std::make_unique<SpammSquare>(source, tileSizeOf(block));
    }
    return makeDbcsrSquare(source, block, method == "dbcsr-symmetric");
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

void printRow(const MatrixSource& source, const Probe& probe, double aim, const std::string& candidate)
{
    const double tolerance = toleranceFor(*makeSquare(source, candidate), probe, aim);
    std::unique_ptr<Square> square;
    const double bytes = peakGrowthDuring([&] {
        square = makeSquare(source, candidate);
        square->compute(tolerance);
    });
    std::array<double, 5> seconds{};
    std::ranges::generate(seconds, [&] {
        const std::clock_t start = std::clock();
        square->compute(tolerance);
        return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    });
    std::ranges::sort(seconds);
    fmt::print("| {} | {:.2e} | {:.2e} | {:.3f} | {:.0f} |\n", candidate, tolerance, probe.errorOf(*square),
               seconds[seconds.size() / 2], bytes / 0x1p20);
    std::fflush(stdout);
}

void run(const std::vector<std::string>& arguments)
{
    if (arguments.size() < 3 || threadCount() != 1) {
        throw InputError(std::string(usage));
    }
    const SourcePtr source = openSource(arguments[0], {}, {}).source;
    if (source->rows() != source->cols()) {
        throw InputError(fmt::format("{} is not square", source->name()));
    }
    const DbcsrLibrary library;
    const Probe probe(*source);
    fmt::print("n={}, on {}\n\n| method and block | tolerance | probed error | CPU seconds | MiB |\n|-|-|-|-|-|\n",
               source->rows(), makeCpuDevice()->name());
    for (const std::string& candidate : std::span(arguments).subspan(2)) {
        printRow(*source, probe, std::stod(arguments[1]), candidate);
    }
}

} // namespace
} // namespace spamm::benchmarks

int main(int argc, char** argv)
try {
    spamm::benchmarks::run({argv + 1, argv + argc});
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what()); // NOLINT(modernize-use-std-print): must not throw
    return 1;
}
