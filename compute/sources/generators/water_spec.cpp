#include "compute/core/errors.h"
#include "compute/sources/generators/generator_spec.h"
#include "compute/sources/generators/water_box.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace spamm {
namespace {

std::array<Index, 3> parseCells(std::string_view text)
{
    constexpr Index mostCells = Index{1} << 16;
    std::vector<Index> sides;
    for (const auto side : std::views::split(text, 'x')) {
        sides.push_back(parseWholeSetting("cells", {side.begin(), side.end()}));
    }
    if (sides.size() == 1) {
        sides.assign(3, Index{sides.front()});
    }
    if (sides.size() != 3 || std::ranges::min(sides) < 1) {
        throw InputError(
            fmt::format("cells is one number for a cube or three, as in 64x1x1, from 1 up; not '{}'", text));
    }
    if (std::ranges::max(sides) > mostCells || sides[0] * sides[1] * sides[2] > mostCells) {
        throw InputError(fmt::format("a box has at most {} cells", mostCells));
    }
    return {sides[0], sides[1], sides[2]};
}

} // namespace

WaterSpec parseWaterSpec(std::string_view text)
{
    WaterSpec spec;
    try {
        const auto given =
            readSettings(text.substr(WaterSpec::prefix.size()), [&](std::string_view key, std::string_view value) {
                if (key == "cells") {
                    spec.cells = parseCells(value);
                } else if (key != "matrix") {
                    throw InputError(fmt::format("unknown setting '{}'; this generator has cells and matrix", key));
                } else if (value == "fock" || value == "overlap") {
                    spec.matrix = value == "fock" ? WaterSpec::Matrix::Fock : WaterSpec::Matrix::Overlap;
                } else {
                    throw InputError(fmt::format("matrix is fock or overlap, not '{}'", value));
                }
            });
        if (!given.contains("cells")) {
            throw InputError("give the size, as in cells=2");
        }
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", text, error.what()));
    }
    return spec;
}

std::string cellsText(const WaterSpec& spec)
{
    const bool isCube = std::ranges::count(spec.cells, spec.cells[0]) == 3;
    return fmt::format("{}", fmt::join(std::span(spec.cells).first(isCube ? 1 : 3), "x"));
}

std::string toText(const WaterSpec& spec)
{
    return fmt::format("{}cells={},matrix={}", WaterSpec::prefix, cellsText(spec),
                       spec.matrix == WaterSpec::Matrix::Fock ? "fock" : "overlap");
}

} // namespace spamm
