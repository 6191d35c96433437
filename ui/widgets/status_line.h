#pragma once

#include "ui/model/exploration.h"

#include <QStatusBar>

class QLabel;
class QProgressBar;

namespace spamm::ui {

/// The device, what is under the pointer, and the running work with its Cancel button.
class StatusLine : public QStatusBar {
    Q_OBJECT

public:
    StatusLine(const Exploration& exploration, QAction* cancel);

    /// Stays until the next one.
    void say(const QString& text);

    /// Goes away after a few seconds.
    void announce(const QString& text);

private:
    void refresh();
    void showProgress();

    const Exploration& m_exploration;
    QLabel* m_device;
    QLabel* m_message;
    QWidget* m_work;
    QLabel* m_activity;
    QProgressBar* m_progress;
    QTimer m_poll;
};

} // namespace spamm::ui
