#include "ui/figures/projection.h"

#include <cmath>

namespace spamm::ui {
namespace {

Position extentsOf(const Placement& placement)
{
    Position extents{};
    std::ranges::transform(placement.high, placement.low, extents.begin(), std::minus());
    return extents;
}

/// To the right, downwards and towards the eye.
std::array<Position, 3> directionsOf(const Camera& camera)
{
    const double cy = std::cos(camera.yaw);
    const double sy = std::sin(camera.yaw);
    const double cp = std::cos(camera.pitch);
    const double sp = std::sin(camera.pitch);
    return {{{cy, 0.0, sy}, {-sp * sy, -cp, sp * cy}, {-cp * sy, sp, cp * cy}}};
}

/// The mean distance between neighbours, in as many dimensions as the structure fills.
double spacingOf(const Placement& placement)
{
    Position extents = extentsOf(placement);
    std::ranges::sort(extents, std::greater());
    double spacing = 0.0;
    double room = 1.0 / static_cast<double>(placement.structure().sites());
    for (int dimensions = 1; dimensions <= 3; ++dimensions) {
        room *= extents.at(dimensions - 1);
        spacing = std::max(spacing, std::pow(room, 1.0 / dimensions));
    }
    return spacing > 0.0 ? spacing : 1.0;
}

} // namespace

Camera usualCamera(const Placement& placement)
{
    const Position extents = extentsOf(placement);
    return extents[2] < 0.05 * std::min(extents[0], extents[1]) ? Camera{0.0, 0.0} : Camera();
}

Projection::Projection(const Cloud& cloud, const QRectF& rect) : m_rows(directionsOf(cloud.camera))
{
    const Placement& placement = *cloud.placement;
    const Position extents = extentsOf(placement);
    const double spacing = spacingOf(placement);
    // It fits as it is first seen, and keeps that size while it turns.
    const std::array<Position, 3> usual = directionsOf(usualCamera(placement));
    const auto spanAlong = [&](const Position& direction) {
        return 2 * spacing + std::abs(direction[0]) * extents[0] + std::abs(direction[1]) * extents[1] +
               std::abs(direction[2]) * extents[2];
    };
    m_scale = cloud.camera.zoom * std::min(rect.width() / spanAlong(usual[0]), rect.height() / spanAlong(usual[1]));
    m_radius = std::min(0.36 * spacing * m_scale, 0.04 * rect.height());
    m_offsets = {rect.center().x() + cloud.camera.shift.x() * rect.width(),
                 rect.center().y() + cloud.camera.shift.y() * rect.height(), 0.0};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        for (std::size_t part = 0; part < 3; ++part) {
            m_rows.at(axis).at(part) *= m_scale;
            m_offsets.at(axis) -= m_rows.at(axis).at(part) * (placement.low.at(part) + extents.at(part) / 2);
        }
    }
}

std::optional<Index> siteAt(const Cloud& cloud, const QRectF& rect, QPointF pixel)
{
    const Projection project(cloud, rect);
    const std::vector<Position>& positions = cloud.placement->structure().positions;
    const auto isWithin = [&](const Projection::Spot& spot, double reach) {
        return (spot.x - pixel.x()) * (spot.x - pixel.x()) + (spot.y - pixel.y()) * (spot.y - pixel.y()) <=
               reach * reach;
    };
    for (const std::vector<Index>* inFront : {&cloud.named, &cloud.ofRows, &cloud.ofCols}) {
        for (const Index site : *inFront) {
            if (isWithin(project(positions[site]), std::max(project.radius(), 4.0))) {
                return site;
            }
        }
    }
    std::optional<Index> found;
    double highest = -std::numeric_limits<double>::infinity();
    for (Index site = 0; site < std::ssize(positions); ++site) {
        const Projection::Spot spot = project(positions[site]);
        if (spot.height > highest && isWithin(spot, std::max(1.2 * project.radius(), 2.0)) &&
            isWithin(spot, std::max(project.radius() * dotSize(cloud, shareOf(cloud, site)), 2.0))) {
            highest = spot.height;
            found = site;
        }
    }
    return found;
}

} // namespace spamm::ui
