#pragma once

#include "ui/model/session.h"

#include <chrono>
#include <deque>

namespace spamm::ui {

/// What undo takes back in one step.
struct Change {
    QString name; ///< As in "Undo Pin".

    /// Such as a drag: changes of one name that follow each other closely are one step.
    bool isGradual = false;
};

/// The session with its history.
class Document {
public:
    /// Assigning to it makes no step, which suits what the program changes by itself.
    Session session;

    /// Makes the present session the one that undo returns to.
    void remember(const Change& change);

    /// Empty where there is nothing to take back, or to do again.
    QString nameOfUndo() const { return m_past.empty() ? QString() : m_past.back().name; }
    QString nameOfRedo() const { return m_future.empty() ? QString() : m_future.back().name; }

    void undo() { travel(m_past, m_future); }
    void redo() { travel(m_future, m_past); }

private:
    struct Step {
        QString name;
        std::shared_ptr<const Session> session;
    };

    void travel(std::deque<Step>& from, std::deque<Step>& to);

    std::deque<Step> m_past;
    std::deque<Step> m_future;
    std::chrono::steady_clock::time_point m_gradualUntil;
};

} // namespace spamm::ui
