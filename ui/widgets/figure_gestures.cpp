#include "ui/widgets/figure_gestures.h"

#include "ui/figures/catalogue.h"
#include "ui/figures/chart_setting.h"
#include "ui/figures/pointing.h"
#include "ui/text/number_text.h"
#include "ui/widgets/cut_bar.h"
#include "ui/widgets/step_bar.h"

#include <QApplication>
#include <QKeyEvent>

#include <algorithm>
#include <cmath>

namespace spamm::ui {
namespace {

constexpr double zoomPerStep = 0.8;

Interval shifted(Interval range, double share)
{
    return {range.low + share * range.size(), range.high + share * range.size()};
}

} // namespace

void deselectTile(Exploration& exploration)
{
    ViewSettings view = exploration.state().session.view;
    view.selected.reset();
    view.space.site.reset();
    view.frontFigures.removeAll(keys::tileProducts);
    exploration.setView(view);
}

FigureGestures::FigureGestures(FigureView& view, const QString& key, Exploration& exploration)
    : QObject(&view), m_view(view), m_key(key), m_exploration(exploration)
{
    view.installEventFilter(this);
    connect(&view, &FigureView::drawn, this, &FigureGestures::hover);
}

bool FigureGestures::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() == QEvent::KeyPress) {
        return pressKey(*static_cast<QKeyEvent*>(event));
    }
    if (event->type() == QEvent::Leave) {
        m_pointer.reset();
        emit hovered({});
    }
    if (!event->isSinglePointEvent()) {
        return false;
    }
    const auto* pointer = static_cast<QSinglePointEvent*>(event);
    const QPointF position = pointer->position();
    if (pointer->button() != Qt::NoButton && pointer->button() != Qt::LeftButton) {
        return false;
    }
    switch (event->type()) {
    case QEvent::MouseButtonPress: press(position, pointer->modifiers()); break;
    case QEvent::MouseMove: drag(position); break;
    case QEvent::MouseButtonRelease: release(position); break;
    case QEvent::MouseButtonDblClick:
        m_view.figure().map() ? resetZoom() : press(position, pointer->modifiers());
        break;
    case QEvent::Wheel: zoom(position, static_cast<QWheelEvent*>(event)->angleDelta().y() / 120.0); break;
    default: return false;
    }
    m_pointer = position;
    hover();
    return true;
}

void FigureGestures::switchSeries(const Legend::Entry& entry)
{
    ViewSettings view = viewSettings();
    view.charts[m_key].shown[entry.name] = entry.isOff;
    m_exploration.setView(view);
}

void FigureGestures::showShares(const Chart& chart, Interval across, Interval up)
{
    ViewSettings view = viewSettings();
    ui::showShares(view.charts[m_key], chart, across, up);
    m_exploration.setView(view);
}

void FigureGestures::press(QPointF position, Qt::KeyboardModifiers modifiers)
{
    m_beforeClick = viewSettings();
    if (const Legend::Entry* entry = m_view.figure().chart() ? m_view.legend().entryAt(position) : nullptr) {
        switchSeries(*entry);
        return;
    }
    if (!m_view.frame().rect.contains(position)) {
        return;
    }
    if (const Map* map = m_view.figure().map()) {
        m_press = Press{position, map->rows.axis.range, map->cols.axis.range};
    } else if (const Chart* chart = m_view.figure().chart()) {
        m_press = Press{position, {}, {}};
        if (modifiers.testFlag(Qt::ShiftModifier) || (!chart->steers && !chart->choosesStep)) {
            m_press->panned = *chart;
        } else {
            steer(*chart, position);
        }
    }
}

void FigureGestures::drag(QPointF position)
{
    if (!m_press) {
        return;
    }
    const QPointF moved = position - m_press->position;
    m_press->moved = m_press->moved || moved.manhattanLength() >= QApplication::startDragDistance() / 2.0;
    const QRectF rect = m_view.frame().rect;
    if (m_press->panned) {
        if (m_press->moved) {
            showShares(*m_press->panned, shifted({}, -moved.x() / rect.width()),
                       shifted({}, moved.y() / rect.height()));
        }
    } else if (const Map* map = m_view.figure().map(); map && m_press->moved) {
        ViewSettings view = viewSettings();
        showRange(view, *map, map->rows, shifted(m_press->rows, -moved.y() / rect.height()));
        showRange(view, *map, map->cols, shifted(m_press->cols, -moved.x() / rect.width()));
        m_exploration.setView(view);
    } else if (const Chart* chart = m_view.figure().chart()) {
        steer(*chart, position);
    }
}

void FigureGestures::release(QPointF position)
{
    const std::optional<Press> ended = std::exchange(m_press, std::nullopt);
    const Map* map = m_view.figure().map();
    if (!ended || ended->moved || !map || !(map->isOfProduct() || map->hasPlacedColumns())) {
        return;
    }
    // A tile of such a factor has the same sites as that of C in its place.
    const std::optional<Tile> tile = tileAt(*map, pointAt(*map, position), m_view.frame().rect.size());
    if (tile == viewSettings().selected) {
        deselectTile(m_exploration);
    } else if (tile) {
        ViewSettings view = viewSettings();
        view.selected = tile;
        bringToFront(view, keys::tileProducts);
        m_exploration.setView(view);
    }
}

