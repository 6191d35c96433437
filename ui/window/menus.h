#pragma once

#include "ui/widgets/figure_panel.h"
#include "ui/window/documents.h"

class QMainWindow;

namespace spamm::ui {

/// The menu bar. Each action is enabled exactly while the state allows it.
class Menus : public QObject {
    Q_OBJECT

public:
    /// The actions that also have buttons.
    struct Shared {
        QAction* pin = nullptr;
        QAction* compare = nullptr;
        QAction* advise = nullptr;
        QAction* clearPins = nullptr;
        FigurePanel::Remedies remedies;
        QAction* saveResult = nullptr;
        QList<QAction*> studyTables; ///< In the order of Study.
        QAction* cancel = nullptr;
        QAction* copySummary = nullptr;
        QAction* copyCommand = nullptr;
    };

    Menus(Exploration& exploration, Documents& documents, Exporter& exporter, QMainWindow& window);

    const Shared& shared() const { return m_shared; }

private:
    using Condition = std::function<bool(const State&)>;

    QMenu* addMenu(const QString& title);
    QAction* add(QMenu* menu, const QString& text, const QKeySequence& shortcut, const std::function<void()>& act,
                 const Condition& allowed = {});
    void addFileMenu();
    void addExportActions(QMenu* menu);
    void addEditMenu();
    void addHistoryAction(QMenu* menu, const QString& verb, QKeySequence::StandardKey key, void (Exploration::*act)(),
                          QString (Document::*nameOfStep)() const);
    void addStudyAction(QMenu* menu, const TimedStudy& study, const QString& buttonText, const Condition& allowed);
    void addViewMenu();
    void addAppearanceMenu(QMenu* menu);
    void addExploreMenu();
    void askForTimedErrors();
    void addStudiesMenu();
    void addExamplesMenu();
    void addHelpMenu();
    void escape();

    /// The figure whose panel has the focus, or else the map of C.
    QString focusedFigure() const;

    Exploration& m_exploration;
    Documents& m_documents;
    Exporter& m_exporter;
    QMainWindow& m_window;
    Shared m_shared;
};

/// Takes the appearance that the user last chose from the menu.
void restoreAppearance();

} // namespace spamm::ui
