#pragma once

#include "ui/figures/catalogue.h"
#include "ui/model/exploration.h"

#include <QFrame>

class QMenu;
class QTabBar;
class QToolButton;

namespace spamm::ui {

class FigureView;

/// One place of the window: its figures as tabs, and the menu of the one in front.
class FigurePanel : public QFrame {
    Q_OBJECT

public:
    /// `findMatrices` is offered in place of a figure that a record lacks.
    FigurePanel(Exploration& exploration, Place place, QAction* findMatrices);

    Place place() const { return m_place; }

    /// Offers the action that computes these figures, which are only made on request.
    void offer(QAction* action, const QStringList& keys);

    /// Of the figure in front.
    const QString& key() const { return m_key; }

signals:
    void hovered(const QString& text);
    void copyRequested(const QString& key);
    void exportRequested(const QString& key);
    void dataRequested(const QString& key);

protected:
    void mousePressEvent(QMouseEvent* event) override;

private:
    void refresh();
    void refreshTabs();
    void fillMenu();
    void addColourActions(const Map& map);
    void addAxisActions(const Chart& chart);
    void change(const std::function<void(ViewSettings&)>& how);
    void toggleEnlarged();
    void askForRange(const Axis& colours);
    void setColours(const ColourSetting& colours);

    Exploration& m_exploration;
    Place m_place;
    QAction* m_findMatrices;
    QString m_key;
    QStringList m_keys;
    std::map<QString, QAction*> m_offers;
    QTabBar* m_tabs;
    QToolButton* m_offerButton;
    QMenu* m_menu;
    FigureView* m_view;
};

} // namespace spamm::ui
