#pragma once

#include "ui/figures/catalogue.h"

// The functions behind the catalogue. One that leaves the title empty gets the catalogue's name.

namespace spamm::ui {

Figure normsOfA(const State& state, const Results& results);
Figure normsOfB(const State& state, const Results& results);
Figure workloadMap(const State& state, const Results& results);
Figure arithmeticMap(const State& state, const Results& results);
Figure boundMap(const State& state, const Results& results);
Figure errorMap(const State& state, const Results& results);

Figure resultMap(const State& state);
Figure spaceFigure(const State& state);
Figure distanceChart(const State& state);

Figure decayChart(const State& state, const Results& results);
Figure histogramChart(const State& state, const Results& results);
Figure tileProductsChart(const State& state, const Results& results);

Figure validRatioChart(const State& state, const Results& results);
Figure errorChart(const State& state, const Results& results);
Figure timeChart(const State& state, const Results& results);
Figure speedupChart(const State& state, const Results& results);
Figure speedupByErrorChart(const State& state, const Results& results);

Figure layerErrorChart(const State& state, const Results& results);
Figure givenNormsOfA(const State& state, const Results& results);
Figure reorderingChart(const State& state, const Results& results);
Figure deviceMap(const State& state, const Results& results);
Figure deviceLoadsChart(const State& state, const Results& results);
Figure scalingTimeChart(const State& state, const Results& results);
Figure scalingMemoryChart(const State& state, const Results& results);

Figure rankMap(const State& state);
Figure rankLoadsChart(const State& state);
Figure rankTimeChart(const State& state);
Figure rankTrafficChart(const State& state);
void addRanks(Map& map, const Session& session);

std::vector<FigureKind> truncationFigures();

Figure stepLeftMap(const State& state, const IterationResults& run);
Figure stepRightMap(const State& state, const IterationResults& run);
Figure stepWorkloadMap(const State& state, const IterationResults& run);
Figure stepTileChart(const State& state, const IterationResults& run);
Figure stepWorkChart(const State& state, const IterationResults& run);
Figure stepThresholdChart(const State& state, const IterationResults& run);
Figure residualChart(const State& state, const IterationResults& run);
Figure stepErrorChart(const State& state, const IterationResults& run);
Figure stepTimeChart(const State& state, const IterationResults& run);
Figure occupationChart(const State& state, const IterationResults& run);
Figure errorByThresholdChart(const State& state, const IterationResults& run);
Figure errorByTimeChart(const State& state, const IterationResults& run);

/// Stand-ins for a result of stage 2, or of stage 3, that is not there.
Figure awaited(const State& state);
Figure unmeasured(const State& state, const Results& results);
Figure notRecorded();

/// For a study that runs on request. `offer` says what it would do.
Figure notTimed(const State& state, const Results& results, const std::string& study, const QString& offer);
Figure awaitedSteps(const State& state, const IterationResults& run);

/// The product that the maps show: the session's one, or a step of its iteration.
struct ShownProduct {
    const Problem* problem = nullptr;
    TileMap a;
    TileMap b;
    double threshold = 0.0;

    static ShownProduct of(const Results& results)
    {
        return {&results.analysis->problem(), results.a.norms, results.b.norms, results.outcome.summary.threshold};
    }

    static ShownProduct of(const IterationResults& run, const StepMaps& maps)
    {
        return {&run.matrices(), maps.left, maps.right, run.steps[maps.number - 1].threshold};
    }
};

/// The selected tile of C, if it lies within the map, with its products a[i,l]·b[l,j].
struct Selection {
    Tile tile;
    RowCells<double> products; ///< Those that are not zero, by l.
    std::vector<bool> kept;    ///< For each l.
};

std::optional<Selection> selectionOf(const State& state, const ShownProduct& shown);

} // namespace spamm::ui
