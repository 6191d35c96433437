#include "compute/io/streams/output_file.h"
#include "tests/compute/io/scratch_folder.h"
#include "tests/support/write_file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

namespace spamm::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

using Output = ScratchFolder;

/// Makes writes fail as on a full disk.
class FileSizeLimit {
public:
    explicit FileSizeLimit(rlim_t bytes) : m_handler(std::signal(SIGXFSZ, SIG_IGN))
    {
        getrlimit(RLIMIT_FSIZE, &m_before);
        const rlimit limit{bytes, m_before.rlim_max};
        setrlimit(RLIMIT_FSIZE, &limit);
    }

    ~FileSizeLimit()
    {
        setrlimit(RLIMIT_FSIZE, &m_before);
        std::signal(SIGXFSZ, m_handler);
    }

private:
    void (*m_handler)(int);
    rlimit m_before{};
};

TEST_F(Output, ReplacesItsTargetOnlyOnCommit)
{
    OutputFile file(save("out", "old"));
    file.write(std::string(100000, 'x'));
    EXPECT_EQ(contentsOf(pathOf("out")), "old");
    file.commit();
    EXPECT_EQ(fs::file_size(pathOf("out")), 100000);
    EXPECT_THAT(fileNames(), ElementsAre("out"));
}

TEST_F(Output, LeavesNothingBehindWhenAbandoned)
{
    OutputFile(pathOf("out")).write("half");
    EXPECT_THAT(fileNames(), testing::IsEmpty());
}

TEST_F(Output, ReportsAFailedWriteAndKeepsTheOldFile)
{
    const std::string path = save("out", "old");
    // The short text fails only when it is flushed.
    for (const std::size_t size : {100, 100000}) {
        const auto write = [&] {
            const FileSizeLimit limit(10);
            writeFile(path, std::string(size, 'x'));
        };
        EXPECT_THAT(write, ThrowsMessage<std::system_error>(HasSubstr("cannot write " + path)));
        EXPECT_EQ(contentsOf(path), "old");
        EXPECT_THAT(fileNames(), ElementsAre("out"));
    }
}

TEST_F(Output, KeepsALinkAndThePermissionsOfItsFile)
{
    constexpr fs::perms ownerOnly = fs::perms::owner_read | fs::perms::owner_write;
    fs::permissions(save("file", "old"), ownerOnly);
    fs::create_symlink("file", pathOf("link"));
    writeFile(pathOf("link"), "new");
    EXPECT_TRUE(fs::is_symlink(pathOf("link")));
    EXPECT_EQ(contentsOf(pathOf("file")), "new");
    EXPECT_EQ(fs::status(pathOf("file")).permissions(), ownerOnly);
}

TEST_F(Output, CreatesTheFileThatALinkLacks)
{
    fs::create_symlink("file", pathOf("link"));
    EXPECT_THAT([&] { requireSafeOutputs(std::vector<fs::path>{pathOf("link"), pathOf("file")}, {}); },
                ThrowsMessage<InputError>(HasSubstr("two outputs")));
    writeFile(pathOf("link"), "new");
    EXPECT_TRUE(fs::is_symlink(pathOf("link")));
    EXPECT_EQ(contentsOf(pathOf("file")), "new");
}

TEST_F(Output, AppendsWhereTheShellWould)
{
    const int log = open(save("log", "old, ").c_str(), O_WRONLY | O_APPEND);
    ASSERT_GE(log, 0);
    writeFile("/dev/fd/" + std::to_string(log), "new");
    close(log);
    EXPECT_EQ(contentsOf(pathOf("log")), "old, new");
}

TEST_F(Output, IsTriedBeforeTheWorkAndLeavesNoTrace)
{
    // Not even root can create a file there.
    EXPECT_THAT([] { requireSafeOutputs(std::vector<fs::path>{"/proc/out.csv"}, {}); },
                ThrowsMessage<InputError>(HasSubstr("cannot write /proc/out.csv")));
    requireSafeOutputs(std::vector<fs::path>{pathOf("out")}, {});
    EXPECT_THAT(fileNames(), testing::IsEmpty());
}

TEST_F(Output, WritesIntoAPipe)
{
    ASSERT_EQ(mkfifo(pathOf("pipe").c_str(), 0600), 0);
    const int reader = open(pathOf("pipe").c_str(), O_RDONLY | O_NONBLOCK);
    ASSERT_GE(reader, 0);
    writeFile(pathOf("pipe"), "new");
    std::string received(3, ' ');
    EXPECT_EQ(::read(reader, received.data(), received.size()), 3);
    EXPECT_EQ(received, "new");
    close(reader);
}

TEST_F(Output, MayNotBeAnInputByAnyName)
{
    const std::vector<fs::path> inputs{save("in", "1")};
    fs::create_symlink("in", pathOf("soft"));
    fs::create_hard_link(pathOf("in"), pathOf("hard"));
    for (const char* name : {"in", "./in", "soft", "hard"}) {
        EXPECT_THAT([&] { requireSafeOutputs(std::vector<fs::path>{pathOf(name)}, inputs); },
                    ThrowsMessage<InputError>(HasSubstr("one of the inputs")));
    }
    EXPECT_NO_THROW(requireSafeOutputs(std::vector<fs::path>{save("other", "1"), pathOf("new")}, inputs));
}

TEST_F(Output, NeedsAPlaceOfItsOwn)
{
    const auto checking = [](const std::vector<fs::path>& outputs) { return [=] { requireSafeOutputs(outputs, {}); }; };
    EXPECT_THAT(checking({pathOf("a"), pathOf("./a")}), ThrowsMessage<InputError>(HasSubstr("two outputs")));
    EXPECT_THAT(checking({pathOf("absent/a")}), ThrowsMessage<InputError>(HasSubstr("does not exist")));
    EXPECT_THAT(checking({pathOf("")}), ThrowsMessage<InputError>(HasSubstr("is a folder")));
}

} // namespace
} // namespace spamm::test
