#include "ui/widgets/cloud_gestures.h"

#include "ui/figures/pointing.h"
#include "ui/figures/projection.h"

#include <QApplication>
#include <QKeyEvent>

#include <cmath>

namespace spamm::ui {
namespace {

Camera turned(Camera camera, double right, double down)
{
    camera.yaw = std::remainder(camera.yaw + right, 2 * std::numbers::pi);
    camera.pitch = std::clamp(camera.pitch + down, -std::numbers::pi / 2, std::numbers::pi / 2);
    return camera;
}

} // namespace

CloudGestures::CloudGestures(FigureView& view, Exploration& exploration)
    : QObject(&view), m_view(view), m_exploration(exploration)
{
    view.installEventFilter(this);
}

bool CloudGestures::eventFilter(QObject* /*watched*/, QEvent* event)
{
    const Cloud* cloud = m_view.figure().cloud();
    if (cloud && event->type() == QEvent::KeyPress) {
        return pressKey(cloud->camera, static_cast<QKeyEvent*>(event)->key());
    }
    const auto* pointer = cloud && event->isSinglePointEvent() ? static_cast<QSinglePointEvent*>(event) : nullptr;
    if (!pointer || (pointer->button() != Qt::NoButton && pointer->button() != Qt::LeftButton)) {
        return false;
    }
    const QPointF position = pointer->position();
    switch (event->type()) {
    case QEvent::MouseButtonPress:
        m_press = Press{position, cloud->camera, pointer->modifiers().testFlag(Qt::ShiftModifier)};
        break;
    case QEvent::MouseMove: m_press ? drag(*m_press, position) : hover(*cloud, position); break;
    case QEvent::MouseButtonRelease:
        if (const std::optional<Press> ended = std::exchange(m_press, std::nullopt); ended && !ended->hasMoved) {
            select(*cloud, position);
        }
        break;
    case QEvent::MouseButtonDblClick: setCamera(std::nullopt); break;
    case QEvent::Wheel:
        zoom(cloud->camera, position, static_cast<QWheelEvent*>(event)->angleDelta().y() / 120.0);
        break;
    default: return false;
    }
    return true;
}

void CloudGestures::setCamera(const std::optional<Camera>& camera)
{
    ViewSettings view = m_exploration.state().session.view;
    view.space.camera = camera;
    m_exploration.setView(view);
}

void CloudGestures::drag(Press& press, QPointF position)
{
    const QPointF moved = position - press.position;
    press.hasMoved = press.hasMoved || moved.manhattanLength() >= QApplication::startDragDistance() / 2.0;
    if (!press.hasMoved) {
        return;
    }
    const QRectF rect = m_view.frame().rect;
    const QPointF shares(moved.x() / rect.width(), moved.y() / rect.height());
    Camera camera = press.camera;
    camera.shift += shares;
    setCamera(press.shifts ? camera
                           : turned(press.camera, std::numbers::pi * shares.x(), std::numbers::pi * shares.y()));
}

void CloudGestures::zoom(Camera camera, QPointF position, double steps)
{
    const QRectF rect = m_view.frame().rect;
    const double zoom = std::clamp(camera.zoom * std::pow(1.25, steps), Camera::leastZoom, Camera::mostZoom);
    const QPointF about((position.x() - rect.center().x()) / rect.width(),
                        (position.y() - rect.center().y()) / rect.height());
    camera.shift = about + (camera.shift - about) * zoom / camera.zoom;
    camera.zoom = zoom;
    setCamera(camera);
}

bool CloudGestures::pressKey(Camera camera, int key)
{
    constexpr double step = std::numbers::pi / 18;
    switch (key) {
    case Qt::Key_Left:
    case Qt::Key_Right: setCamera(turned(camera, key == Qt::Key_Left ? -step : step, 0.0)); return true;
    case Qt::Key_Up:
    case Qt::Key_Down: setCamera(turned(camera, 0.0, key == Qt::Key_Up ? -step : step)); return true;
    case Qt::Key_Plus:
    case Qt::Key_Equal:
    case Qt::Key_Minus: zoom(camera, m_view.frame().rect.center(), key == Qt::Key_Minus ? -2.0 : 2.0); return true;
    default: return false;
    }
}

void CloudGestures::select(const Cloud& cloud, QPointF position)
{
    ViewSettings view = m_exploration.state().session.view;
    const std::optional<Index> site = siteAt(cloud, m_view.frame().rect, position);
    view.space.site = site == view.space.site ? std::nullopt : site;
    m_exploration.setView(view);
}

void CloudGestures::hover(const Cloud& cloud, QPointF position)
{
    const QRectF rect = m_view.frame().rect;
    const std::optional<Index> site = rect.contains(position) ? siteAt(cloud, rect, position) : std::nullopt;
    m_view.setCursor(site ? Qt::PointingHandCursor : Qt::OpenHandCursor);
    emit hovered(site ? describe(cloud, *site) : QString());
}

} // namespace spamm::ui
