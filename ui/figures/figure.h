#pragma once

#include "compute/matrix/analysis/cut.h"
#include "ui/model/details.h"
#include "ui/model/results.h"
#include "ui/model/view_settings.h"

#include <algorithm>
#include <numbers>
#include <variant>

// A figure is plain data: the window, the exports and the CSV files are all made from the same description.

namespace spamm::ui {

struct Point {
    double x = 0.0;
    double y = 0.0;

    bool operator==(const Point&) const = default;
};

struct Axis {
    /// FloatBits has the three values 16, 32 and 64, which read as fp16, fp32 and fp64.
    enum class Format { Number, Whole, Percent, Factor, FloatBits };

    QString label;
    Interval range; ///< Not empty, and positive on a log axis.
    bool log = false;
    Format format = Format::Number;

    /// Where a value lies, from 0 at the low end to 1 at the high end, and back.
    double shareOf(double value) const;
    double valueAt(double share) const;

    bool operator==(const Axis&) const = default;
};

/// One side of a map, in tiles. Tile t reaches from t − 0.5 to t + 0.5.
struct MapSide {
    Dimension dimension = Dimension::I;
    Axis axis;
    Index elements = 0;

    bool operator==(const MapSide&) const = default;
};

/// The row of A or column of B that feeds the selected tile of C.
struct Strip {
    Index position = 0;
    std::vector<bool> kept; ///< For each l.

    bool operator==(const Strip&) const = default;
};

struct Map {
    TileMap values;
    MapSide rows;
    MapSide cols;
    Index tileEdge = 0;
    Axis colours;
    bool coloursLocked = false;
    std::optional<Strip> strip;
    std::optional<Tile> selected;
    std::vector<Index> owners; ///< The device of each tile row, or empty.
    Index devices = 0;
    QString ownerLabel = "Predicted GPU";
    QStringList ownerNotes; ///< For each of them, or empty.
    QString name;           ///< Of its matrix.

    /// Its columns are offsets from the diagonal, so that a narrow band fills the picture.
    bool alongDiagonal = false;

    Ramp ramp = Ramp::Viridis;
    double threshold = 0.0; ///< Marked on the colour bar of a factor's norms.

    /// Where the unused tiles are dimmed: for each l, the largest norm that they would be multiplied by.
    std::shared_ptr<const std::vector<double>> partners;

    EntriesPtr entries;     ///< Drawn in place of the tiles, where all that are in sight are among them.
    PlacementPtr placement; ///< Of the rows, and of the columns if there are as many.
    std::vector<Index> lit; ///< The tile rows that the selected site has rows in.

    /// Where a tile lies along the axis of the columns, and back.
    Index placeOf(Tile tile) const { return alongDiagonal ? offsetOf(tile.row, tile.col, values.rows()) : tile.col; }
    Tile tileAt(Index row, Index place) const
    {
        return {row, alongDiagonal ? (row + place + values.rows()) % values.rows() : place};
    }

    bool hasPlacedColumns() const { return placement && cols.elements == rows.elements; }
    bool isOfProduct() const { return rows.dimension == Dimension::I && cols.dimension == Dimension::J; }
    bool operator==(const Map&) const = default;
};

/// The theme gives each its colour.
enum class Ink { Primary, Secondary, Accent, Neutral, Faint, Pin1, Pin2, Pin3, Pin4, Pin5, Pin6, Pin7 };

/// Of the arithmetic of 16, 32 or 64 bits that is nearest on a log scale. The three differ in lightness too, so that
/// single cells of a map can be told apart.
inline Ink inkOfArithmetic(double bits)
{
    const Ink ofNarrow = bits > 16.0 * std::numbers::sqrt2 ? Ink::Primary : Ink::Pin1;
    return bits > 32.0 * std::numbers::sqrt2 ? Ink::Pin7 : ofNarrow;
}

/// For Bars, each point is the left edge and height of a bar, and the last closes the last bar.
enum class Line { None, Solid, Dashed, Dotted, DashDot, LongDash, Bars };
enum class Mark { None, Dot, Ring, Diamond, Square, Triangle, Plus, Wedge, Hourglass, Star, Cross, Zero };

struct Style {
    Ink ink = Ink::Primary;
    Line line = Line::Solid;
    Mark mark = Mark::None;
    bool isMinor = false; ///< Thin and hollow, as the further quantities of a compared run are.

