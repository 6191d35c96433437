#include "ui/window/main_window.h"

#include "ui/widgets/advice_dialog.h"
#include "ui/widgets/answer_bar.h"
#include "ui/widgets/common.h"
#include "ui/widgets/cut_bar.h"
#include "ui/widgets/figure_panel.h"
#include "ui/widgets/notice_banner.h"
#include "ui/widgets/settings_panel.h"
#include "ui/widgets/source_editor.h"
#include "ui/widgets/status_line.h"
#include "ui/widgets/step_bar.h"
#include "ui/widgets/summary_bar.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDropEvent>
#include <QScreen>
#include <QSettings>
#include <QSplitter>

namespace spamm::ui {
namespace {

constexpr int gap = 6;
constexpr const char* geometryKey = "layout/window";

/// Its name is its key in the remembered layout.
QSplitter* splitter(const QString& name, Qt::Orientation orientation, const QList<QWidget*>& parts)
{
    auto* result = new QSplitter(orientation);
    result->setObjectName("layout/" + name);
    result->setHandleWidth(gap);
    result->setChildrenCollapsible(false);
    for (QWidget* part : parts) {
        result->addWidget(part);
    }
    // Sizes beyond the room there is are scaled down alike.
    result->setSizes(QList<int>(parts.size(), 10000));
    return result;
}

QSize fittedToScreen(QSize size, const QScreen& screen)
{
    constexpr int titleBarHeight = 32;
    return size.boundedTo(screen.availableSize() - QSize(0, titleBarHeight));
}

QList<QSplitter*> rememberedSplitters(const QMainWindow& window)
{
    QList<QSplitter*> splitters = window.centralWidget()->findChildren<QSplitter*>();
    splitters.removeIf([](const QSplitter* one) { return !one->objectName().startsWith("layout/"); });
    return splitters;
}

} // namespace

MainWindow::MainWindow(Exploration& exploration)
    : m_exploration(exploration),
      m_exporter(new Exporter(exploration, *this)),
      m_documents(new Documents(exploration, *m_exporter, *this)),
      m_menus(new Menus(exploration, *m_documents, *m_exporter, *this)),
      m_status(new StatusLine(exploration, m_menus->shared().cancel)),
      m_rowChooser(new QComboBox)
{
    m_rowChooser->setObjectName("row");
    m_rowChooser->addItems({"Maps", "Charts"});
    m_rowChooser->setToolTip(plainTip("The window is too low for both."));
    m_rowChooser->hide();
    connect(m_rowChooser, &QComboBox::currentIndexChanged, this, &MainWindow::updatePanels);
    const Menus::Shared& shared = m_menus->shared();
    QSplitter* body =
        splitter("body", Qt::Horizontal,
                 {new SettingsPanel(exploration, {shared.compare, shared.pin}, shared.clearPins, shared.studyTables),
                  makeFigures()});
    body->setStretchFactor(1, 1);
    body->setSizes({1, 10000});
    body->setCollapsible(0, true);

    setCentralWidget(new QWidget);
    auto* column = new QVBoxLayout(centralWidget());
    column->setContentsMargins(gap + 2, gap, gap + 2, 0);
    column->setSpacing(gap);
    column->addWidget(new AnswerBar(exploration, m_rowChooser));
    column->addWidget(body, 1);
    auto* summary = new SummaryBar(exploration, {shared.copySummary, shared.copyCommand}, shared.saveResult);
    column->addWidget(summary);
    new NoticeBanner(exploration, *summary, shared.remedies.findMatrices);
    setStatusBar(m_status);
    setAcceptDrops(true);
    // The layout's own minimum is that of two rows of figures, and would keep the window from becoming low.
    setMinimumHeight(28 * fontMetrics().height());
    setMinimumWidth(minimumSizeHint().width());
    resize(fittedToScreen({1440, 900}, *screen()));
    findChild<CutBar*>()->setFocus();

    connect(m_exporter, &Exporter::done, m_status, &StatusLine::announce);
    connect(&exploration, &Exploration::changed, this, &MainWindow::updateTitle);
    connect(&exploration, &Exploration::changed, this, &MainWindow::updatePanels);
    connect(&exploration, &Exploration::opened, this, [this] {
        // No figure shows it, and it is all that such a record is for.
        if (m_exploration.state().isRecorded() && m_exploration.state().advice()) {
            showAdvice(m_exploration, *this);
        }
    });
}

void MainWindow::restoreLayout()
{
    const QSettings settings;
    restoreGeometry(settings.value(geometryKey).toByteArray());
    if (!isMaximized()) {
        resize(fittedToScreen(size(), *screen()));
    }
    for (QSplitter* one : rememberedSplitters(*this)) {
        one->restoreState(settings.value(one->objectName()).toByteArray());
    }
    restoreAppearance();
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    if (m_documents->hasUnsavedMeasurements()) {
        event->ignore();
        m_documents->askToSave([this] { close(); });
        return;
    }
    m_exploration.cancel();
    QSettings settings;
    settings.setValue(geometryKey, saveGeometry());
    for (const QSplitter* one : m_enlarged || m_onlyRow ? QList<QSplitter*>() : rememberedSplitters(*this)) {
        settings.setValue(one->objectName(), one->saveState());
    }
    QMainWindow::closeEvent(event);
}

void MainWindow::resizeEvent(QResizeEvent* event)
{
    QMainWindow::resizeEvent(event);
    updatePanels();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    event->setAccepted(!droppedFiles(*event).isEmpty());
}

void MainWindow::dropEvent(QDropEvent* event)
{
    m_documents->open(droppedFiles(*event));
    event->acceptProposedAction();
}

QWidget* MainWindow::makeFigures()
{
    auto* figures = new QWidget;
    auto* column = new QVBoxLayout(figures);
    column->setContentsMargins({});
    column->setSpacing(gap);
    column->addWidget(new CutBar(m_exploration, m_menus->shared().advise));
    column->addWidget(new StepBar(m_exploration));
    column->addWidget(splitter("rows", Qt::Vertical,
                               {makeRow("maps", {Place::MapOfA, Place::MapOfB, Place::MapOfC}),
                                makeRow("charts", {Place::Products, Place::Error, Place::Speed})}),
                      1);
    return figures;
}

QWidget* MainWindow::makeRow(const QString& name, std::initializer_list<Place> places)
{
    QList<QWidget*> panels;
    for (const Place place : places) {
        auto* panel = new FigurePanel(m_exploration, place, m_menus->shared().remedies);
        connect(panel, &FigurePanel::hovered, m_status, &StatusLine::say);
        connect(panel, &FigurePanel::copyRequested, m_exporter, &Exporter::copyFigure);
        connect(panel, &FigurePanel::exportRequested, m_exporter, &Exporter::exportFigure);
        connect(panel, &FigurePanel::dataRequested, m_exporter, &Exporter::exportData);
        panels << panel;
    }
    return splitter(name, Qt::Horizontal, panels);
}

void MainWindow::updatePanels()
{
    // Below this, two rows of figures would leave no room for their data.
    const bool isLow = height() < 40 * fontMetrics().height();
    const std::optional<Place> enlarged = enlargedPlace(m_exploration.state().session.view);
    const std::optional<int> onlyRow = isLow && !enlarged ? std::optional(m_rowChooser->currentIndex()) : std::nullopt;
    if (m_enlarged == enlarged && m_onlyRow == onlyRow) {
        return;
    }
    m_enlarged = enlarged;
    m_onlyRow = onlyRow;
    m_rowChooser->setVisible(onlyRow.has_value());
    findChild<SettingsPanel*>()->setHidden(enlarged.has_value());
    const QList<FigurePanel*> panels = findChildren<FigurePanel*>();
    for (FigurePanel* panel : panels) {
        const int row = panel->place() < Place::Products ? 0 : 1;
        panel->setHidden((enlarged && panel->place() != enlarged) || (onlyRow && row != onlyRow));
    }
    for (const FigurePanel* panel : panels) {
        QWidget* row = panel->parentWidget();
        row->setHidden(std::ranges::all_of(row->findChildren<FigurePanel*>(), &QWidget::isHidden));
    }
}

void MainWindow::updateTitle()
{
    const Session& session = m_exploration.state().session;
    setWindowTitle(session.iteration ? sourceName(session.problem.a) : matrixNames(session.problem));
}

} // namespace spamm::ui
