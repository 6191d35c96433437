// What python_speed.py holds the Python module against: the same work, on a Device, from C++.
#include "compute/io/open_source.h"
#include "compute/lab/devices.h"
#include "compute/matrix/measuring/reference.h"
#include "compute/matrix/measuring/timing.h"

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <span>

namespace spamm::benchmarks {
namespace {

struct Chain {
    double threshold = 0.0;
    std::string_view steps; ///< 's' for X², and 'r' for 2X − X².
};

class Timer {
public:
    double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - m_start).count(); }

private:
    std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
};

/// Every result has its memory from the warm-up, and the polynomials are given, so no trace is needed.
void printChain(const Device& device, const DeviceMatrix& start, const Chain& chain)
{
    std::array<DeviceResult, 2> squares;
    std::array<DeviceResult, 2> sums;
    double ofProducts = 0.0;
    double norm = 0.0;
    const Timing timing = timingOf([&] {
        const Timer whole;
        ofProducts = 0.0;
        const DeviceMatrix* x = &start;
        for (std::size_t step = 0; step < chain.steps.size(); ++step) {
            DeviceResult* next = &squares.at(step % 2);
            const Timer product;
            device.multiply(*x, *x, {.threshold = chain.threshold, .drop = chain.threshold}, *next, {});
            ofProducts += product.seconds();
            if (chain.steps[step] == 'r') {
                const Term square{next->matrix.get(), -1.0};
                next = &sums.at(step % 2);
                device.combine({.first = {x, 2.0}, .second = square, .precision = start.layout().precision}, *next, {});
            }
            x = next->matrix.get();
            norm = next->figures.norm;
        }
        return whole.seconds();
    });
    fmt::print("{} {} {}\n", timing.median, ofProducts, norm);
}

void run(std::span<char*> arguments)
{
    if (arguments.size() != 6) {
        throw InputError("usage: spamm-chain BACKEND X PRECISION THRESHOLD STEPS");
    }
    const DevicePtr device = makeDevice(parseBackendChoice(arguments[1]));
    const SourcePtr x = openSource(arguments[2], {}, {}).source;
    const Analysis analysis(device, {x, x, TileSize::T32, parsePrecision(arguments[3])}, {});
    printChain(*device, *loadOperands(*device, analysis.problem(), analysis.maps(), {}).a,
               {std::stod(arguments[4]), arguments[5]});
}

} // namespace
} // namespace spamm::benchmarks

int main(int argc, char** argv)
try {
    spamm::benchmarks::run(std::span(argv, argc));
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what()); // NOLINT(modernize-use-std-print): must not throw
    return 1;
}
