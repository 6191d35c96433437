#pragma once

#include "compute/api/python/engine_call.h"
#include "compute/core/progress.h"

#include <nanobind/nanobind.h>

namespace spamm::api {

/// Lets Python run its signal handlers. If one raises, that exception stays set while the call unwinds.
inline void handleSignals(std::string_view /*activity*/, double /*fraction*/)
{
    const nanobind::gil_scoped_acquire acquired;
    if (PyErr_CheckSignals() != 0) {
        throw Cancelled();
    }
}

/// Lets one Python thread end a call that another is making. A short call that the main thread makes itself looks
/// for signals instead, whenever it reports its progress.
class Stop {
public:
    explicit Stop(bool bySignals) : m_bySignals(bySignals) {}

    void request() { m_source.request_stop(); }

    Progress progress() const { return m_bySignals ? Progress({}, handleSignals) : Progress(m_source.get_token()); }

private:
    bool m_bySignals;
    std::stop_source m_source;
    std::stop_callback<std::function<void()>> m_atTheEnd{endOfPython(), [this] { request(); }};
};

} // namespace spamm::api
