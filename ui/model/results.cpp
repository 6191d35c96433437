#include "ui/model/results.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace spamm::ui {

TileMap TileMap::of(std::shared_ptr<const Grid<double>> cells)
{
    double smallest = std::numeric_limits<double>::infinity();
    double largest = 0.0;
    for (const double value : cells->cells()) {
        if (value > 0.0 && std::isfinite(value)) {
            smallest = std::min(smallest, value);
            largest = std::max(largest, value);
        }
    }
    return {std::move(cells), std::min(smallest, largest), largest};
}

TileMap TileMap::of(Grid<double> cells)
{
    return of(std::make_shared<const Grid<double>>(std::move(cells)));
}

bool isLiftedByTies(double targetRatio, Index validProducts, Index totalProducts)
{
    const double asked = std::max(1.0, std::round(targetRatio * static_cast<double>(totalProducts)));
    return static_cast<double>(validProducts) > 1.01 * asked;
}

} // namespace spamm::ui
