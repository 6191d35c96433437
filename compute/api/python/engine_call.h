#pragma once

#include "compute/api/callers_state.h"

#include <Python.h>

#include <optional>
#include <stop_token>

// Python does not wait for its daemon threads, so it may end while one of them is inside the engine.
namespace spamm::api {

/// Held by a thread for as long as it works in the engine, without the GIL. If Python has begun to end meanwhile, the
/// thread never comes back.
class EngineCall {
public:
    EngineCall();
    ~EngineCall();

    EngineCall(const EngineCall&) = delete;
    EngineCall& operator=(const EngineCall&) = delete;

private:
    PyThreadState* m_thread;
    std::optional<CallersStateKept> m_kept;
};

/// Makes Python's last act to stop the calls that are still running, and to wait for them: next, the process takes down
/// the libraries that they use.
void endCallsWithPython();

/// Is stopped at that moment.
std::stop_token endOfPython();

} // namespace spamm::api
