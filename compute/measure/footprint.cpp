#include "compute/measure/footprint.h"

#include "compute/core/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

namespace spamm {
namespace {

constexpr Index panelUnit = edgeOf(TileSize::T128);

double gibibytes(Index bytes)
{
    return static_cast<double>(bytes) / static_cast<double>(Index{1} << 30);
}

} // namespace

Index operandBytes(const Shape& shape, Precision precision)
{
    return (shape.m + shape.n) * shape.k * inputBytes(precision) + shape.m * shape.n * resultBytes(precision);
}

Shape referencePanels(const Problem& problem)
{
    const Shape shape = problem.shape();
    const Index budget = std::clamp(operandBytes(shape, problem.precision) / 8, Index{8} << 20, Index{1} << 30);
    Shape panels{roundUp(shape.m, panelUnit), roundUp(shape.k, panelUnit), roundUp(shape.n, panelUnit)};
    // A and B are read again for each panel of C, so C's panel is kept large, at the cost of depth.
    while (panelBytes(panels) > budget) {
        Index& longerOfC = panels.m > panels.n ? panels.m : panels.n;
        Index& side = panels.k > panelUnit && 4 * panels.k > longerOfC ? panels.k : longerOfC;
        side = roundUp(side / 2, panelUnit);
    }
    return panels;
}

Index panelBytes(const Shape& panels)
{
    return operandBytes(panels, Precision::Fp64);
}

Index availableHostBytes()
{
    std::ifstream meminfo("/proc/meminfo");
    std::string word;
    while (meminfo >> word) {
        if (Index kibibytes = 0; word == "MemAvailable:" && meminfo >> kibibytes) {
            return kibibytes * 1024;
        }
    }
    return std::numeric_limits<Index>::max();
}

void requireMemory(const Problem& problem, Index needed, Index available, std::string_view where)
{
    if (needed <= available) {
        return;
    }
    const auto fitsIn = [&](Precision precision) {
        const Shape shape = problem.shape();
        return gibibytes(needed) * gibibytes(operandBytes(shape, precision)) <=
               gibibytes(available) * gibibytes(operandBytes(shape, problem.precision));
    };
    std::string_view remedy = "no precision would fit";
    if (fitsIn(Precision::Fp32)) {
        remedy = "fp32 would fit";
    } else if (fitsIn(Precision::Fp16)) {
        remedy = "fp16 or bf16 would fit";
    }
    throw MemoryError(fmt::format("the {} product needs {:.1f} GiB of {} memory, and {:.1f} GiB are free: {}. The norm "
                                  "maps, workload and error bound do not need it",
                                  nameOf(problem.precision), gibibytes(needed), where, gibibytes(available), remedy));
}

} // namespace spamm
