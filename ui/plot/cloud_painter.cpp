#include "ui/plot/cloud_painter.h"

#include "ui/figures/projection.h"
#include "ui/plot/cloud_image.h"
#include "ui/plot/pixel_painting.h"
#include "ui/text/number_text.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

namespace spamm::ui {
namespace {

/// Around the middle of the sites, since a file may have them anywhere among the periodic images.
void paintLattice(QPainter& painter, const Placement& placement, const Projection& project, const Theme& theme)
{
    const std::optional<Lattice>& lattice = placement.structure().lattice;
    if (!lattice || !placement.structure().isPeriodic()) {
        return;
    }
    const auto cornerAt = [&](unsigned corner) {
        Position position{};
        for (unsigned part = 0; part < 3; ++part) {
            position.at(part) = (placement.low.at(part) + placement.high.at(part)) / 2;
            for (unsigned axis = 0; axis < 3; ++axis) {
                const double side = lattice->isPeriodic.at(axis) ? lattice->vectors.at(axis).at(part) : 0.0;
                position.at(part) += ((corner >> axis & 1U) - 0.5) * side;
            }
        }
        return project(position).pixel();
    };
    painter.setPen(QPen(theme.axis(), 0.8));
    for (unsigned corner = 0; corner < 8; ++corner) {
        for (const unsigned axis : {1U, 2U, 4U}) {
            if ((corner & axis) == 0) {
                painter.drawLine(cornerAt(corner), cornerAt(corner | axis));
            }
        }
    }
}

void paintScale(QPainter& painter, const Structure& structure, const Projection& project, const QRectF& rect,
                const Theme& theme)
{
    const double most = 0.15 * rect.width() / project.pixelsPerUnit();
    double length = std::pow(10.0, std::floor(std::log10(most)));
    length *= most >= 5 * length ? 5 : std::min(std::floor(most / length), 2.0);
    const QPointF start(rect.left() + 2, rect.bottom() - 2);
    painter.setPen(QPen(theme.text(), 2.0, Qt::SolidLine, Qt::FlatCap));
    painter.drawLine(start, start + QPointF(length * project.pixelsPerUnit(), 0));
    painter.drawText(start - QPointF(0, 5), numberText(length) + (structure.hasAtoms() ? " Å" : ""));
}

/// The nearest place around the centre that lies within the picture and covers nothing, if there is one.
QRectF freePlace(QPointF centre, double radius, QSizeF size, const QRectF& picture, std::span<const QRectF> taken)
{
    constexpr int directions = 8;
    constexpr int rings = 6;
    const auto placeAt = [&](int number) {
        const int ring = number / directions;
        const double angle = 2 * std::numbers::pi * (number - 1) / directions;
        const double gap = radius + 6 + ring * size.height();
        QRectF box(QPointF(), size);
        box.moveCenter(
            centre + QPointF(std::cos(angle) * (gap + size.width() / 2), std::sin(angle) * (gap + size.height() / 2)));
        return box;
    };
    for (int number = 0; number < rings * directions; ++number) {
        if (const QRectF box = placeAt(number);
            picture.contains(box) &&
            std::ranges::none_of(taken, [&](const QRectF& one) { return one.intersects(box); })) {
            return box;
        }
    }
    return placeAt(0);
}

/// Each near its site, and clear of the other named ones and their names.
void paintNames(QPainter& painter, const Cloud& cloud, const Projection& project, const QRectF& rect,
                const Theme& theme)
{
    const Structure& structure = cloud.placement->structure();
    const double radius = std::max(1.2 * project.radius(), 3.5);
    std::vector<QRectF> taken(cloud.named.size());
    std::ranges::transform(cloud.named, taken.begin(), [&](Index site) {
        return QRectF(project(structure.positions[site]).pixel() - QPointF(radius, radius),
                      QSizeF(2 * radius, 2 * radius));
    });
    std::vector<std::pair<QRectF, QString>> labels;
    for (const Index site : cloud.named) {
        const QPointF centre = project(structure.positions[site]).pixel();
        if (!rect.contains(centre)) {
            continue;
        }
        const QString name = toQString(structure.nameOf(site));
        const QRectF box =
            freePlace(centre, radius, QFontMetricsF(painter.font()).size(0, name) + QSizeF(6, 0), rect, taken);
        taken.push_back(box);
        labels.emplace_back(box, name);
        painter.setPen(QPen(theme.colourOf(Ink::Accent), 1.4));
        painter.drawLine(centre, box.center());
        painter.setBrush(cloud.values ? QColor(rampColour(shareOf(cloud, site), cloud.ramp)) : theme.ground());
        painter.drawEllipse(centre, radius, radius);
    }
    for (const auto& [box, name] : labels) {
        painter.setPen(QPen(theme.colourOf(Ink::Accent), 0.8));
        painter.setBrush(theme.ground());
        painter.drawRoundedRect(box, 3, 3);
        painter.setPen(theme.text());
        painter.drawText(box, Qt::AlignCenter, name);
    }
}

void paintSelection(QPainter& painter, const Cloud& cloud, const Projection& project, const QRectF& rect,
                    const Theme& theme)
{
    const double radius = std::max(project.radius(), 2.5);
    const double lineHeight = painter.fontMetrics().height();
    QRectF line(rect.topLeft(), QSizeF(rect.width(), lineHeight));
    for (const auto& [sites, ink, name] : {std::tuple(&cloud.ofRows, Ink::Accent, "● rows of the tile"),
                                           {&cloud.ofCols, Ink::Primary, "● its columns"}}) {
        if (sites->empty() || (sites == &cloud.ofCols && cloud.ofCols == cloud.ofRows)) {
            continue;
        }
        painter.setPen(QPen(theme.ground(), 0.8));
        painter.setBrush(theme.colourOf(ink));
        for (const Index site : *sites) {
            painter.drawEllipse(project(cloud.placement->structure().positions[site]).pixel(), radius, radius);
        }
        painter.setPen(theme.colourOf(ink));
        painter.drawText(line, name);
        line.translate(0, lineHeight);
    }
}

} // namespace

void paintCloud(QPainter& painter, const Cloud& cloud, const QRectF& rect, const Theme& theme, int oversampling)
{
    const Projection project(cloud, rect);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.save();
    painter.setClipRect(rect);
    paintLattice(painter, *cloud.placement, project, theme);
    paintPixels(painter, rect, oversampling, [&](QSize size) {
        // Few sites leave time to smooth their edges.
        return oversampling > 1 || cloud.placement->hasManySites() || size.width() > 1000
                   ? cloudImage(cloud, size, theme)
                   : cloudImage(cloud, 2 * size, theme).scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
    });
    paintSelection(painter, cloud, project, rect, theme);
    paintNames(painter, cloud, project, rect, theme);
    paintScale(painter, cloud.placement->structure(), project, rect, theme);
    painter.restore();
    if (cloud.values) {
        paintRamp(painter, {rect.right() + colourBarGap, rect.top(), colourBarWidth, rect.height()}, cloud.colours,
                  cloud.ramp, theme, oversampling);
    }
}

} // namespace spamm::ui
