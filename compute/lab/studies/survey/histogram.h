#pragma once

#include "compute/matrix/analysis/product_index.h"

namespace spamm {

/// Of the positive norm products. Bin b holds those from edges[b] up to, but not including, edges[b + 1].
struct Histogram {
    std::vector<double> edges;
    std::vector<Index> counts;
};

Histogram histogramOf(const ProductIndex& products, const Progress& progress);

} // namespace spamm
