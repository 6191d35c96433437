#include "compute/sources/generators/box_spec.h"

#include "compute/core/errors.h"
#include "compute/sources/generators/generator_spec.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <span>
#include <vector>

namespace spamm {
namespace {

/// Null for an unknown generator.
const Material* defaultMaterialOf(std::string_view generator)
{
    const auto* material = std::ranges::find(materials, generator, &Material::generator);
    return material == materials.end() ? nullptr : material;
}

Material inBasis(std::string_view generator, std::string_view basis)
{
    std::vector<std::string_view> bases;
    for (const Material& material : materials) {
        if (material.generator == generator) {
            if (material.basis == basis) {
                return material;
            }
            bases.push_back(material.basis);
        }
    }
    throw InputError(fmt::format("the basis of {} is {}, not '{}'", generator, fmt::join(bases, " or "), basis));
}

void applySetting(BoxSpec& spec, std::string_view key, std::string_view value)
{
    if (key == "cells") {
        setCells(spec, value);
    } else if (key == "basis") {
        spec.material = inBasis(spec.material.generator, value);
    } else if (key != "matrix") {
        throw InputError(fmt::format("unknown setting '{}'; this generator has cells, basis and matrix", key));
    } else if (value == "fock" || value == "overlap") {
        spec.matrix = value == "fock" ? BoxSpec::Matrix::Fock : BoxSpec::Matrix::Overlap;
    } else {
        throw InputError(fmt::format("matrix is fock or overlap, not '{}'", value));
    }
}

} // namespace

bool isBoxSpec(std::string_view text)
{
    const std::size_t colon = text.find(':');
    return colon != std::string_view::npos && defaultMaterialOf(text.substr(0, colon)) != nullptr;
}

BoxSpec parseBoxSpec(std::string_view text)
{
    try {
        if (!isBoxSpec(text)) {
            throw InputError("a box starts with water:, silicon: or graphene:");
        }
        const std::size_t colon = text.find(':');
        BoxSpec spec{.material = *defaultMaterialOf(text.substr(0, colon))};
        const auto apply = [&](std::string_view key, std::string_view value) { applySetting(spec, key, value); };
        if (!readSettings(text.substr(colon + 1), apply).contains("cells")) {
            throw InputError("give the size, as in cells=2");
        }
        return spec;
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", text, error.what()));
    }
}

void setCells(BoxSpec& spec, std::string_view text)
{
    constexpr Index mostCells = Index{1} << 16;
    std::vector<Index> sides;
    for (const auto side : std::views::split(text, 'x')) {
        sides.push_back(parseWholeSetting("cells", {side.begin(), side.end()}));
    }
    if ((sides.size() != 1 && sides.size() != 3) || std::ranges::min(sides) < 1) {
        throw InputError(fmt::format("cells is one number for a {} or three, as in 64x1x1, from 1 up; not '{}'",
                                     spec.material.isSheet ? "square" : "cube", text));
    }
    spec.cells = sides.size() == 1 ? spec.equilateral(sides[0]).cells : std::array{sides[0], sides[1], sides[2]};
    if (std::ranges::max(sides) > mostCells || spec.cellCount() > mostCells) {
        throw InputError(fmt::format("a box has at most {} cells", mostCells));
    }
}

std::string cellsText(const BoxSpec& spec)
{
    const bool isCube = spec.isEquilateral() && !spec.material.isSheet;
    return fmt::format("{}", fmt::join(std::span(spec.cells).first(isCube ? 1 : 3), "x"));
}

std::string toText(const BoxSpec& spec)
{
    const Material& material = spec.material;
    return fmt::format("{}:cells={}{},matrix={}", material.generator, cellsText(spec),
                       material == *defaultMaterialOf(material.generator) ? ""
                                                                          : fmt::format(",basis={}", material.basis),
                       spec.matrix == BoxSpec::Matrix::Fock ? "fock" : "overlap");
}

} // namespace spamm
