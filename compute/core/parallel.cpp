#include "compute/core/parallel.h"

#include <omp.h>

#include <atomic>
#include <exception>

namespace spamm {

int threadCount()
{
    static const int count = omp_get_max_threads();
    return count;
}

int threadIndex()
{
    return omp_get_thread_num();
}

void parallelFor(Index count, const std::function<void(Index)>& body)
{
    if (count <= 1 || omp_in_parallel() != 0) {
        for (Index item = 0; item < count; ++item) {
            body(item);
        }
        return;
    }
    std::atomic<Index> next = 0;
    std::atomic_flag failed;
    std::exception_ptr failure;
#pragma omp parallel num_threads(threadCount())
    try {
        for (Index item = next++; item < count; item = next++) {
            body(item);
        }
    } catch (...) {
        next = count;
        if (!failed.test_and_set()) {
            failure = std::current_exception();
        }
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
}

void parallelFor(Index count, const Progress& progress, std::string_view activity,
                 const std::function<void(Index)>& body)
{
    const bool nested = omp_in_parallel() != 0;
    parallelFor(count, [&](Index item) {
        if (!nested && threadIndex() == 0) {
            progress.report(activity, static_cast<double>(item) / static_cast<double>(count));
        } else {
            progress.throwIfStopped();
        }
        body(item);
    });
}

} // namespace spamm
