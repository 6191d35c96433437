#include "ui/plot/cloud_image.h"

#include "ui/figures/projection.h"

#include <cmath>
#include <limits>

namespace spamm::ui {
namespace {

constexpr int colourSteps = 64;
constexpr float farthest = std::numeric_limits<float>::lowest();

/// Pixels with how far each is towards the eye.
struct Relief {
    int width = 0;
    int rows = 0;
    std::vector<float> heights;
    std::vector<QRgb> colours;

    Relief(int cols, int lines)
        : width(cols), rows(lines), heights(static_cast<std::size_t>(cols) * lines, farthest), colours(heights.size())
    {
    }

    /// Keeps whichever is nearer. It has no branch, so it takes several pixels at a time.
    void add(const Relief& part, int left, int top, float lift)
    {
        for (int row = 0, count = part.rows, cols = part.width; row < count; ++row) {
            float* __restrict height = &heights[(top + row) * width + left];
            QRgb* __restrict colour = &colours[(top + row) * width + left];
            const float* partHeight = &part.heights[Index{row} * cols];
            const QRgb* partColour = &part.colours[Index{row} * cols];
            for (int col = 0; col < cols; ++col) {
                const float own = partHeight[col] + lift;
                const QRgb isNearer = own > height[col] ? ~QRgb{} : QRgb{};
                colour[col] = (partColour[col] & isNearer) | (colour[col] & ~isNearer);
                height[col] = std::max(height[col], own);
            }
        }
    }
};

/// Darker towards its rim. Its centre is as far from the left as from the top.
Relief ballOf(double radius, QRgb colour)
{
    const auto reach = static_cast<int>(radius);
    Relief ball(reach == 0 ? 1 : static_cast<int>(roundUp(2 * reach + 1, 4)), 2 * reach + 1);
    for (int y = -reach; y <= reach; ++y) {
        for (int x = -reach; x <= reach; ++x) {
            if (const double square = radius * radius - x * x - y * y; square >= 0.0) {
                const int at = (y + reach) * ball.width + x + reach;
                const double rim = radius < 1.5 ? 0.0 : 1.0 - std::sqrt(square) / radius;
                ball.heights[at] = static_cast<float>(std::sqrt(square));
                ball.colours[at] = blended(colour, qRgb(0, 0, 0), static_cast<int>(8 * rim));
            }
        }
    }
    return ball;
}

} // namespace

QImage cloudImage(const Cloud& cloud, QSize size, const Theme& theme)
{
    const Projection project(cloud, QRectF(QPointF(), size));
    std::vector<Relief> balls;
    for (int step = 0; step < colourSteps; ++step) {
        const double share = step / (colourSteps - 1.0);
        const QRgb colour = cloud.values ? rampColour(share, cloud.ramp) : theme.colourOf(Ink::Faint).rgb();
        balls.push_back(ballOf(std::max(project.radius() * dotSize(cloud, share), 0.5),
                               cloud.ofRows.empty() ? colour : blended(colour, theme.ground().rgb(), 12)));
    }
    // A margin takes the balls that the edge cuts.
    const int reach = balls.back().rows / 2;
    const int margin = 2 * reach + 4;
    Relief scene(size.width() + 2 * margin, size.height() + 2 * margin);
    const std::vector<Position>& positions = cloud.placement->structure().positions;
    for (Index site = 0; site < std::ssize(positions); ++site) {
        const Projection::Spot spot = project(positions[site]);
        if (spot.x >= -reach && spot.x < size.width() + reach && spot.y >= -reach && spot.y < size.height() + reach) {
            const Relief& ball = balls[std::min(static_cast<int>(shareOf(cloud, site) * colourSteps), colourSteps - 1)];
            const int corner = margin - ball.rows / 2;
            scene.add(ball, static_cast<int>(spot.x + corner), static_cast<int>(spot.y + corner),
                      static_cast<float>(spot.height));
        }
    }
    QImage image(size, QImage::Format_ARGB32_Premultiplied);
    for (int y = 0; y < size.height(); ++y) {
        std::copy_n(&scene.colours[(y + margin) * scene.width + margin], size.width(),
                    reinterpret_cast<QRgb*>(image.scanLine(y)));
    }
    return image;
}

} // namespace spamm::ui
