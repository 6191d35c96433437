#pragma once

#include "ui/model/exploration.h"
#include "ui/widgets/figure_view.h"

namespace spamm::ui {

/// Turns, moves and zooms a structure, and selects its sites. It leaves other figures alone.
class CloudGestures : public QObject {
    Q_OBJECT

public:
    CloudGestures(FigureView& view, Exploration& exploration);

    bool eventFilter(QObject* watched, QEvent* event) override;

signals:
    void hovered(const QString& text);

private:
    struct Press {
        QPointF position;
        Camera camera;
        bool shifts = false;
        bool hasMoved = false;
    };

    void setCamera(const std::optional<Camera>& camera);
    void drag(Press& press, QPointF position);
    void zoom(Camera camera, QPointF position, double steps);
    bool pressKey(Camera camera, int key);
    void select(const Cloud& cloud, QPointF position);
    void hover(const Cloud& cloud, QPointF position);

    FigureView& m_view;
    Exploration& m_exploration;
    std::optional<Press> m_press;
};

} // namespace spamm::ui
