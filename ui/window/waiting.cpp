#include "ui/window/waiting.h"

#include <QCoreApplication>

namespace spamm::ui {

void waitUntilSettled(const Exploration& exploration)
{
    while (exploration.busy()) {
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
    // One turn each to draw the figures, to lay out what that has shown or hidden, and to paint.
    for (int turn = 0; turn < 3; ++turn) {
        QCoreApplication::processEvents();
    }
}

} // namespace spamm::ui
