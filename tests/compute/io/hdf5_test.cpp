#include "tests/compute/io/scratch_folder.h"
#include "tests/support/test_data.h"

#include <sys/file.h>

#include <cstdio>

namespace spamm::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct Hdf5 : ScratchFolder {
    static Rows fock() { return {{0, 1.5, 0, 0}, {-2, 0, 0, 0.25}, {0, 0, 0, 0}}; }
    static Rows own() { return {{0, 1, 2}, {3, 4, 5}, {6, 7, 8}}; }
    static Rows part() { return {{9, 10, 11}, {12, 13, 14}, {15, 16, 17}}; }

    std::string copy(const std::string& name) const { return save(name, contentsOf(sample(name))); }

    /// As a writer holds it, until the result goes.
    static std::unique_ptr<FILE, int (*)(FILE*)> locked(const std::string& path)
    {
        std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "r+"), std::fclose);
        EXPECT_TRUE(file && flock(fileno(file.get()), LOCK_EX) == 0);
        return file;
    }
};

TEST_F(Hdf5, ReadsMatlabFilesOfHdf5storage)
{
    const std::string file = copy("hdf5storage.mat");
    EXPECT_EQ(read(file + ":A"), fock());
    EXPECT_EQ(read(file + ":s.F"), fock());
    EXPECT_EQ(read(file + ":mask"), (Rows{{0, 1, 0, 0}, {0, 0, 0, 1}, {0, 0, 0, 0}}));
    EXPECT_THAT(refusalOf(file + ":Z"), HasSubstr("complex"));
    EXPECT_THAT(refusalOf(file), AllOf(HasSubstr("A (3×4)"), Not(HasSubstr("name")), Not(HasSubstr("refs"))));
}

TEST_F(Hdf5, AnObjectThatCannotBeReadBlocksOnlyItself)
{
    const std::string file = copy("neighbours.h5");
    EXPECT_EQ(read(file + ":fock"), fock());
    EXPECT_THAT(refusalOf(file + ":dangling"), HasSubstr("a link to /nowhere"));
    EXPECT_THAT(refusalOf(file + ":lzf"), HasSubstr("filter 32000 (lzf)"));
    EXPECT_THAT(refusalOf(file + ":complex"), testing::AnyOf(HasSubstr("newer libhdf5"), HasSubstr("is complex")));
}

TEST_F(Hdf5, ALockedFileIsCalledLocked)
{
    for (const auto& [name, matrix] : {std::pair("groups.h5", ":scf/fock"), {"version73.mat", ":A"}}) {
        const std::string file = copy(name);
        auto writer = locked(file);
        EXPECT_THAT(refusalOf(file), AllOf(HasSubstr("is locked by a program"), Not(HasSubstr("damaged"))));
        writer.reset();
        EXPECT_EQ(read(file + matrix), fock());
    }
}

TEST_F(Hdf5, AVirtualDatasetNeedsItsSources)
{
    const std::string file = copy("indirect.h5");
    EXPECT_EQ(read(file + ":virtual[0]"), own());
    EXPECT_THAT(refusalOf(file + ":virtual[1]"), HasSubstr("source part.h5:m is missing"));
    EXPECT_THAT(refusalOf(file + ":virtual[:,0,:]"), HasSubstr("source part.h5:m is missing"));

    const std::string source = copy("part.h5");
    EXPECT_EQ(read(file + ":virtual[1]"), part());
    EXPECT_THAT(refusalOf(file + ":renamed"), HasSubstr("source part.h5:gone is missing from its file"));
    EXPECT_THAT(refusalOf(file + ":shrunk"), HasSubstr("source part.h5:m is smaller"));
    const auto writer = locked(source);
    EXPECT_THAT(refusalOf(file + ":virtual[1]"), HasSubstr("source part.h5:m: the HDF5 file is locked"));
}

TEST_F(Hdf5, LinksAreFollowed)
{
    const std::string file = copy("indirect.h5");
    EXPECT_EQ(read(file + ":alias"), own());
    EXPECT_EQ(read(file + ":loop/loop/own"), own());
    EXPECT_THAT(refusalOf(file), AllOf(HasSubstr("own (3×3)"), Not(HasSubstr("alias"))));
    EXPECT_THAT(refusalOf(file + ":linked"), HasSubstr("a link to part.h5:/m, which is missing"));
    copy("part.h5");
    EXPECT_EQ(read(file + ":linked"), part());
}

TEST_F(Hdf5, RawFilesMustHoldAllOfTheirDataset)
{
    const std::string raw = copy("indirect.h5") + ":raw";
    const std::filesystem::path before = std::filesystem::current_path();
    std::filesystem::current_path(pathOf(""));
    EXPECT_THAT(refusalOf(raw), HasSubstr("numbers.bin, which cannot be read"));
    const std::string oneAndAHalf("\0\0\0\0\0\0\xF8\x3F", 8);
    save("numbers.bin", oneAndAHalf);
    EXPECT_THAT(refusalOf(raw), HasSubstr("numbers.bin, which is truncated"));
    save("numbers.bin", oneAndAHalf + oneAndAHalf);
    EXPECT_EQ(read(raw), (Rows{{1.5, 1.5}}));
    std::filesystem::current_path(before);
}

} // namespace
} // namespace spamm::test
