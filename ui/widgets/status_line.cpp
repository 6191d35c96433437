#include "ui/widgets/status_line.h"

#include "ui/widgets/common.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QToolButton>

namespace spamm::ui {

StatusLine::StatusLine(const Exploration& exploration, QAction* cancel)
    : m_exploration(exploration),
      m_device(plainLabel({}, "muted")),
      m_message(plainLabel()),
      m_work(new QWidget),
      m_activity(plainLabel({}, "muted")),
      m_progress(new QProgressBar)
{
    m_device->setObjectName("device");
    m_device->setContentsMargins(8, 0, 16, 0);
    m_message->setObjectName("message");
    m_message->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_progress->setFixedSize(140, 8);
    m_progress->setTextVisible(false);
    QToolButton* button = buttonFor(cancel);
    button->setObjectName("cancel");

    auto* row = new QHBoxLayout(m_work);
    row->setContentsMargins(0, 0, 6, 0);
    row->addWidget(m_activity);
    row->addWidget(m_progress);
    row->addWidget(button);
    setSizeGripEnabled(false);
    addPermanentWidget(m_device);
    addPermanentWidget(m_message, 1);
    addPermanentWidget(m_work);
    // The figures must not move when work starts.
    m_message->setFixedHeight(button->sizeHint().height());
    m_work->hide();

    // Polling keeps a busy job from flooding the window, and a short one from flashing the bar.
    m_poll.setInterval(120);
    connect(&m_poll, &QTimer::timeout, this, &StatusLine::showProgress);
    connect(&exploration, &Exploration::changed, this, &StatusLine::refresh);
}

void StatusLine::say(const QString& text)
{
    m_message->setText(text);
}

void StatusLine::announce(const QString& text)
{
    say(text);
    QTimer::singleShot(std::chrono::seconds(8), this, [this, text] {
        if (m_message->text() == text) {
            m_message->clear();
        }
    });
}

void StatusLine::refresh()
{
    if (const std::shared_ptr<Prepared> prepared = m_exploration.state().prepared()) {
        const bool onGpu = prepared->analysis()->device().kind() == BackendChoice::Cuda;
        const QString lead = onGpu ? "GPU: " : "CPU: ";
        m_device->setText((m_exploration.state().isRecorded() ? "Recorded on " : lead) +
                          QString::fromStdString(prepared->started().name));
    }
    if (!m_exploration.busy()) {
        m_poll.stop();
        m_work->hide();
    } else if (!m_poll.isActive()) {
        m_poll.start();
    }
}

void StatusLine::showProgress()
{
    if (const Activity activity = m_exploration.jobs().activity(); !activity.text.isEmpty()) {
        m_activity->setText(fontMetrics().elidedText(activity.text, Qt::ElideMiddle, width() / 4));
        m_progress->setValue(qRound(100.0 * activity.fraction));
        m_work->show();
    }
}

} // namespace spamm::ui
