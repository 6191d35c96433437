#pragma once

#include "compute/core/index.h"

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

/// How figures are exported. Sizes are in millimetres, and the usual ones where they are not set.
struct PageSettings {
    static constexpr int mostColumns = 6;

    std::optional<QSizeF> figureSize;
    double magnification = 1.0; ///< Of text and lines.
    bool titles = true;
    bool caption = true;
    QStringList sheet;      ///< The keys of its figures, in their order. Empty for all that are there.
    Index sheetColumns = 0; ///< 0 for the usual number.
    std::optional<QSizeF> sheetSize;

    bool operator==(const PageSettings&) const = default;
};

/// How the results are looked at. Changing it computes nothing.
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

    bool operator==(const ViewSettings&) const = default;
};

} // namespace spamm::ui
