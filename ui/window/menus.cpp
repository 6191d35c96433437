#include "ui/window/menus.h"

#include "ui/text/number_text.h"
#include "ui/widgets/advice_dialog.h"
#include "ui/widgets/appearance.h"
#include "ui/widgets/common.h"
#include "ui/widgets/comparison_dialog.h"
#include "ui/widgets/figure_gestures.h"
#include "ui/widgets/study_switch.h"
#include "ui/window/help.h"

#include <QActionGroup>
#include <QMainWindow>
#include <QMenuBar>
#include <QSettings>

namespace spamm::ui {
namespace {

constexpr const char* appearanceKey = "appearance";

/// In the order of Appearance.
QStringList appearanceNames()
{
    return {"System", "Light", "Dark"};
}

Appearance rememberedAppearance()
{
    const qsizetype index = appearanceNames().indexOf(QSettings().value(appearanceKey).toString());
    return index < 0 ? Appearance::System : static_cast<Appearance>(index);
}

bool hasCurrentResults(const State& state)
{
    return state.isCurrent();
}

bool hasFinished(const State& state)
{
    return state.iteration && !state.outdated && state.iteration->finished;
}

bool canMeasure(const State& state)
{
    return state.results && !state.outdated && state.results->measurementFailure.isEmpty();
}

QAction* described(QAction* action, const QString& buttonText, const QString& help)
{
    action->setIconText(buttonText);
    action->setToolTip(plainTip(help));
    return action;
}

} // namespace

void restoreAppearance()
{
    applyAppearance(rememberedAppearance());
}

Menus::Menus(Exploration& exploration, Documents& documents, Exporter& exporter, QMainWindow& window)
    : QObject(&window), m_exploration(exploration), m_documents(documents), m_exporter(exporter), m_window(window)
{
    addFileMenu();
    addEditMenu();
    addViewMenu();
    addExploreMenu();
    addStudiesMenu();
    addExamplesMenu();
    addHelpMenu();
}

QMenu* Menus::addMenu(const QString& title)
{
    QMenu* menu = m_window.menuBar()->addMenu(title);
    menu->setToolTipsVisible(true);
    return menu;
}

QAction* Menus::add(QMenu* menu, const QString& text, const QKeySequence& shortcut, const std::function<void()>& act,
                    const Condition& allowed)
{
    QAction* action = menu->addAction(text, shortcut, this, act);
    if (allowed) {
        const auto update = [this, action, allowed] { action->setEnabled(allowed(m_exploration.state())); };
        connect(&m_exploration, &Exploration::changed, action, update);
        update();
    }
    return action;
}

void Menus::addFileMenu()
{
    QMenu* menu = addMenu("&File");
    add(menu, "&Open…", QKeySequence::Open, [this] { m_documents.askToOpen(); });
    QMenu* recent = menu->addMenu("Open &Recent");
    recent->setToolTipsVisible(true);
    connect(menu, &QMenu::aboutToShow, this, [this, recent] { m_documents.fillRecentMenu(*recent); });
    m_shared.remedies.openStructure = add(
        menu, "Open S&tructure…", {}, [this] { m_documents.askForStructure(); },
        [](const State& state) { return state.isCurrent() && !state.session.problem.layer; });
    add(
        menu, "&Close Structure", {}, [this] { m_exploration.setStructure({}); },
        [](const State& state) { return !state.session.structure.empty(); });
    menu->addSeparator();
    m_shared.remedies.findMatrices =
        described(add(
                      menu, "&Find the Matrices", {}, [this] { m_documents.findMatrices(); },
                      [](const State& state) { return state.isRecorded(); }),
                  "Find the Matrices", "Load the matrices that the record was made from, to measure with them here.");
    menu->addSeparator();
    const auto hasResults = [](const State& state) { return state.prepared() != nullptr; };
    add(menu, "&Save Session", QKeySequence::Save, [this] { m_documents.save(); }, hasResults);
    add(menu, "Save Session &As…", {"Ctrl+Shift+S"}, [this] { m_documents.saveAs(); }, hasResults);
    const auto hasResult = [](const State& state) {
        return !state.isRecorded() && (hasFinished(state) || (canMeasure(state) && !state.session.problem.layer));
    };
    m_shared.saveResult =
        described(add(
                      menu, "Save Resu&lt…", {}, [this] { m_exporter.saveResult(); }, hasResult),
                  "Save Result", "Write the computed matrix: as .npz or .mtx, which stay sparse, or as .npy or .csv.");
    menu->addSeparator();
    addExportActions(menu);
    menu->addSeparator();
    add(menu, "&Quit", {"Ctrl+Q"}, [this] { m_window.close(); })->setMenuRole(QAction::QuitRole);
}

void Menus::addExportActions(QMenu* menu)
{
    const auto hasSweep = [](const State& s) { return s.results && !s.outdated && s.results->curves.sweep; };
    const auto hasTimes = [](const State& s) { return s.results && !s.outdated && s.results->wholeBenchmark(); };
    add(menu, "&Export Figure…", {"Ctrl+E"}, [this] { m_exporter.exportFigure(focusedFigure()); }, hasCurrentResults);
    add(
        menu, "Export Figures as One S&heet…", {"Ctrl+Shift+E"}, [this] { m_exporter.exportFigure({}); },
        hasCurrentResults);
    QMenu* data = menu->addMenu("Export &Data as CSV");
    add(data, "&Sweep…", {}, [this] { m_exporter.exportAs("Export Sweep", "sweep.csv", sweepOutput); }, hasSweep);
    add(
        data, "&Timings…", {}, [this] { m_exporter.exportAs("Export Timings", "bench.csv", benchmarkOutput); },
        hasTimes);
    add(
        data, "&Advice…", {}, [this] { m_exporter.exportAs("Export Advice", "advice.csv", adviceOutput); },
        [](const State& s) { return s.advice() != nullptr; });
    add(data, "Ste&ps…", {}, [this] { m_exporter.exportAs("Export Steps", "steps.csv", stepsOutput); }, hasFinished);
    add(
        data, "T&hresholds…", {},
        [this] { m_exporter.exportAs("Export Thresholds", "thresholds.csv", thresholdsOutput); },
        [](const State& s) { return s.iteration && !s.outdated && s.iteration->sweep; });
    data->addSeparator();
    for (const FigureKind& kind : catalogue()) {
        QAction* action = add(data, kind.name + "…", {}, [this, key = kind.key] { m_exporter.exportData(key); });
        connect(data, &QMenu::aboutToShow, action, [this, action, key = kind.key] {
            action->setVisible(key != keys::findings && kindOf(key).isIn(m_exploration.state().session));
            action->setEnabled(exportableFigures(m_exploration.state()).contains(key));
        });
    }
    add(menu, "Export &Window as PNG…", {}, [this] { m_exporter.exportWindow(); });
    add(
        menu, "Export Re&port to Folder…", {}, [this] { m_exporter.exportReport(); }, hasCurrentResults)
        ->setToolTip(plainTip("The main figures as PNG and PDF, their data as CSV, and what they were made from."));
}

void Menus::addEditMenu()
{
    QMenu* menu = addMenu("&Edit");
    addHistoryAction(menu, "&Undo", QKeySequence::Undo, &Exploration::undo, &Document::nameOfUndo);
    addHistoryAction(menu, "&Redo", QKeySequence::Redo, &Exploration::redo, &Document::nameOfRedo);
    menu->addSeparator();
    add(
        menu, "Copy &Figure", QKeySequence::Copy, [this] { m_exporter.copyFigure(focusedFigure()); },
        hasCurrentResults);
    add(menu, "Copy &All Figures", {}, [this] { m_exporter.copyFigure({}); }, hasCurrentResults);
    m_shared.copySummary =
        described(add(
                      menu, "Copy &Summary", {"Ctrl+Shift+C"}, [this] { m_exporter.copySummary(); }, hasCurrentResults),
                  "Copy Summary", "Copy these lines, with the settings, as text.");
    m_shared.copyCommand =
        described(add(
                      menu, "Copy &Command", {"Ctrl+Shift+X"}, [this] { m_exporter.copyCommand(); }, hasCurrentResults),
                  "Copy Command", "Copy the spamm command that reproduces this result.");
}

void Menus::addHistoryAction(QMenu* menu, const QString& verb, QKeySequence::StandardKey key,
                             void (Exploration::*act)(), QString (Document::*nameOfStep)() const)
{
    QAction* action = add(
        menu, verb, {}, [this, act] { (m_exploration.*act)(); },
        [nameOfStep](const State& state) { return !(state.*nameOfStep)().isEmpty(); });
    action->setShortcuts(key);
    connect(menu, &QMenu::aboutToShow, action, [this, action, verb, nameOfStep] {
        action->setText((verb + ' ' + (m_exploration.state().*nameOfStep)()).trimmed());
    });
}

void Menus::addStudyAction(QMenu* menu, const TimedStudy& study, const QString& buttonText, const Condition& allowed)
{
    const std::string name = study.command;
    QAction* action = add(
        menu, study.action, study.shortcut, [this, name] { m_exploration.ask(name); },
        [=](const State& state) { return allowed(state) && !state.asked.contains(name); });
    m_shared.remedies.studies[name] = described(action, buttonText, study.help);
}

void Menus::addViewMenu()
{
    QMenu* menu = addMenu("&View");
    const auto resetZoom = [this] {
        ViewSettings view = m_exploration.state().session.view;
        view.zoom.clear();
        view.space.camera.reset();
        for (auto& [key, chart] : view.charts) {
            chart.ranges.clear();
        }
        m_exploration.setView(view);
    };
    add(menu, "Reset &Zoom", {"Ctrl+0"}, resetZoom, [](const State& state) {
        const ViewSettings& view = state.session.view;
        return !view.zoom.empty() || view.space.camera ||
               std::ranges::any_of(view.charts, [](const auto& one) { return !one.second.ranges.empty(); });
    });
    add(menu, "&Enlarge or Restore Figure", {"Ctrl+M"}, [this] {
        ViewSettings view = m_exploration.state().session.view;
        view.enlarged = enlargedPlace(view) ? QString() : focusedFigure();
        m_exploration.setView(view);
    });
    add(
        menu, "&Deselect", {}, [this] { deselectTile(m_exploration); },
        [](const State& state) { return state.session.view.selected || state.session.view.space.site; });
    menu->addSeparator();
    addAppearanceMenu(menu->addMenu("&Appearance"));
    add(menu, "&Full Screen", {"F11"},
        [this] { m_window.setWindowState(m_window.windowState() ^ Qt::WindowFullScreen); });
    m_window.addAction(QString(), QKeySequence("Esc"), this, &Menus::escape);
}

void Menus::addAppearanceMenu(QMenu* menu)
{
    auto* group = new QActionGroup(menu);
    for (const QString& name : appearanceNames()) {
        QAction* action = add(menu, '&' + name, {}, [name] {
            QSettings().setValue(appearanceKey, name);
            restoreAppearance();
        });
        action->setCheckable(true);
        group->addAction(action);
    }
    connect(menu, &QMenu::aboutToShow, group,
            [group] { group->actions().at(static_cast<qsizetype>(rememberedAppearance()))->setChecked(true); });
}

void Menus::addExploreMenu()
{
    QMenu* menu = addMenu("E&xplore");
    const auto canPin = [this](const State&) { return m_exploration.canPin(); };
    m_shared.pin =
        described(add(
                      menu, "&Pin Curves", {"Ctrl+D"}, [this] { m_exploration.pin(); }, canPin),
                  "Pin", "Keep the present curves in the plots, to compare them with those of other settings.");
    const auto clearPins = [this] {
        m_exploration.edit({"Clear Pins"}, [](Session& session) { session.pins.clear(); });
    };
    m_shared.clearPins = described(add(menu, "C&lear Pins", {"Ctrl+Shift+D"}, clearPins,
                                       [](const State& state) { return !state.session.pins.empty(); }),
                                   "Clear All", "Remove all pinned curves.");
    const auto hasProduct = [](const State& state) { return state.results && !state.outdated; };
    m_shared.compare = described(
        add(
            menu, "Compare &Settings…", {"Ctrl+K"},
            [this] { (new ComparisonDialog(m_exploration, &m_window))->open(); },
            [hasProduct](const State& state) { return hasProduct(state) && state.session.pins.size() < maxPins; }),
        "Settings…", "Time several tile sizes and precisions, and show them together.");
    m_shared.advise =
        described(add(
                      menu, "&Advise…", {"Ctrl+R"}, [this] { showAdvice(m_exploration, m_window); },
                      [hasProduct](const State& state) { return hasProduct(state) && !state.session.problem.layer; }),
                  "Advise", "Find the fastest tile size, precision and order for a relative error, on this device.");
    addStudyAction(menu, {"explain", "E&xplain", "Ctrl+I", "Time the present cut, and try other settings.", nullptr},
                   "Explain", [](const State& state) { return canMeasure(state) && !state.session.problem.layer; });
    addStudyAction(menu,
                   {"bench", "&Measure Speed-up", "Ctrl+B",
                    "Time SpAMM against the dense product, at the present target and over a range of errors.", nullptr},
                   "Measure", canMeasure);
    add(menu, "&Errors to Time…", {}, [this] { askForTimedErrors(); }, hasProduct);
    addStudyAction(menu,
                   {"thresholds", "Compare &Thresholds", "Ctrl+Shift+B",
                    "Run the iteration with several thresholds, and time the dense eigensolver.", nullptr},
                   "Compare", hasFinished);
    const auto isEager = [this] { return m_exploration.state().unasked != Unasked::Nothing; };
    QAction* unasked = add(menu, "Time Wit&hout Asking", {}, [this, isEager] {
        m_exploration.setUnasked(isEager() ? Unasked::Nothing : Unasked::Findings);
    });
    unasked->setToolTip(plainTip("Measure the gain and try other settings whenever that is quick."));
    unasked->setCheckable(true);
    connect(menu, &QMenu::aboutToShow, unasked, [unasked, isEager] { unasked->setChecked(isEager()); });
    menu->addSeparator();
    const auto isBusy = [this](const State&) { return m_exploration.busy(); };
    m_shared.cancel = described(
        add(menu, "&Cancel", {}, [this] { m_exploration.cancel(); }, isBusy), "Cancel", "Stop the work (Esc).");
    add(menu, "&Resume", {"F5"}, [this] {
        m_exploration.resume();
    })->setToolTip(plainTip("Go on after a cancel, or try again what has failed."));
}

void Menus::askForTimedErrors()
{
    askForText(&m_window, "Errors to Time", "Measure the speed at about these relative errors:",
               listText(m_exploration.state().session.studies.timedErrors), [this](const QString& text) {
                   const std::vector<double> errors = parseList(text).value_or(std::vector<double>());
                   if (errors.empty() || std::ranges::max(errors) >= 1.0) {
                       m_exploration.notify(
                           Notice{Notice::Kind::BadInput, "give errors between 0 and 1, such as 1e-4, 1e-6"});
                       return;
                   }
                   StudySettings studies = m_exploration.state().session.studies;
                   studies.timedErrors = errors;
                   m_exploration.setStudies(studies);
                   m_exploration.ask("bench");
               });
}

void Menus::addStudiesMenu()
{
    QMenu* menu = addMenu("St&udies");
    for (const StudyKind& kind : studyKinds()) {
        const Study study = kind.study;
        const auto isOn = [this, study] { return hasStudy(m_exploration.state().session, study); };
        const auto isPossible = [&kind](const State& state) { return kind.suits(state.session); };
        QAction* action =
            add(menu, kind.name, {}, [this, study, isOn] { switchStudy(m_exploration, study, !isOn()); }, isPossible);
        action->setCheckable(true);
        action->setToolTip(plainTip(kind.help));
        connect(&m_exploration, &Exploration::changed, action, [action, isOn] { action->setChecked(isOn()); });
    }
    menu->addSeparator();
    for (const StudyKind& kind : studyKinds()) {
        if (kind.timed) {
            addStudyAction(menu, *kind.timed, "Measure", [&kind](const State& state) {
                return hasStudy(state.session, kind.study) && canMeasure(state);
            });
        }
    }
    menu->addSeparator();
    for (const StudyKind& kind : studyKinds()) {
        QAction* action = add(
            menu, "Export " + kind.table + "…", {}, [this, &kind] { m_exporter.exportTable(kind); },
            [&kind](const State& state) { return hasStudy(state.session, kind.study) && hasTable(kind.study, state); });
        m_shared.studyTables << described(action, "CSV", "Export the " + kind.table.toLower() + " as CSV.");
    }
}

void Menus::addExamplesMenu()
{
    QMenu* menu = addMenu("Example&s");
    int number = 0;
    for (const Example& example : examples()) {
        const QString shortcut = ++number <= 9 ? QString("Ctrl+%1").arg(number) : QString();
        add(menu, example.title, shortcut, [this, &example] {
            m_documents.openExample(example);
        })->setToolTip(plainTip(example.help));
    }
}

void Menus::addHelpMenu()
{
    QMenu* menu = addMenu("&Help");
    add(menu, "T&utorial", {}, [this] { showTutorial(m_window); });
    add(menu, "&Terms and Controls", {"F1"}, [this] { showGuide(m_window); });
    add(menu, "&About SpAMM Explorer", {}, [this] { showAbout(m_window); })->setMenuRole(QAction::AboutRole);
}

void Menus::escape()
{
    if (m_exploration.jobs().isAwaited()) {
        m_exploration.cancel();
    } else if (m_exploration.state().notice) {
        m_exploration.notify({});
    } else if (ViewSettings view = m_exploration.state().session.view; enlargedPlace(view)) {
        view.enlarged.clear();
        m_exploration.setView(view);
    } else {
        deselectTile(m_exploration);
    }
}

QString Menus::focusedFigure() const
{
    const Session& session = m_exploration.state().session;
    if (const std::optional<Place> enlarged = enlargedPlace(session.view)) {
        return frontFigure(session, *enlarged);
    }
    for (const FigurePanel* panel : m_window.findChildren<FigurePanel*>()) {
        if (panel->isAncestorOf(m_window.focusWidget()) && panel->key() != keys::findings) {
            return panel->key();
        }
    }
    return frontFigure(session, Place::MapOfC);
}

} // namespace spamm::ui
