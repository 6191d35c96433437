#pragma once

#include "compute/core/index.h"
#include "compute/core/progress.h"

#include <functional>
#include <string_view>

namespace spamm {

/// The most threads that parallelFor uses. OMP_NUM_THREADS sets it.
int threadCount();

/// As many as it uses when it is called here and now.
int teamSize();

/// What the calling thread has been told to use, as by omp_set_num_threads().
int threadLimit();
void setThreadLimit(int count);

/// From now on, loops run on a ThreadTeam and not on OpenMP's threads, unless those are bound to cores. For a process
/// whose other libraries bring threads of their own.
void useOwnThreads();

/// Below threadCount(), and unique among the threads of the running parallelFor: for indexing scratch space.
int threadIndex();

/// Runs body(0) … body(count − 1), handed out in order to whichever thread is free. The first exception ends the loop
/// and is rethrown. Nested calls run on the calling thread.
void parallelFor(Index count, const std::function<void(Index)>& body);

/// As above, reporting progress and honouring a stop request between items.
void parallelFor(Index count, const Progress& progress, std::string_view activity,
                 const std::function<void(Index)>& body);

/// While it lives, a small job keeps its loops on the calling thread. Waking the others would take longer than the job,
/// and far longer while another library's threads are spinning.
class OneThreadIfSmall {
public:
    explicit OneThreadIfSmall(Index entries);
    ~OneThreadIfSmall();

    OneThreadIfSmall(const OneThreadIfSmall&) = delete;
    OneThreadIfSmall& operator=(const OneThreadIfSmall&) = delete;

private:
    bool m_wasSmall;
};

/// While it lives, another library's OpenMP regions on this thread get no more threads than ours would.
class OpenMpLimitedToTeam {
public:
    OpenMpLimitedToTeam();
    ~OpenMpLimitedToTeam() { setThreadLimit(m_before); }

    OpenMpLimitedToTeam(const OpenMpLimitedToTeam&) = delete;
    OpenMpLimitedToTeam& operator=(const OpenMpLimitedToTeam&) = delete;

private:
    int m_before = threadLimit();
};

/// As memcpy(). One thread would neither fill the memory's bandwidth nor take fresh pages quickly enough.
void copyInParallel(void* to, const void* from, Index bytes);

} // namespace spamm
