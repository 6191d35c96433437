#pragma once

#include "compute/core/index.h"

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

/// How the results are looked at. Changing it computes nothing.
struct ViewSettings {
    bool logTargets = true;                   ///< Of the slider and of the curves' target axis.
    std::map<Dimension, Interval> zoom;       ///< In elements, so that it outlives a change of tile size.
    std::map<QString, ColourSetting> colours; ///< By figure key, where the user has chosen.
    std::optional<Tile> selected;             ///< Of C.
    std::optional<Index> step;                ///< Of an iteration, from 1. By default the newest.
    QStringList frontFigures;                 ///< Keys of the figures that the user has brought to the front.

    bool operator==(const ViewSettings&) const = default;
};

} // namespace spamm::ui
