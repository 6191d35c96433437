#include "compute/io/structure/orbital_counts.h"

#include "compute/core/errors.h"
#include "compute/io/text/number_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace spamm {
namespace {

constexpr std::array<std::string_view, 18> lightElements{"H",  "He", "Li", "Be", "B",  "C", "N", "O",  "F",
                                                         "Ne", "Na", "Mg", "Al", "Si", "P", "S", "Cl", "Ar"};

/// The orbitals of H, of B to F, and of Al to Cl. Other elements differ too much between the variants of a basis.
struct BasisSet {
    std::string_view name;
    std::array<Index, 3> orbitals;
};

constexpr std::array basisSets{BasisSet{"a valence basis of s and p orbitals", {1, 4, 4}},
                               BasisSet{"GFN2-xTB", {1, 4, 9}},
                               BasisSet{"GFN1-xTB", {2, 4, 9}},
                               BasisSet{"STO-3G", {1, 5, 9}},
                               BasisSet{"6-31G", {2, 9, 13}},
                               BasisSet{"6-31G*", {2, 14, 18}},
                               BasisSet{"Cartesian 6-31G*", {2, 15, 19}},
                               BasisSet{"def2-SVP, cc-pVDZ or 6-31G**", {5, 14, 18}},
                               BasisSet{"a Cartesian double-zeta basis", {5, 15, 19}},
                               BasisSet{"DZVP", {5, 13, 13}},
                               BasisSet{"def2-TZVP", {6, 31, 37}},
                               BasisSet{"cc-pVTZ", {14, 30, 34}}};

/// Empty if the basis lacks one of the species.
std::vector<Index> countsIn(const BasisSet& basis, std::span<const std::string> species)
{
    std::vector<Index> counts;
    for (const std::string& symbol : species) {
        const auto number = std::ranges::find(lightElements, symbol) - lightElements.begin() + 1;
        const bool isInPBlock = (number >= 5 && number <= 9) || (number >= 13 && number <= 17);
        if (number != 1 && !isInPBlock) {
            return {};
        }
        counts.push_back(basis.orbitals.at((number + 5) / 8));
    }
    return counts;
}

} // namespace

OrbitalCounts orbitalCountsOf(std::span<const std::string> species, Index rows)
{
    const Index atoms = std::ssize(species);
    if (rows == atoms || (rows % atoms == 0 && std::ranges::count(species, species.front()) == atoms)) {
        return {std::vector<Index>(atoms, rows / atoms), {}};
    }
    std::vector<OrbitalCounts> fitting;
    if (rows == 3 * atoms) {
        fitting.push_back({std::vector<Index>(atoms, 3), "a Hessian"});
    }
    for (const BasisSet& basis : basisSets) {
        std::vector<Index> counts = countsIn(basis, species);
        if (std::reduce(counts.begin(), counts.end()) == rows &&
            std::ranges::count(fitting, counts, &OrbitalCounts::ofAtoms) == 0) {
            fitting.push_back({std::move(counts), std::string(basis.name)});
        }
    }
    if (fitting.size() != 1) {
        throw InputError(fmt::format(
            "the {} rows of the matrix fit these {} atoms {}. Give each atom's rows in a fifth column, with "
            "Properties=species:S:1:pos:R:3:orbitals:I:1 in line 2",
            rows, atoms,
            fitting.empty() ? "in none of the usual basis sets"
                            : fmt::format("both as in {} and as in {}", fitting[0].note, fitting[1].note)));
    }
    fitting.front().note = fmt::format("the rows are dealt to the atoms as in {}", fitting.front().note);
    return fitting.front();
}

std::string speciesFrom(std::string_view word)
{
    if (const Index number = parseCount(word).value_or(0); number > 0) {
        return number <= std::ssize(lightElements) ? std::string(lightElements.at(number - 1))
                                                   : fmt::format("Z={}", number);
    }
    std::string symbol = lowerCase(word.substr(0, word.find_first_of("0123456789_", 1)));
    if (symbol.front() >= 'a' && symbol.front() <= 'z') {
        symbol.front() = static_cast<char>(symbol.front() - 'a' + 'A');
    }
    return symbol;
}

} // namespace spamm
