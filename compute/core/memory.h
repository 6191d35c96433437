#pragma once

#include "compute/core/index.h"

#include <atomic>
#include <filesystem>
#include <string>
#include <string_view>

namespace spamm {

/// What this process can still allocate on the host: the least that the machine, its control groups and its own
/// limits (`ulimit -v` and `-d`) leave. Tests give another `root` for /proc and /sys.
Index availableHostBytes(const std::filesystem::path& root = "/");

/// The address space that its own limits leave. It bounds even memory that is reserved and never touched.
Index reservableHostBytes(const std::filesystem::path& root = "/");

/// Such as "1.25 GiB" or "300 MiB". The bytes are a double, since a file may declare any size.
std::string bytesAsText(double bytes);

/// Throws MemoryError if `needed` is more than `room`. `what` is the subject of its message, such as "the product",
/// and `where` is "host" or "GPU".
void requireRoom(std::string_view what, Index needed, Index room, std::string_view where);

/// Counts the bytes that a back end holds. May be used from many threads at once.
class MemoryTally {
public:
    void add(Index bytes);
    /// For memory that is about to be removed, and so is no part of a peak.
    void addUnnoticed(Index bytes) { m_held += bytes; }
    void remove(Index bytes) { m_held -= bytes; }

    /// The most that was held since the last restart.
    Index peak() const { return m_peak; }
    void restartPeak() { m_peak = m_held.load(); }

private:
    std::atomic<Index> m_held = 0;
    std::atomic<Index> m_peak = 0;
};

} // namespace spamm
