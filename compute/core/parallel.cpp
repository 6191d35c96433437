#include "compute/core/parallel.h"

#include "compute/core/floating_point.h"
#include "compute/core/thread_team.h"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <exception>
#include <future>
#include <memory>
#include <optional>

namespace spamm {
namespace {

/// This thread's place in the loop of ours that it works on. OpenMP's own number will not do: within a caller's region
/// it counts the caller's threads.
thread_local std::optional<int> placeInLoop;

/// fork() copies only the thread that calls it, and OpenMP would wait for ever for the rest of that thread's team.
thread_local bool hasLostItsTeam = false;

thread_local bool isInSmallJob = false;

std::atomic<bool> hasOwnThreads = false;
thread_local std::unique_ptr<ThreadTeam> ownTeam;

[[gnu::constructor]] void watchForForks()
{
    pthread_atfork(nullptr, nullptr, [] {
        hasLostItsTeam = true;
        std::ignore = ownTeam.release(); // Its threads cannot be joined.
    });
}

class LoopMember {
public:
    explicit LoopMember(int place) { placeInLoop = place; }
    ~LoopMember() { placeInLoop.reset(); }

    LoopMember(const LoopMember&) = delete;
    LoopMember& operator=(const LoopMember&) = delete;
};

void runInOrder(Index count, const std::function<void(Index)>& body)
{
    for (Index item = 0; item < count; ++item) {
        body(item);
    }
}

} // namespace

int threadCount()
{
    // Only a new thread still has OpenMP's first count. Any other may have been given a lower one for a while.
    static const int count = std::async(std::launch::async, omp_get_max_threads).get();
    return count;
}

int teamSize()
{
    // A caller's region has already shared out the cores, and scratch space has room for no more than threadCount().
    const bool isAlone = isInSmallJob || (hasLostItsTeam && !hasOwnThreads) || omp_in_parallel() != 0;
    return isAlone ? 1 : std::min(threadCount(), threadLimit());
}

int threadLimit()
{
    return omp_get_max_threads();
}

void setThreadLimit(int count)
{
    omp_set_num_threads(count);
}

void useOwnThreads()
{
    hasOwnThreads = omp_get_proc_bind() == omp_proc_bind_false;
}

int threadIndex()
{
    return placeInLoop.value_or(0);
}

void parallelFor(Index count, const std::function<void(Index)>& body)
{
    if (count <= 1 || placeInLoop) {
        runInOrder(count, body);
        return;
    }
    if (teamSize() == 1) {
        const LoopMember member(0);
        runInOrder(count, body);
        return;
    }
    std::atomic<Index> next = 0;
    std::atomic_flag failed;
    std::exception_ptr failure;
    const std::function work = [&](int place) {
        try {
            const FloatingPointScope ours;
            const LoopMember member(place);
            for (Index item = next++; item < count; item = next++) {
                body(item);
            }
        } catch (...) {
            next = count;
            if (!failed.test_and_set()) {
                failure = std::current_exception();
            }
        }
    };
    if (hasOwnThreads) {
        if (!ownTeam || ownTeam->size() != teamSize()) {
            ownTeam = std::make_unique<ThreadTeam>(teamSize());
        }
        ownTeam->run(work);
    } else {
        // The team also serves the caller's own regions. A thread that is started here inherits this thread's modes.
        const FloatingPointScope callers(FloatingPointScope::outside());
#pragma omp parallel num_threads(teamSize())
        work(omp_get_thread_num());
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
}

void parallelFor(Index count, const Progress& progress, std::string_view activity,
                 const std::function<void(Index)>& body)
{
    const bool nested = placeInLoop.has_value();
    if (!nested && count > 0) { // The other threads may take every item.
        progress.report(activity, 0.0);
    }
    parallelFor(count, [&](Index item) {
        if (!nested && threadIndex() == 0 && item > 0) {
            progress.report(activity, static_cast<double>(item) / static_cast<double>(count));
        } else {
            progress.throwIfStopped();
        }
        body(item);
    });
}

OneThreadIfSmall::OneThreadIfSmall(Index entries) : m_wasSmall(isInSmallJob)
{
    constexpr Index mostEntries = Index{256} * 256;
    isInSmallJob = isInSmallJob || entries <= mostEntries;
}

OneThreadIfSmall::~OneThreadIfSmall()
{
    isInSmallJob = m_wasSmall;
}

OpenMpLimitedToTeam::OpenMpLimitedToTeam()
{
    setThreadLimit(hasLostItsTeam ? 1 : teamSize());
}

void copyInParallel(void* to, const void* from, Index bytes)
{
    constexpr Index hugePage = Index{2} << 20;
    parallelFor(ceilDiv(bytes, hugePage), [=](Index task) {
        std::memcpy(static_cast<std::byte*>(to) + task * hugePage,
                    static_cast<const std::byte*>(from) + task * hugePage, std::min(hugePage, bytes - task * hugePage));
    });
}

} // namespace spamm
