#include "tests/app/command_line.h"
#include "tests/support/test_data.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace spamm::test {
namespace {

/// The built program, for what only a process has: an exit status and signals.
struct Process : ScratchFolder {
    /// `wrapper` is a command that runs the program.
    static pid_t start(Arguments arguments, const Arguments& wrapper = {})
    {
        arguments.insert(arguments.begin(), programFolder() / "spamm");
        arguments.insert(arguments.begin(), wrapper.begin(), wrapper.end());
        const std::string program = arguments.front();
        std::vector<char*> argv;
        for (std::string& argument : arguments) {
            argv.push_back(argument.data());
        }
        argv.push_back(nullptr);

        // A shell has its background jobs ignore SIGINT, and the tests may be one.
        posix_spawnattr_t attributes{};
        sigset_t signals{};
        sigfillset(&signals);
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setsigdefault(&attributes, &signals);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
        pid_t child = 0;
        const int failure = posix_spawn(&child, program.c_str(), nullptr, &attributes, argv.data(), environ);
        posix_spawnattr_destroy(&attributes);
        if (failure != 0) {
            throw std::system_error(failure, std::generic_category(), program);
        }
        return child;
    }

    static int statusOf(pid_t child)
    {
        int status = 0;
        waitpid(child, &status, 0);
        return status;
    }

    /// Signals a long conversion once it has begun to write.
    int statusAfter(int signal) const
    {
        const pid_t child = start({"convert", "alg:n=20000,noise=1", save("out.csv.gz", "old")});
        for (int wait = 0; wait < 3000 && fileNames().size() < 2; ++wait) {
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
        EXPECT_EQ(fileNames().size(), 2);
        kill(child, signal);
        return statusOf(child);
    }
};

TEST_F(Process, ExitsWithTheStatusOfItsCommand)
{
    EXPECT_EQ(statusOf(start({"convert", "ones:n=1", pathOf("out.csv")})), W_EXITCODE(0, 0));
    EXPECT_EQ(statusOf(start({"convert", pathOf("absent.csv"), pathOf("out.csv")})), W_EXITCODE(2, 0));
}

TEST_F(Process, EndsUnderAnyLimitOnItsAddressSpace)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "a sanitizer reserves terabytes";
#endif
    // A process that spins is killed at its limit of processor time. One that cannot be loaded exits with 127.
    int results = 0;
    for (int mebibytes = 100; mebibytes <= 3000; mebibytes += 100) {
        const std::string limited = "ulimit -t 10; ulimit -v " + std::to_string(mebibytes * 1024) +
                                    R"(; OMP_NUM_THREADS=2 exec "$@" >/dev/null 2>&1)";
        for (const Arguments& command :
             {Arguments{"--version"}, {"bench", "exp:n=200", "--ratio", "0.5", "--backend", "cpu"}}) {
            const int status = statusOf(start(command, {"/bin/sh", "-c", limited, "sh"}));
            ASSERT_FALSE(WIFSIGNALED(status) && (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGXCPU))
                << command.front() << " in " << mebibytes << " MiB";
            results += status == 0 ? 1 : 0;
        }
    }
    EXPECT_GE(results, 10);
}

TEST_F(Process, CleansUpAfterCtrlC)
{
    EXPECT_EQ(statusAfter(SIGINT), W_EXITCODE(0, SIGINT));
    EXPECT_EQ(contentsOf(pathOf("out.csv.gz")), "old");
    EXPECT_THAT(fileNames(), testing::ElementsAre("out.csv.gz"));
}

TEST_F(Process, LeavesTheOldFileWholeWhenKilled)
{
    EXPECT_EQ(statusAfter(SIGKILL), W_EXITCODE(0, SIGKILL));
    EXPECT_EQ(contentsOf(pathOf("out.csv.gz")), "old");
}

} // namespace
} // namespace spamm::test
