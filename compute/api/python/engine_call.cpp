#include "compute/api/python/engine_call.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace spamm::api {
namespace {

std::atomic<int> runningCalls = 0;

std::stop_source& ending()
{
    // Never destroyed, since daemon threads outlive the statics.
    static auto& source = *new std::stop_source;
    return source;
}

void stopAndAwaitCalls()
{
    ending().request_stop();
    while (runningCalls > 0) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

} // namespace

EngineCall::EngineCall()
{
    ++runningCalls; // While it has the GIL, so Python cannot end in between.
    m_thread = PyEval_SaveThread();
    m_kept.emplace();
}

EngineCall::~EngineCall()
{
    m_kept.reset();
    --runningCalls;
    try {
        PyEval_RestoreThread(m_thread);
    } catch (...) {
        // Before 3.14, Python ends the thread by unwinding its stack, which C++ answers by aborting the process.
        while (true) {
            pause();
        }
    }
}

void endCallsWithPython()
{
    Py_AtExit(stopAndAwaitCalls);
    // The child of a fork has none of the other threads.
    pthread_atfork(nullptr, nullptr, [] { runningCalls = 0; });
}

std::stop_token endOfPython()
{
    return ending().get_token();
}

} // namespace spamm::api
