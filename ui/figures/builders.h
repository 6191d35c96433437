#pragma once

#include "ui/figures/catalogue.h"

// The functions behind the catalogue. One that leaves the title empty gets the catalogue's name.

namespace spamm::ui {

Figure normsOfA(const State& state, const Results& results);
Figure normsOfB(const State& state, const Results& results);
Figure workloadMap(const State& state, const Results& results);
Figure boundMap(const State& state, const Results& results);
Figure errorMap(const State& state, const Results& results);

Figure histogramChart(const State& state, const Results& results);
Figure tileProductsChart(const State& state, const Results& results);

Figure validRatioChart(const State& state, const Results& results);
Figure errorChart(const State& state, const Results& results);
Figure speedupChart(const State& state, const Results& results);
Figure speedupByErrorChart(const State& state, const Results& results);

Figure layerErrorChart(const State& state, const Results& results);
Figure givenNormsOfA(const State& state, const Results& results);
Figure reorderingChart(const State& state, const Results& results);
Figure truncationByWorkChart(const State& state, const Results& results);
Figure truncationByTimeChart(const State& state, const Results& results);
Figure deviceMap(const State& state, const Results& results);
Figure deviceLoadsChart(const State& state, const Results& results);

/// Stand-ins for a result of stage 2, or of stage 3, that is not there.
Figure awaited(const State& state);
Figure unmeasured(const State& state, const Results& results);

/// The selected tile of C, if it lies within the map, with its products a[i,l]·b[l,j].
struct Selection {
    Tile tile;
    RowCells<double> products; ///< Those that are not zero, by l.
    std::vector<bool> kept;    ///< For each l.
};

std::optional<Selection> selectionOf(const State& state, const Results& results);

} // namespace spamm::ui
