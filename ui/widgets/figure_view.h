#pragma once

#include "ui/plot/frame.h"
#include "ui/plot/legend.h"

#include <QTimer>
#include <QWidget>

class QLabel;
class QPushButton;

namespace spamm::ui {

class Canvas;

/// Shows a figure: veiled if it is out of date, or as the reason why it is absent.
class FigureView : public QWidget {
    Q_OBJECT

public:
    FigureView();

    /// Draws only if the figure has changed, and once for any number of calls in a row.
    void setFigure(Figure figure);
    const Figure& figure() const { return m_figure; }

    /// Offered in place of an absent figure. May be null.
    void setRemedy(QAction* action);

    /// As last drawn.
    const Frame& frame() const;
    const Legend& legend() const;

signals:
    void drawn();

protected:
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    void focusInEvent(QFocusEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;

private:
    class Veil;

    void draw();
    void updateVeil();

    Figure m_figure;
    QTimer m_drawing;
    Canvas* m_canvas;
    Veil* m_veil;
    QLabel* m_reason;
    QPushButton* m_remedyButton;
    QAction* m_remedy = nullptr;
};

} // namespace spamm::ui
