#include "compute/core/memory.h"
#include "tests/compute/io/scratch_folder.h"

#include <sys/resource.h>

namespace spamm::test {
namespace {

constexpr Index mebibyte = Index{1} << 20;

/// A machine with 1000 MiB free, as /proc and /sys would show it.
struct HostRoom : ScratchFolder {
    HostRoom() { put("proc/meminfo", "MemTotal: 9999999 kB\nMemFree: 5 kB\nMemAvailable: 1024000 kB\n"); }

    void put(const std::filesystem::path& name, const std::string& text) const
    {
        std::filesystem::create_directories(pathOf(name.parent_path().string()));
        save(name.string(), text);
    }
    void put(const std::filesystem::path& name, Index mebibytes) const
    {
        put(name, std::to_string(mebibytes * mebibyte) + "\n");
    }

    Index room() const { return availableHostBytes(pathOf("")) / mebibyte; }
};

TEST_F(HostRoom, IsWhatTheMachineHasWithoutLimits)
{
    put("proc/self/cgroup", "0::/job\n");
    put("sys/fs/cgroup/job/memory.max", "max\n");
    EXPECT_EQ(room(), 1000);
}

TEST_F(HostRoom, KeepsToTheTightestGroupAndCountsCachedFilesAsFree)
{
    put("proc/self/cgroup", "0::/job/step\n");
    put("sys/fs/cgroup/job/step/memory.max", 900);
    put("sys/fs/cgroup/job/memory.max", 500);
    put("sys/fs/cgroup/job/memory.current", 400);
    put("sys/fs/cgroup/job/memory.stat", "anon 7\ninactive_file 104857600\nactive_file 52428800\n");
    EXPECT_EQ(room(), 250);
}

TEST_F(HostRoom, ReadsTheFirstVersionOfControlGroups)
{
    put("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/job\n");
    put("sys/fs/cgroup/memory/job/memory.limit_in_bytes", 300);
    put("sys/fs/cgroup/memory/job/memory.usage_in_bytes", 200);
    put("sys/fs/cgroup/memory/job/memory.stat", "inactive_file 1\ntotal_inactive_file 104857600\n");
    EXPECT_EQ(room(), 200);
}

TEST_F(HostRoom, KeepsToTheLimitOfAddressSpace)
{
    // Far above what this process maps, so that the limit harms nothing.
    constexpr Index limit = Index{1} << 50;
    put("proc/self/status", "VmPeak: 1 kB\nVmSize: " + std::to_string((limit - 64 * mebibyte) / 1024) + " kB\n");
    rlimit before{};
    ASSERT_EQ(getrlimit(RLIMIT_AS, &before), 0);
    const rlimit lowered{limit, before.rlim_max};
    if (setrlimit(RLIMIT_AS, &lowered) != 0) {
        GTEST_SKIP() << "the address space has a hard limit";
    }
    EXPECT_EQ(room(), 64);
    setrlimit(RLIMIT_AS, &before);
}

TEST(Memory, ARefusalNamesTheNeedAndTheRoom)
{
    EXPECT_NO_THROW(requireRoom("it", 5, 5, "host"));
    EXPECT_THAT([] { requireRoom("the product", 1536 * mebibyte, 300 * mebibyte, "GPU"); },
                testing::ThrowsMessage<MemoryError>("the product needs 1.5 GiB of GPU memory, and 300 MiB are free"));
}

TEST(Memory, TheTallyKeepsItsPeakUntilRestarted)
{
    MemoryTally tally;
    tally.add(10);
    tally.add(5);
    tally.remove(10);
    EXPECT_EQ(tally.peak(), 15);
    tally.restartPeak();
    EXPECT_EQ(tally.peak(), 5);
}

} // namespace
} // namespace spamm::test
