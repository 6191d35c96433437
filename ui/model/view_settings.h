#pragma once

#include "compute/core/index.h"

#include <QPointF>
#include <QSizeF>
#include <QString>
#include <QStringList>

#include <map>
#include <optional>

namespace spamm::ui {

struct Interval {
    double low = 0.0;
    double high = 1.0;

    double size() const { return high - low; }
    bool operator==(const Interval&) const = default;
};

/// The indices of a[i,l]·b[l,j]. Maps that share one share its zoom.
enum class Dimension { I, L, J };

struct Tile {
    Index row = 0;
    Index col = 0;

    bool operator==(const Tile&) const = default;
};

struct ColourSetting {
    bool log = true;
    std::optional<Interval> locked;

    bool operator==(const ColourSetting&) const = default;
};

struct ChartSetting {
    std::map<QString, Interval> ranges; ///< By the label of the axis, where the user has chosen.
    std::map<QString, bool> shown;      ///< By the text in the legend, likewise.

    bool operator==(const ChartSetting&) const = default;
};

/// What stands in place of a title, a label or an entry of the legend.
using Wording = std::map<QString, QString>;

/// How figures are exported. Sizes are in millimetres, and the usual ones where they are not set.
struct PageSettings {
    static constexpr int mostColumns = 6;

    std::optional<QSizeF> figureSize;
    double magnification = 1.0;   ///< Of text and lines.
    std::optional<double> points; ///< The size of the text. By default it follows from that and the room.
    bool titles = true;
    bool caption = true;
    QStringList sheet;      ///< The keys of its figures, in their order. Empty for those that the window shows.
    Index sheetColumns = 0; ///< 0 for the usual number.
    std::optional<QSizeF> sheetSize;
    bool cursors = true; ///< The marks of the cut, of zeros and of doubts, which help on screen and puzzle a reader.
    bool errorBars = true;
    std::map<QString, Wording> texts; ///< By figure key.

    bool operator==(const PageSettings&) const = default;
};

enum class Ramp { Viridis, Magma, Cividis, Greys };

enum class SiteQuantity { Workload, Error, Population, Row, Rank };

/// In radians, about the vertical axis and then the horizontal one.
struct Camera {
    static constexpr double leastZoom = 0.25;
    static constexpr double mostZoom = 1000.0;

    double yaw = 0.5;
    double pitch = 0.35;
    double zoom = 1.0;
    QPointF shift = {}; ///< In widths and heights of the picture.

    bool operator==(const Camera&) const = default;
};

struct SpaceView {
    SiteQuantity quantity = SiteQuantity::Workload;
    std::optional<Camera> camera; ///< By default from above for a flat structure, and else from a corner.
    std::optional<Index> site;    ///< The selected one.

    bool operator==(const SpaceView&) const = default;
};

/// The key of the one figure that costs a product, which is therefore computed only while that is in front.
inline constexpr const char* resultFigure = "result";

/// How the results are looked at.
struct ViewSettings {
    bool logTargets = true;                   ///< Of the slider and of the curves' target axis.
    std::map<Dimension, Interval> zoom;       ///< In elements, so that it outlives a change of tile size.
    std::map<QString, ColourSetting> colours; ///< By figure key, where the user has chosen.
    std::optional<Tile> selected;             ///< Of C.
    std::optional<Index> step;                ///< Of an iteration, from 1. By default the newest.
    QStringList frontFigures;                 ///< Keys of the figures that the user has brought to the front.
    std::map<QString, ChartSetting> charts;   ///< By figure key.
    std::optional<bool> alongDiagonal; ///< How square maps are drawn. By default so, if they would be a hairline.
    QString enlarged;                  ///< The key of a figure whose panel fills the window, or empty.
    PageSettings page;
    SpaceView space;
    bool dimsUnused = false; ///< The tiles of A and B that have no valid product.
    Ramp ramp = Ramp::Viridis;

    bool operator==(const ViewSettings&) const = default;
};

} // namespace spamm::ui
