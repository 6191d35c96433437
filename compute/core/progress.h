#pragma once

#include "compute/core/errors.h"

#include <functional>
#include <stop_token>
#include <string_view>
#include <utility>

namespace spamm {

/// Passed into long work: it tells the caller how far the work is, and lets the caller stop it.
class Progress {
public:
    /// Called on the thread that started the work, with what is being done and a fraction of it from 0 to 1.
    using Listener = std::function<void(std::string_view activity, double fraction)>;

    Progress() = default;
    explicit Progress(std::stop_token stop, Listener listener = {})
        : m_stop(std::move(stop)), m_listener(std::move(listener))
    {
    }

    bool stopRequested() const { return m_stop.stop_requested(); }

    void throwIfStopped() const
    {
        if (stopRequested()) {
            throw Cancelled();
        }
    }

    /// Throws Cancelled once a stop is requested.
    void report(std::string_view activity, double fraction) const
    {
        throwIfStopped();
        if (m_listener) {
            m_listener(activity, fraction);
        }
    }

    /// For the steps of a job that reports its own progress: they can be stopped, but stay silent.
    Progress silent() const { return Progress(m_stop); }

    /// For a step that is one stretch of this work: the step's fractions are reported as lying from `from` to `to`.
    Progress part(double from, double to) const
    {
        return Progress(m_stop, [whole = *this, from, to](std::string_view activity, double fraction) {
            whole.report(activity, from + fraction * (to - from));
        });
    }

private:
    std::stop_token m_stop;
    Listener m_listener;
};

} // namespace spamm
