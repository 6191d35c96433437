#pragma once

#include "compute/device/problem.h"
#include "compute/sources/structure.h"

#include <span>

// A number for each row, in the order that is multiplied, and from those a number for each site.
namespace spamm {

/// The valid products of the row's tile row. A workload that holds only the upper triangle is mirrored.
std::vector<double> rowWorkloads(const SparseGrid<std::int32_t>& workload, bool isUpperTriangle, TileSize tile,
                                 Index rows);

/// The norm of each row of A·B − C̃, as the Gaussian probes estimate it: to about an eighth of its size. It is
/// exact for the sites with the largest estimates, so that the first few of those are the right ones.
std::vector<double> rowErrors(const Problem& problem, const MatrixSource& product, const Structure& structure,
                              std::span<const Index> placeOf, const Progress& progress);

/// The diagonal of D·S. A null overlap is the identity.
std::vector<double> rowPopulations(const MatrixSource& density, const MatrixSource* overlap, const Progress& progress);

/// For each column, the norm of its entries in these rows.
std::vector<double> columnNorms(const MatrixSource& matrix, std::span<const Index> rows);

enum class OverRows { Mean, Sum, Norm };

/// `placeOf` says where each given row is in the order of the values.
std::vector<double> siteValues(std::span<const double> ofRows, OverRows how, const Structure& structure,
                               std::span<const Index> placeOf);

} // namespace spamm
