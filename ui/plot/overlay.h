#pragma once

#include "ui/plot/frame.h"
#include "ui/plot/legend.h"
#include "ui/plot/map_image.h"

namespace spamm::ui {

/// What QCustomPlot would draw wrongly or not at all, and what moves with the slider: cells, guides, marks and the
/// legend. It is plain data, which any one thread can paint.
struct Overlay {
    Figure figure;
    Theme theme;
    QFont font;
    QFont legendFont;
    Frame frame;
    Legend legend;
    mutable MapImageCache images = {};

    /// See paintMap() for the oversampling.
    void paint(QPainter& painter, int oversampling) const;
};

} // namespace spamm::ui
