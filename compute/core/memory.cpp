#include "compute/core/memory.h"

#include "compute/core/errors.h"
#include "compute/core/huge_pages.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <limits>
#include <optional>

namespace spamm {
namespace {

namespace fs = std::filesystem;

constexpr Index unlimited = std::numeric_limits<Index>::max();
constexpr Index kibibyte = 1024;

/// The number after the word `key`, or without a key the number that starts the file.
std::optional<Index> numberIn(const fs::path& file, std::string_view key = {})
{
    std::ifstream text(file);
    for (std::string word; word != key && text >> word;) {
    }
    Index number = 0;
    return text >> number ? std::optional(number) : std::nullopt;
}

Index roomUnderLimit(int resource, const fs::path& root, std::string_view usedKey)
{
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur >= static_cast<rlim_t>(unlimited)) {
        return unlimited;
    }
    return static_cast<Index>(limit.rlim_cur) - numberIn(root / "proc/self/status", usedKey).value_or(0) * kibibyte;
}

/// The names under which one version of the control groups keeps its figures.
struct GroupFiles {
    std::string_view mount;
    std::string_view limit;
    std::string_view usage;
    std::string_view statisticsPrefix;
};

constexpr GroupFiles version1{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"};
constexpr GroupFiles version2{"sys/fs/cgroup", "memory.max", "memory.current", ""};

/// The limit of every group above ours holds too. Cached files count as used, but give way.
Index roomInGroup(const fs::path& root, const GroupFiles& files, fs::path group)
{
    Index room = unlimited;
    for (;; group = group.parent_path()) {
        const fs::path folder = root / files.mount / group;
        if (const std::optional<Index> limit = numberIn(folder / files.limit)) {
            Index used = numberIn(folder / files.usage).value_or(0);
            for (const std::string_view cache : {"active_file", "inactive_file"}) {
                used -=
                    numberIn(folder / "memory.stat", fmt::format("{}{}", files.statisticsPrefix, cache)).value_or(0);
            }
            room = std::min(room, *limit - std::max<Index>(used, 0));
        }
        if (group.empty()) {
            return room;
        }
    }
}

Index roomInGroups(const fs::path& root)
{
    Index room = unlimited;
    std::ifstream groups(root / "proc/self/cgroup");
    for (std::string id, controllers, path;
         std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
        if (controllers.empty() || controllers.find("memory") != std::string::npos) {
            room = std::min(
                room, roomInGroup(root, controllers.empty() ? version2 : version1, fs::path(path).relative_path()));
        }
    }
    return room;
}

Index roomOnMachine(const fs::path& root)
{
    const std::optional<Index> free = numberIn(root / "proc/meminfo", "MemAvailable:");
    return std::min(free ? *free * kibibyte : unlimited, roomInGroups(root));
}

/// Reading the files takes longer than a small product. A figure is reused only while it is too young, and too large,
/// for the memory to have run out since.
Index recentRoomOnMachine()
{
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::milliseconds young(50);
    constexpr Index plenty = Index{4} << 30;
    thread_local Clock::time_point readAt;
    thread_local Index room = 0;
    if (room < plenty || Clock::now() - readAt > young) {
        room = roomOnMachine("/");
        readAt = Clock::now();
    }
    return room;
}

} // namespace

Index availableHostBytes(const fs::path& root)
{
    return std::clamp<Index>(root == "/" ? recentRoomOnMachine() : roomOnMachine(root), 0, reservableHostBytes(root)) +
           PagesKept::bytes();
}

Index reservableHostBytes(const fs::path& root)
{
    return std::max<Index>(
        0, std::min(roomUnderLimit(RLIMIT_AS, root, "VmSize:"), roomUnderLimit(RLIMIT_DATA, root, "VmData:")));
}

std::string bytesAsText(double bytes)
{
    const double mebibytes = bytes / (kibibyte * kibibyte);
    if (mebibytes < 999.5) {
        return fmt::format("{:.3g} MiB", mebibytes);
    }
    const double gibibytes = mebibytes / kibibyte;
    return gibibytes < 100.0 ? fmt::format("{:.3g} GiB", gibibytes) : fmt::format("{:.0f} GiB", gibibytes);
}

void requireRoom(std::string_view what, Index needed, Index room, std::string_view where)
{
    if (needed > room) {
        throw MemoryError(fmt::format("{} needs {} of {} memory, and {} are free", what,
                                      bytesAsText(static_cast<double>(needed)), where,
                                      bytesAsText(static_cast<double>(room))));
    }
}

void MemoryTally::add(Index bytes)
{
    const Index held = m_held += bytes;
    for (Index peak = m_peak; peak < held && !m_peak.compare_exchange_weak(peak, held);) {
    }
}

} // namespace spamm
