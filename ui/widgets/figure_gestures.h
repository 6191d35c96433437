#pragma once

#include "ui/model/exploration.h"
#include "ui/widgets/figure_view.h"

namespace spamm::ui {

/// Turns the pointer and the keys over a figure into requests to the model.
class FigureGestures : public QObject {
    Q_OBJECT

public:
    /// `key` is that of the figure which the view shows, and outlives this.
    FigureGestures(FigureView& view, const QString& key, Exploration& exploration);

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
        std::optional<Chart> panned = std::nullopt; ///< As it was at the press.
    };

    void press(QPointF position, Qt::KeyboardModifiers modifiers);
    void switchSeries(const Legend::Entry& entry);
    void showShares(const Chart& chart, Interval across, Interval up);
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
    const QString& m_key;
    Exploration& m_exploration;
    std::optional<Press> m_press;
    std::optional<QPointF> m_pointer;
    ViewSettings m_beforeClick; ///< The first click of a double click must not select.
};

/// Clears the selected tile and site, and puts away the chart of its products.
void deselectTile(Exploration& exploration);

} // namespace spamm::ui
