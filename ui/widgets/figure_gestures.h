#pragma once

#include "ui/model/exploration.h"
#include "ui/widgets/figure_view.h"

namespace spamm::ui {

/// Turns the pointer and the keys over a figure into requests to the model.
class FigureGestures : public QObject {
    Q_OBJECT

public:
    FigureGestures(FigureView& view, Exploration& exploration);

    bool eventFilter(QObject* watched, QEvent* event) override;

signals:
    /// What is under the pointer; empty where nothing is.
    void hovered(const QString& text);

private:
    struct Press {
        QPointF position;
        Interval rows;
        Interval cols;
        bool moved = false;
    };

    void press(QPointF position);
    void drag(QPointF position);
    void release(QPointF position);
    void resetZoom();
    void zoom(QPointF position, double steps);
    bool pressKey(const QKeyEvent& event);
    void step(const Map& map, int rows, int cols, bool pan);
    void steer(const Chart& chart, QPointF position);
    void hover();

    /// With the ranges of the newest figure, which may not be drawn yet.
    Point pointAt(const Map& map, QPointF position) const;
    ViewSettings viewSettings() const { return m_exploration.state().session.view; }

    FigureView& m_view;
    Exploration& m_exploration;
    std::optional<Press> m_press;
    std::optional<QPointF> m_pointer;
    ViewSettings m_beforeClick; ///< The first click of a double click must not select.
};

/// Clears the selected tile, and puts away the chart of its products.
void deselectTile(Exploration& exploration);

} // namespace spamm::ui