void FigureGestures::resetZoom()
{
    m_beforeClick.zoom.clear();
    m_exploration.setView(m_beforeClick);
}

void FigureGestures::zoom(QPointF position, double steps)
{
    const QRectF rect = m_view.frame().rect;
    const double factor = std::pow(zoomPerStep, steps);
    if (const Map* map = m_view.figure().map(); map && rect.contains(position)) {
        ViewSettings view = viewSettings();
        zoomAbout(view, *map, pointAt(*map, position), factor);
        m_exploration.setView(view);
    } else if (const Chart* chart = m_view.figure().chart(); chart && rect.contains(position)) {
        const auto about = [factor](double share) {
            return Interval{share * (1.0 - factor), std::lerp(share, 1.0, factor)};
        };
        showShares(*chart, about((position.x() - rect.left()) / rect.width()),
                   about((rect.bottom() - position.y()) / rect.height()));
    }
}

bool FigureGestures::pressKey(const QKeyEvent& event)
{
    const int across = static_cast<int>(event.key() == Qt::Key_Right) - static_cast<int>(event.key() == Qt::Key_Left);
    const int down = static_cast<int>(event.key() == Qt::Key_Down) - static_cast<int>(event.key() == Qt::Key_Up);
    const Map* map = m_view.figure().map();
    if (map && (across != 0 || down != 0)) {
        step(*map, down, across, !map->isOfProduct() || event.modifiers().testFlag(Qt::ShiftModifier));
    } else if (event.key() == Qt::Key_Plus || event.key() == Qt::Key_Equal || event.key() == Qt::Key_Minus) {
        zoom(m_view.frame().rect.center(), event.key() == Qt::Key_Minus ? -2.0 : 2.0);
    } else {
        return false;
    }
    return true;
}

void FigureGestures::step(const Map& map, int rows, int cols, bool pan)
{
    ViewSettings view = viewSettings();
    if (pan) {
        showRange(view, map, map.rows, shifted(map.rows.axis.range, 0.2 * rows));
        showRange(view, map, map.cols, shifted(map.cols.axis.range, 0.2 * cols));
    } else {
        const Tile middle =
            map.tileAt(std::llround(map.rows.axis.valueAt(0.5)), std::llround(map.cols.axis.valueAt(0.5)));
        selectAndReveal(view, map, map.selected ? Tile{map.selected->row + rows, map.selected->col + cols} : middle);
        emit hovered(describe(map, view.selected.value_or(middle)));
    }
    m_exploration.setView(view);
}

void FigureGestures::steer(const Chart& chart, QPointF position)
{
    const std::optional<Results>& results = m_exploration.state().results;
    const Frame& frame = m_view.frame();
    const Point point = frame.pointAt({std::clamp(position.x(), frame.rect.left(), frame.rect.right()),
                                       std::clamp(position.y(), frame.rect.top(), frame.rect.bottom())});
    if (chart.choosesStep) {
        showStep(m_exploration, std::llround(point.x));
    }
    if (!chart.steers || !results) {
        return;
    }
    const double value = chart.steeredAlong == Qt::Horizontal ? point.x : point.y;
    if (!chart.stops.empty()) {
        const auto distance = [&](Point stop) { return std::abs(chart.x.shareOf(stop.x) - chart.x.shareOf(value)); };
        m_exploration.setCut(Cut::ratio(std::ranges::min(chart.stops, {}, distance).y), true);
    } else if (chart.steers == Cut::Kind::Threshold) {
        m_exploration.setCut(Cut::threshold(numberText(value).toDouble()), true);
    } else {
        // Left of the curves the axis grows with the target, and would run away from the pointer.
        m_exploration.setCut(pointedRatio(std::max(value, results->targets.front()), *results), true);
    }
}

void FigureGestures::hover()
{
    if (!m_pointer || m_view.figure().cloud()) {
        return;
    }
    QString text;
    if (const Map* map = m_view.figure().map()) {
        if (const std::optional<Tile> tile = tileAt(*map, pointAt(*map, *m_pointer), m_view.frame().rect.size())) {
            text = map->entries ? describeEntry(*map, pointAt(*map, *m_pointer)) : describe(*map, *tile);
        }
    } else if (const Chart* chart = m_view.figure().chart(); chart && m_view.frame().rect.contains(*m_pointer)) {
        text = describe(*chart, m_view.frame().pointAt(*m_pointer));
    } else if (const Legend::Entry* entry = chart ? m_view.legend().entryAt(*m_pointer) : nullptr) {
        m_view.setCursor(Qt::PointingHandCursor);
        emit hovered(QString("Click to %1 “%2”.").arg(entry->isOff ? "show" : "hide", entry->name));
        return;
    }
    m_view.setCursor(text.isEmpty() ? Qt::ArrowCursor : Qt::CrossCursor);
    emit hovered(text);
}

Point FigureGestures::pointAt(const Map& map, QPointF position) const
{
    return Frame{m_view.frame().rect, map.cols.axis, map.rows.axis, true}.pointAt(position);
}

} // namespace spamm::ui