    bool operator==(const Style&) const = default;
};

struct Series {
    QString name;
    Style style;
    std::vector<Point> points;
    bool onRightAxis = false;
    QString run; ///< Set where runs are compared: then ink and mark tell the run.
    bool isHidden = false;
    std::vector<Interval> spread = {}; ///< Of the y of each point, or empty.
    QString tag = {};                  ///< Makes it a level, and is written at its right end.
    std::vector<Point> doubtful = {};  ///< Those of its points that get a question mark.

    /// A level has one point, and runs from there to the right edge. From the left edge, if its x is 0.
    bool isLevel() const { return !tag.isEmpty(); }

    bool operator==(const Series&) const = default;
};

/// Of whatever marks the present cut in a chart.
inline constexpr const char* cursorName = "chosen";

/// A line across the whole chart.
struct Guide {
    QString name; ///< Empty for one that needs no entry in the legend.
    Style style;
    Qt::Orientation orientation = Qt::Horizontal;
    double value = 0.0;
    bool isHidden = false;

    bool operator==(const Guide&) const = default;
};

/// What pointing near a place in a chart tells.
struct Remark {
    Point point;
    QString text;

    bool operator==(const Remark&) const = default;
};

/// A named stretch of the x axis.
struct Phase {
    QString name;
    Interval range;

    bool operator==(const Phase&) const = default;
};

struct Chart {
    Axis x;
    Axis y;
    std::optional<Axis> right;
    std::vector<Series> series;
    std::vector<Guide> guides;
    std::vector<Remark> remarks;
    std::vector<Phase> phases; ///< From left to right.

    /// The cut that a click at a point asks for: the coordinate itself, or the target of the nearest of `stops`.
    std::optional<Cut::Kind> steers;
    Qt::Orientation steeredAlong = Qt::Horizontal;
    std::vector<Point> stops; ///< Of x and target ratio.
    bool choosesStep = false; ///< Its x is the step of an iteration, which a click shows.
    bool marksZeros = true;
    bool namesMatter = false; ///< Those of the series say more than the axes do, such as the baseline of a speed-up.

    bool comparesRuns() const
    {
        return std::ranges::any_of(series, [](const Series& one) { return !one.run.isEmpty(); });
    }

    const Axis& axisOf(const Series& one) const { return one.onRightAxis && right ? *right : y; }
    bool operator==(const Chart&) const = default;
};

/// The sites of a structure, each in the colour of its number.
struct Cloud {
    PlacementPtr placement;
    std::shared_ptr<const SiteColours> values; ///< Null while they are computed.
    Axis colours;
    Ramp ramp = Ramp::Viridis;
    Camera camera;
    bool stressesPeaks = false; ///< Smaller values get smaller dots, so that the large ones show from within.
    std::vector<Index> named;   ///< Ringed and labelled, in front of all others.
    std::vector<Index> ofRows;  ///< Those of the selected tile. All others are then pale.
    std::vector<Index> ofCols;

    bool operator==(const Cloud&) const = default;
};

/// Stands in for a figure that cannot be drawn, and says why.
struct Absence {
    QString reason;
    bool needsMatrices = false;

    bool operator==(const Absence&) const = default;
};

struct Figure {
    QString title;
    std::variant<Absence, Map, Chart, Cloud> content;
    QString outdated;       ///< Set where the content is not that of the present settings.
    bool isPartial = false; ///< Its measurement is still running, or was stopped.

    const Cloud* cloud() const { return std::get_if<Cloud>(&content); }
    bool isExportable() const { return absence() == nullptr && outdated.isEmpty() && !isPartial; }
    const Map* map() const { return std::get_if<Map>(&content); }
    const Chart* chart() const { return std::get_if<Chart>(&content); }
    const Absence* absence() const { return std::get_if<Absence>(&content); }

    bool operator==(const Figure&) const = default;
};

} // namespace spamm::ui
