#include "ui/widgets/figure_panel.h"

#include "ui/widgets/common.h"
#include "ui/widgets/figure_gestures.h"
#include "ui/widgets/range_dialog.h"

#include <QBoxLayout>
#include <QMenu>
#include <QTabBar>
#include <QToolButton>

namespace spamm::ui {

FigurePanel::FigurePanel(Exploration& exploration, Place place)
    : m_exploration(exploration),
      m_place(place),
      m_tabs(new QTabBar),
      m_offerButton(new QToolButton),
      m_menu(new QMenu(this)),
      m_view(new FigureView)
{
    setProperty("role", "card");
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    m_tabs->setProperty("role", "figures");
    m_tabs->setDrawBase(false);
    m_tabs->setExpanding(false);
    m_tabs->setUsesScrollButtons(false);
    m_tabs->setElideMode(Qt::ElideRight);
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
    column->addWidget(m_view, 1);

    m_view->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(m_view, &QWidget::customContextMenuRequested, this,
            [this](QPoint at) { m_menu->popup(m_view->mapToGlobal(at)); });
    connect(m_menu, &QMenu::aboutToShow, this, &FigurePanel::fillMenu);
    connect(new FigureGestures(*m_view, exploration), &FigureGestures::hovered, this, &FigurePanel::hovered);
    connect(m_tabs, &QTabBar::tabBarClicked, m_view, qOverload<>(&QWidget::setFocus));
    connect(m_tabs, &QTabBar::currentChanged, this, [this](int index) {
        if (m_keys[index] != m_key) {
            ViewSettings view = m_exploration.state().session.view;
            bringToFront(view, m_keys[index]);
            m_exploration.setView(view);
        }
    });
    connect(&exploration, &Exploration::changed, this, &FigurePanel::refresh);
    refresh();
}

void FigurePanel::offer(QAction* action, const QStringList& keys)
{
    for (const QString& key : keys) {
        m_offers[key] = action;
    }
    connect(action, &QAction::enabledChanged, this, &FigurePanel::refresh);
    refresh();
}

void FigurePanel::mousePressEvent(QMouseEvent* /*event*/)
{
    m_view->setFocus();
}

void FigurePanel::refresh()
{
    const State& state = m_exploration.state();
    m_key = frontFigure(state.session, m_place);
    refreshTabs();
    m_view->setFigure(figureOf(m_key, state));
    QAction* offered = m_offers.contains(m_key) ? m_offers.at(m_key) : nullptr;
    if (QAction* earlier = m_offerButton->defaultAction(); offered && offered != earlier) {
        m_offerButton->removeAction(earlier);
        m_offerButton->setDefaultAction(offered);
    }
    m_view->setRemedy(offered && offered->isEnabled() ? offered : nullptr);
    // Three tabs leave no room for the button, whose action is in the menus too.
    m_offerButton->setVisible(offered != nullptr && m_view->figure().absence() == nullptr && m_keys.size() < 3);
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
    const Figure& figure = m_view->figure();
    if (const Map* map = figure.map()) {
        addColourActions(*map);
        m_menu->addSeparator();
    }
    for (const auto& [text, request] : {std::pair("&Copy Figure", &FigurePanel::copyRequested),
                                        {"&Export Figure…", &FigurePanel::exportRequested},
                                        {"Export &Data as CSV…", &FigurePanel::dataRequested}}) {
        QAction* action = m_menu->addAction(text, this, [this, signal = request] { emit(this->*signal)(m_key); });
        action->setEnabled(figure.absence() == nullptr && figure.outdated.isEmpty());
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
    addSwitch("&Logarithmic Colours", colours.log, {!colours.log, locked});
    addSwitch("Loc&k Colour Range", map.coloursLocked,
              {colours.log, locked ? std::nullopt : std::optional(colours.range)});
    m_menu->addAction("Set Colour &Range…", this, [this, colours] { askForRange(colours); });
}

void FigurePanel::askForRange(const Axis& colours)
{
    auto* dialog = new RangeDialog(colours, this);
    connect(dialog, &QDialog::accepted, this,
            [this, dialog, log = colours.log] { setColours({log, dialog->range()}); });
    dialog->open();
}

void FigurePanel::setColours(const ColourSetting& colours)
{
    ViewSettings view = m_exploration.state().session.view;
    view.colours[m_key] = colours;
    m_exploration.setView(view);
}

} // namespace spamm::ui
