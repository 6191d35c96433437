#pragma once

#include "ui/figures/figure.h"

#include <QRectF>

namespace spamm::ui {

/// From above for a flat structure, and else from a corner.
Camera usualCamera(const Placement& placement);

/// Where a cloud's sites lie in a rectangle, seen from far away.
class Projection {
public:
    struct Spot {
        double x = 0.0;
        double y = 0.0;
        double height = 0.0; ///< Towards the eye, in pixels like the others.

        QPointF pixel() const { return {x, y}; }
    };

    Projection(const Cloud& cloud, const QRectF& rect);

    Spot operator()(const Position& position) const
    {
        const auto along = [&](int axis) {
            const Position& row = m_rows[axis];
            return row[0] * position[0] + row[1] * position[1] + row[2] * position[2] + m_offsets[axis];
        };
        return {along(0), along(1), along(2)};
    }

    double pixelsPerUnit() const { return m_scale; }

    /// Of a site's dot, in pixels.
    double radius() const { return m_radius; }

private:
    std::array<Position, 3> m_rows{};
    Position m_offsets{};
    double m_scale = 1.0;
    double m_radius = 1.0;
};

/// What its dot's radius is multiplied by, for a value at this share of the colours.
inline double dotSize(const Cloud& cloud, double share)
{
    return cloud.stressesPeaks ? 0.3 + 0.9 * share * share : 1.0;
}

/// Where a site's value lies on the colours, from 0 to 1.
inline double shareOf(const Cloud& cloud, Index site)
{
    const double share = cloud.values ? cloud.colours.shareOf(cloud.values->values[site]) : 0.0;
    return share > 0.0 ? std::min(share, 1.0) : 0.0;
}

/// The one in front under the pixel.
std::optional<Index> siteAt(const Cloud& cloud, const QRectF& rect, QPointF pixel);

} // namespace spamm::ui
