#pragma once

#include "ui/figures/catalogue.h"
#include "ui/model/exploration.h"

#include <QElapsedTimer>
#include <QFrame>

class QComboBox;
class QMenu;
class QTabBar;
class QToolButton;

namespace spamm::ui {

class FigureView;

/// One place of the window: its figures as tabs, and the menu of the one in front.
class FigurePanel : public QFrame {
    Q_OBJECT

public:
    /// What is offered in place of a figure that is missing.
    struct Remedies {
        QAction* findMatrices = nullptr;
        QAction* openStructure = nullptr;
        std::map<std::string, QAction*> studies; ///< Those that run on request, by the names of their findings.
    };

    FigurePanel(Exploration& exploration, Place place, Remedies remedies);

    Place place() const { return m_place; }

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
    QAction* offeredAction() const;
    void fillMenu();
    void addRampActions();
    void addColourActions(const Map& map);
    void addAxisActions(const Chart& chart);
    void change(const std::function<void(ViewSettings&)>& how);
    void toggleEnlarged();
    void askForRange(const Axis& colours);
    void setColours(const ColourSetting& colours);

    Exploration& m_exploration;
    Place m_place;
    Remedies m_remedies;
    QString m_key;
    QElapsedTimer m_sinceRefresh;
    QStringList m_keys;
    QTabBar* m_tabs;
    QToolButton* m_offerButton;
    QMenu* m_menu;
    QComboBox* m_quantity; ///< That colours a structure.
    FigureView* m_view;
    QWidget* m_findings = nullptr;
};

} // namespace spamm::ui
