#include "ui/widgets/figure_panel.h"

#include "ui/plot/theme.h"
#include "ui/widgets/cloud_gestures.h"
#include "ui/widgets/common.h"
#include "ui/widgets/figure_gestures.h"
#include "ui/widgets/findings_list.h"
#include "ui/widgets/range_dialog.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QMenu>
#include <QTabBar>
#include <QToolButton>

namespace spamm::ui {

FigurePanel::FigurePanel(Exploration& exploration, Place place, Remedies remedies)
    : m_exploration(exploration),
      m_place(place),
      m_remedies(std::move(remedies)),
      m_tabs(new QTabBar),
      m_offerButton(new QToolButton),
      m_menu(new QMenu(this)),
      m_quantity(new QComboBox),
      m_view(new FigureView)
{
    setProperty("role", "card");
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    m_tabs->setProperty("role", "figures");
    m_tabs->setDrawBase(false);
    m_tabs->setExpanding(false);
    m_tabs->setUsesScrollButtons(true);
    m_tabs->setElideMode(Qt::ElideNone);
    auto* menuButton = new QToolButton;
    menuButton->setObjectName("figureMenu");
    menuButton->setProperty("role", "flat");
    menuButton->setText("•••");
    menuButton->setToolTip("Options and export");
    menuButton->setMenu(m_menu);
    menuButton->setPopupMode(QToolButton::InstantPopup);

    auto* head = new QHBoxLayout;
    head->setContentsMargins(8, 0, 2, 0);
    head->setSpacing(4);
    head->addWidget(m_tabs);
    head->addStretch();
    head->addWidget(m_offerButton);
    head->addWidget(menuButton);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(3, 2, 3, 3);
    column->setSpacing(2);
    column->addLayout(head);
    m_quantity->setObjectName("siteColour");
    m_quantity->addItems({"Colour by workload", "Colour by error", "Colour by population", "Colour by the selected row",
                          "Colour by rank"});
    auto* colouring = new QHBoxLayout;
    colouring->setContentsMargins(8, 0, 0, 0);
    colouring->addWidget(m_quantity, 0, Qt::AlignLeft);
    column->addLayout(colouring);
    column->addWidget(m_view, 1);
    if (kindOf(keys::findings).place == place) {
        m_findings = new FindingsList(exploration, m_remedies.studies.at("explain"));
        column->addWidget(m_findings, 1);
    }

    m_view->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(m_view, &QWidget::customContextMenuRequested, this,
            [this](QPoint at) { m_menu->popup(m_view->mapToGlobal(at)); });
    connect(m_menu, &QMenu::aboutToShow, this, &FigurePanel::fillMenu);
    connect(new FigureGestures(*m_view, m_key, exploration), &FigureGestures::hovered, this, &FigurePanel::hovered);
    connect(new CloudGestures(*m_view, exploration), &CloudGestures::hovered, this, &FigurePanel::hovered);
    connect(m_quantity, &QComboBox::activated, this, [this](int index) {
        change([index](ViewSettings& view) { view.space.quantity = static_cast<SiteQuantity>(index); });
    });
    connect(m_tabs, &QTabBar::tabBarClicked, m_view, qOverload<>(&QWidget::setFocus));
    connect(m_tabs, &QTabBar::tabBarDoubleClicked, this, &FigurePanel::toggleEnlarged);
    connect(m_tabs, &QTabBar::currentChanged, this, [this](int index) {
        if (m_keys[index] != m_key) {
            change([&](ViewSettings& view) { bringToFront(view, m_keys[index]); });
        }
    });
    connect(&exploration, &Exploration::changed, this, &FigurePanel::refresh);
    refresh();
}

QAction* FigurePanel::offeredAction() const
{
    const auto study = m_remedies.studies.find(timedStudyOf(kindOf(m_key)));
    return study == m_remedies.studies.end() ? nullptr : study->second;
}

void FigurePanel::mousePressEvent(QMouseEvent* /*event*/)
{
    m_view->setFocus();
}

void FigurePanel::refresh()
{
    const State& state = m_exploration.state();
    const QString earlierKey = std::exchange(m_key, frontFigure(state.session, m_place));
    // A drag moves only the mark of τ on these, which need not slow down the figures that it changes wholly.
    constexpr int pauseInMilliseconds = 100;
    const bool onlyMarkMoves =
        state.cutMoving && m_key == earlierKey && (m_key == keys::normsA || m_key == keys::normsB);
    if (onlyMarkMoves && !m_sinceRefresh.hasExpired(pauseInMilliseconds)) {
        return;
    }
    m_sinceRefresh.start();
    refreshTabs();
    Figure figure = figureOf(m_key, state);
    if (const Map* shown = m_view->figure().map(); onlyMarkMoves && shown && figure.map()) {
        // Their colours follow the cut once it rests.
        Map& map = std::get<Map>(figure.content);
        map.colours.range = map.values == shown->values && map.colours.log == shown->colours.log ? shown->colours.range
                                                                                                 : map.colours.range;
    }
    m_view->setFigure(std::move(figure));
    m_view->setHidden(m_key == keys::findings);
    if (m_findings) {
        m_findings->setHidden(m_key != keys::findings);
    }
    m_quantity->setHidden(m_key != keys::structure || !state.details.placement);
    m_quantity->setCurrentIndex(static_cast<int>(state.session.view.space.quantity));
    QAction* offered = offeredAction();
    if (QAction* earlier = m_offerButton->defaultAction(); offered && offered != earlier) {
        m_offerButton->removeAction(earlier);
        m_offerButton->setDefaultAction(offered);
    }
    const Absence* absence = m_view->figure().absence();
    QAction* remedy = absence && absence->needsMatrices ? m_remedies.findMatrices : offered;
    if (m_key == keys::structure && !state.details.placement) {
        remedy = m_remedies.openStructure;
    }
    m_view->setRemedy(remedy && remedy->isEnabled() ? remedy : nullptr);
    // More tabs leave no room for the button, whose action is in the menus too.
    m_offerButton->setVisible(offered != nullptr && absence == nullptr && m_keys.size() < 4 && !state.isRecorded());
}

void FigurePanel::refreshTabs()
{
    QStringList keys;
    for (const FigureKind& kind : catalogue()) {
        if (kind.place == m_place && kind.isIn(m_exploration.state().session)) {
            keys << kind.key;
        }
    }
    const QSignalBlocker quiet(m_tabs);
    if (keys != m_keys) {
        m_keys = keys;
        while (m_tabs->count() > 0) {
            m_tabs->removeTab(0);
        }
        for (const QString& key : m_keys) {
            m_tabs->setTabToolTip(m_tabs->addTab(kindOf(key).tab), plainTip(kindOf(key).help));
        }
        m_tabs->setFocusPolicy(m_keys.size() > 1 ? Qt::TabFocus : Qt::NoFocus);
    }
    m_tabs->setCurrentIndex(static_cast<int>(m_keys.indexOf(m_key)));
}

void FigurePanel::fillMenu()
{
    m_menu->clear();
    qDeleteAll(m_menu->findChildren<QMenu*>());
    const Figure& figure = m_view->figure();
    if (const Map* map = figure.map()) {
        addColourActions(*map);
    } else if (const Chart* chart = figure.chart()) {
        addAxisActions(*chart);
    } else if (figure.cloud()) {
        addRampActions();
        m_menu->addAction("&Reset View", this,
                          [this] { change([](ViewSettings& view) { view.space.camera.reset(); }); });
    }
    const bool isEnlarged = enlargedPlace(m_exploration.state().session.view).has_value();
    m_menu->addAction(isEnlarged ? "Show &All Panels" : "En&large", this, &FigurePanel::toggleEnlarged);
    if (QAction* offered = offeredAction()) {
        m_menu->addAction(offered);
    }
    m_menu->addSeparator();
    for (const auto& [text, request] : {std::pair("&Copy Figure", &FigurePanel::copyRequested),
                                        {"&Export Figure…", &FigurePanel::exportRequested},
                                        {"Export &Data as CSV…", &FigurePanel::dataRequested}}) {
        QAction* action = m_menu->addAction(text, this, [this, signal = request] { emit(this->*signal)(m_key); });
        action->setEnabled(figure.isExportable());
    }
}

void FigurePanel::addColourActions(const Map& map)
{
    const Axis colours = map.colours;
    const std::optional<Interval> locked = map.coloursLocked ? std::optional(colours.range) : std::nullopt;
    const auto addSwitch = [this](const QString& text, bool on, const ColourSetting& switched) {
        QAction* action = m_menu->addAction(text, this, [this, switched] { setColours(switched); });
        action->setCheckable(true);
        action->setChecked(on);
    };
    if (colours.format != Axis::Format::FloatBits) {
        addSwitch("&Logarithmic Colours", colours.log, {!colours.log, locked});
        addSwitch("Loc&k Colour Range", map.coloursLocked,
                  {colours.log, locked ? std::nullopt : std::optional(colours.range)});
        m_menu->addAction("Set Colour &Range…", this, [this, colours] { askForRange(colours); });
        addRampActions();
    }
    if (m_key == keys::normsA || m_key == keys::normsB) {
        QAction* action = m_menu->addAction(
            "Dim &Unused Tiles", this, [this](bool on) { change([on](ViewSettings& view) { view.dimsUnused = on; }); });
        action->setCheckable(true);
        action->setChecked(m_exploration.state().session.view.dimsUnused);
    }
    if (map.values.rows() == map.values.cols()) {
        QAction* action = m_menu->addAction("Along the Diago&nal", this, [this](bool on) {
            change([on](ViewSettings& view) { view.alongDiagonal = on; });
        });
        action->setCheckable(true);
        action->setChecked(map.alongDiagonal);
    }
}

void FigurePanel::addRampActions()
{
    QMenu* menu = m_menu->addMenu("Colour &Map");
    for (int index = 0; const QString& name : rampNames()) {
        const auto ramp = static_cast<Ramp>(index++);
        QAction* action =
            menu->addAction(name, this, [this, ramp] { change([ramp](ViewSettings& view) { view.ramp = ramp; }); });
        action->setCheckable(true);
        action->setChecked(m_exploration.state().session.view.ramp == ramp);
    }
}

void FigurePanel::addAxisActions(const Chart& chart)
{
    for (const auto& [text, axis] : {std::pair("Set &Horizontal Range…", chart.x), {"Set &Vertical Range…", chart.y}}) {
        m_menu->addAction(text, this, [this, axis = axis] {
            auto* dialog = new RangeDialog(axis, false, this);
            connect(dialog, &QDialog::accepted, this, [this, dialog, label = axis.label] {
                change([&](ViewSettings& view) { view.charts[m_key].ranges[label] = dialog->range(); });
            });
            dialog->open();
        });
    }
    m_menu
        ->addAction("&Reset Chart", this, [this] { change([this](ViewSettings& view) { view.charts.erase(m_key); }); })
        ->setEnabled(m_exploration.state().session.view.charts.contains(m_key));
}

void FigurePanel::change(const std::function<void(ViewSettings&)>& how)
{
    ViewSettings view = m_exploration.state().session.view;
    how(view);
    m_exploration.setView(view);
}

void FigurePanel::toggleEnlarged()
{
    change([this](ViewSettings& view) { view.enlarged = enlargedPlace(view) ? QString() : m_key; });
    m_view->setFocus();
}

void FigurePanel::askForRange(const Axis& colours)
{
    auto* dialog = new RangeDialog(colours, true, this);
    connect(dialog, &QDialog::accepted, this,
            [this, dialog, log = colours.log] { setColours({log, dialog->range()}); });
    dialog->open();
}

void FigurePanel::setColours(const ColourSetting& colours)
{
    change([&](ViewSettings& view) { view.colours[m_key] = colours; });
}

} // namespace spamm::ui
