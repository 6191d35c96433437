#include "app/cli/interrupt.h"

#include <semaphore.h>

#include <array>
#include <atomic>
#include <csignal>

namespace spamm::cli {
namespace {

constexpr std::array stopSignals{SIGINT, SIGTERM, SIGHUP};

// A handler may post a semaphore, but not request a stop. Blocking the signals and waiting for them instead would
// miss the threads that OpenBLAS starts before main().
sem_t wakeWatcher;
std::atomic<int> caughtSignal = 0;

void onSignal(int number)
{
    caughtSignal = number;
    sem_post(&wakeWatcher);
}

/// Leaves alone a signal that the parent has us ignore, as nohup does.
void handleStopSignals(void (*handler)(int))
{
    for (const int number : stopSignals) {
        struct sigaction action{};
        sigaction(number, nullptr, &action);
        if (action.sa_handler != SIG_IGN) {
            action.sa_handler = handler;
            action.sa_flags = number == SIGINT ? static_cast<int>(SA_RESETHAND) : 0;
            sigaction(number, &action, nullptr);
        }
    }
}

} // namespace

Interrupt::Interrupt()
{
    caughtSignal = 0;
    sem_init(&wakeWatcher, 0, 0);
    m_watcher = std::thread([this] {
        while (sem_wait(&wakeWatcher) != 0) {
        }
        m_stop.request_stop();
    });
    handleStopSignals(onSignal);
}

Interrupt::~Interrupt()
{
    handleStopSignals(SIG_DFL);
    sem_post(&wakeWatcher);
    m_watcher.join();
    sem_destroy(&wakeWatcher);
}

void Interrupt::raiseIfCaught() const
{
    if (caughtSignal != 0) {
        handleStopSignals(SIG_DFL);
        std::raise(caughtSignal);
    }
}

} // namespace spamm::cli
