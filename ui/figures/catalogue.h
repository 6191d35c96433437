#pragma once

#include "ui/figures/figure.h"
#include "ui/model/state.h"

namespace spamm::ui {

/// The names of the figures in session files and of their exports.
namespace keys {
inline constexpr const char* normsA = "norms-a";
inline constexpr const char* normsB = "norms-b";
inline constexpr const char* workload = "workload";
inline constexpr const char* decay = "decay";
inline constexpr const char* distance = "distance";
inline constexpr const char* structure = "structure";
inline constexpr const char* findings = "findings"; ///< A tab, but no figure.
inline constexpr const char* result = resultFigure;
inline constexpr const char* arithmeticMap = "arithmetic-map";
inline constexpr const char* time = "time";
inline constexpr const char* scalingTime = "scaling-time";
inline constexpr const char* scalingMemory = "scaling-memory";
inline constexpr const char* boundMap = "bound-map";
inline constexpr const char* errorMap = "error-map";
inline constexpr const char* validRatio = "valid-ratio";
inline constexpr const char* histogram = "histogram";
inline constexpr const char* tileProducts = "tile-products";
inline constexpr const char* error = "error";
inline constexpr const char* speedup = "speedup";
inline constexpr const char* speedupByError = "speedup-by-error";
inline constexpr const char* layerError = "layer-error";
inline constexpr const char* givenNorms = "norms-a-given";
inline constexpr const char* reordering = "reordering";
inline constexpr const char* deviceMap = "device-map";
inline constexpr const char* deviceLoads = "device-loads";
inline constexpr const char* rankMap = "rank-map";
inline constexpr const char* rankLoads = "rank-loads";
inline constexpr const char* rankTime = "rank-time";
inline constexpr const char* rankTraffic = "rank-traffic";
inline constexpr const char* stepLeft = "step-norms-left";
inline constexpr const char* stepRight = "step-norms-right";
inline constexpr const char* stepWorkload = "step-workload";
inline constexpr const char* stepWork = "step-work";
inline constexpr const char* stepThreshold = "step-threshold";
inline constexpr const char* residual = "residual";
inline constexpr const char* stepError = "step-error";
inline constexpr const char* stepTime = "step-time";
inline constexpr const char* occupation = "occupation";
inline constexpr const char* errorByThreshold = "error-by-threshold";
inline constexpr const char* errorByTime = "error-by-time";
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
    Figure (*build)(const State&, const Results&); ///< Null for one that only an iteration has.
    std::optional<Study> study = std::nullopt;     ///< That it comes and goes with.
    Figure (*buildForIteration)(const State&, const IterationResults&) = nullptr;
    bool (*exists)(const Session&) = [](const Session&) { return true; };

    bool isIn(const Session& session) const
    {
        if (session.iteration) {
            return buildForIteration != nullptr && exists(session);
        }
        return build != nullptr && (!study || hasStudy(session, *study)) && exists(session);
    }
};

const std::vector<FigureKind>& catalogue();

/// The name of the findings that it draws, if they are timed on request. Empty otherwise.
std::string timedStudyOf(const FigureKind& kind);

/// Throws std::out_of_range for a key that is not in the catalogue.
const FigureKind& kindOf(const QString& key);

/// With the ranges and the series that the user has chosen.
Figure figureOf(const QString& key, const State& state);

/// The key of the figure that a place shows.
QString frontFigure(const Session& session, Place place);

/// That of the panel which fills the window, if any does.
std::optional<Place> enlargedPlace(const ViewSettings& view);

void bringToFront(ViewSettings& view, const QString& key);

} // namespace spamm::ui
