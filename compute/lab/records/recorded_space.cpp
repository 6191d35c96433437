#include "compute/lab/records/recorded_space.h"

#include "compute/io/numpy/npy_header.h"

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

/// Those of a site: x, y, z, its rows, and its place in the list of species.
constexpr Index siteColumns = 5;

void transferLattice(const JsonPlace& json, std::optional<Lattice>& given)
{
    if (!json.holds(given.has_value())) {
        return;
    }
    Lattice& lattice = given ? *given : given.emplace();
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const JsonPlace vector = json[std::string(1, "abc"[axis])];
        for (std::size_t part = 0; part < 3; ++part) {
            transfer(vector[std::string(1, "xyz"[part])], lattice.vectors.at(axis).at(part));
        }
        transfer(vector["periodic"], lattice.isPeriodic.at(axis));
    }
}

ZipMember memberOf(std::string name, const std::vector<Index>& shape, const std::vector<double>& values)
{
    return {std::move(name), npyPreamble("f8", shape) + std::string(reinterpret_cast<const char*>(values.data()),
                                                                    values.size() * sizeof(double))};
}

bool isCountBelow(double number, Index limit)
{
    return number >= 0.0 && number < static_cast<double>(limit) && number == std::floor(number);
}

} // namespace

void putSpace(const JsonPlace& json, const Record& run, const std::string& folder, std::vector<ZipMember>& members)
{
    const Structure& structure = run.space->structure;
    std::vector<std::string> species;
    std::vector<double> sites;
    for (Index site = 0; site < structure.sites(); ++site) {
        const auto kind =
            structure.hasAtoms() ? std::ranges::find(species, structure.species[site]) - species.begin() : 0;
        if (structure.hasAtoms() && kind == std::ssize(species)) {
            species.push_back(structure.species[site]);
        }
        const auto [x, y, z] = structure.positions[site];
        sites.insert(sites.end(),
                     {x, y, z, static_cast<double>(structure.rowsOf(site).count), static_cast<double>(kind)});
    }
    members.push_back(memberOf(folder + "/sites.npy", {structure.sites(), siteColumns}, sites));
    const bool isReordered = run.reordering && run.reordering->changesOrder();
    if (isReordered) {
        const Permutation& order = run.reordering->permutation;
        members.push_back(memberOf(folder + "/order.npy", {std::ssize(order)}, {order.begin(), order.end()}));
    }
    json["arrays"].derive(folder);
    json["reordered"].derive(isReordered);
    transferEach(json["species"], species, std::mem_fn(&JsonPlace::passFileName));
    std::optional<Lattice> lattice = structure.lattice;
    transferLattice(json["lattice"], lattice);
    std::vector<DecayPoint> decay = run.space->decay;
    transfer(json["decay"], decay);
}

void readSpace(const JsonPlace& json, const ArrayReader& readArray, RecordedRun& run)
{
    const auto space = std::make_shared<Space>();
    Structure& structure = space->structure;
    std::string folder;
    bool isReordered = false;
    std::vector<std::string> species;
    transfer(json["arrays"], folder);
    transfer(json["reordered"], isReordered);
    transferEach(json["species"], species, std::mem_fn(&JsonPlace::passFileName));
    transferLattice(json["lattice"], structure.lattice);
    transfer(json["decay"], space->decay);
    const auto require = [&](bool holds) {
        if (!holds) {
            json["arrays"].refuse("the places of the matrix's rows");
        }
    };
    const Index rows = run.shape.m;
    const std::vector<double> sites = readArray(folder + "/sites.npy");
    for (Index first = 0; first + siteColumns <= std::ssize(sites); first += siteColumns) {
        const double* site = &sites[first];
        require(isCountBelow(site[3], rows + 1) && (species.empty() || isCountBelow(site[4], std::ssize(species))));
        structure.add({site[0], site[1], site[2]}, static_cast<Index>(site[3]));
        if (!species.empty()) {
            structure.species.push_back(species[static_cast<std::size_t>(site[4])]);
        }
    }
    require(structure.rows() == rows);
    if (isReordered) {
        const std::vector<double> order = readArray(folder + "/order.npy");
        require(std::ssize(order) == rows &&
                std::ranges::all_of(order, [rows](double row) { return isCountBelow(row, rows); }));
        run.order.assign(order.begin(), order.end());
    }
    run.space = space;
}

} // namespace spamm
