#pragma once

#include "ui/figures/figure.h"
#include "ui/model/state.h"

namespace spamm::ui {

/// The names of the figures in session files and of their exports.
namespace keys {
inline constexpr const char* normsA = "norms-a";
inline constexpr const char* normsB = "norms-b";
inline constexpr const char* workload = "workload";
inline constexpr const char* boundMap = "bound-map";
inline constexpr const char* errorMap = "error-map";
inline constexpr const char* validRatio = "valid-ratio";
inline constexpr const char* histogram = "histogram";
inline constexpr const char* tileProducts = "tile-products";
inline constexpr const char* error = "error";
inline constexpr const char* speedup = "speedup";
inline constexpr const char* speedupByError = "speedup-by-error";
} // namespace keys

/// The places of the window, row by row. Figures of one place are its tabs.
enum class Place { MapOfA, MapOfB, MapOfC, Products, Error, Speed };

/// A row in the catalogue gives a figure its tab, its exports and its CSV.
struct FigureKind {
    QString key;
    Place place;
    QString tab;
    QString name;
    QString help;
    Figure (*build)(const State&, const Results&);
};

const std::vector<FigureKind>& catalogue();

/// Throws std::out_of_range for a key that is not in the catalogue.
const FigureKind& kindOf(const QString& key);

Figure figureOf(const QString& key, const State& state);

/// The key of the figure that a place shows.
QString frontFigure(const ViewSettings& view, Place place);
void bringToFront(ViewSettings& view, const QString& key);

} // namespace spamm::ui
