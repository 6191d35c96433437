#include "compute/io/numpy/npy.h"
#include "compute/io/streams/zip_writer.h"
#include "tests/compute/io/scratch_folder.h"
#include "tests/support/test_data.h"

#include <numeric>

namespace spamm::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

struct Slices : ScratchFolder {
    static Rows second() { return {{9, 10, 11}, {12, 13, 14}, {15, 16, 17}}; }

    /// Its elements count up from 0.
    std::string saveCounting(const std::vector<Index>& shape) const
    {
        Tensor tensor{shape, std::vector<double>(std::reduce(shape.begin(), shape.end(), Index{1}, std::multiplies()))};
        std::iota(tensor.values.begin(), tensor.values.end(), 0.0);
        writeNpy(pathOf("a.npy"), tensor, {});
        return pathOf("a.npy");
    }
};

TEST_F(Slices, AreTheSameInEveryFormat)
{
    for (const char* name : {"stacks.npz", "stacks.h5", "stacks.mat", "hdf5storage.mat"}) {
        for (const char* slice : {":stack[1]", ":stack[1,:,:]", ":stack[1, :, :]", ":pages[:,:,1]"}) {
            EXPECT_EQ(read(sample(name) + slice), second()) << name << slice;
        }
        EXPECT_EQ(read(sample(name) + ":oblong[:,1,:]"), (Rows{{4, 5, 6, 7}, {16, 17, 18, 19}})) << name;
        EXPECT_EQ(read(sample(name) + ":oblong[:,:,3]"), (Rows{{3, 7, 11}, {15, 19, 23}})) << name;
    }
    EXPECT_EQ(read(sample("stacks.npz:fortran[1]")), second());
    EXPECT_EQ(read(sample("stacks.npz:fortran[:,:,2]")), (Rows{{2, 5, 8}, {11, 14, 17}}));
}

TEST_F(Slices, OfMatlabLieAtTheEndThatLeavesASquare)
{
    for (const char* name : {"stacks.mat", "hdf5storage.mat"}) {
        EXPECT_EQ(read(sample(name) + ":pages[1]"), second()) << name;
        EXPECT_THAT(refusalOf(sample(name) + ":oblong[1]"), HasSubstr("[:,:,1] or [1,:,:]")) << name;
    }
    const std::string octave = save("a.txt", "# name: F\n# type: matrix\n# ndims: 3\n 2 2 3\n1\n2\n3\n4\n5\n6\n7\n8\n"
                                             "9\n10\n11\n12\n");
    EXPECT_EQ(read(octave + ":F[1]"), (Rows{{5, 7}, {6, 8}}));
}

TEST_F(Slices, OfTheOnlyArrayNeedNoName)
{
    const std::string file = saveCounting({2, 3, 3});
    EXPECT_EQ(read(file + "[1]"), second());
    EXPECT_EQ(read(file + ":[1]"), second());
    writeZip(pathOf("a.npz"), std::vector<ZipMember>{{"fock.npy", contentsOf(file)}});
    EXPECT_EQ(read(pathOf("a.npz[1]")), second());
    writeZip(pathOf("a.zip"), std::vector<ZipMember>{{"fock.npy", contentsOf(file)}, {"b.csv", "1\n"}});
    EXPECT_EQ(read(pathOf("a.zip:fock.npy[1]")), second());
    EXPECT_EQ(read(saveCounting({1, 2, 2})), (Rows{{0, 1}, {2, 3}}));
}

TEST_F(Slices, TakeAnIndexForEachAxisBeyondTwo)
{
    const std::string file = saveCounting({2, 3, 1, 2});
    EXPECT_EQ(read(file + "[1,2]"), (Rows{{10, 11}}));
    EXPECT_EQ(read(file + "[1][2]"), (Rows{{10, 11}}));
    EXPECT_THAT(refusalOf(file), HasSubstr("such as [0,0]"));
}

TEST_F(Slices, AreFoundFarIntoALargeArray)
{
    const std::string file = saveCounting({2, 2, 70'000});
    EXPECT_EQ(read(file + "[:,:,69999]"), (Rows{{69'999, 139'999}, {209'999, 279'999}}));
    EXPECT_EQ(read(file + "[1]").at(1).back(), 279'999);
}

TEST_F(Slices, AreOfferedWhereNoneIsPicked)
{
    const std::string file = saveCounting({2, 3, 3});
    const auto both =
        ElementsAre(Field(&MatrixChoice::source, file + ":[0]"), Field(&MatrixChoice::label, "[1] (3×3)"));
    EXPECT_THAT([&] { read(file); }, testing::Throws<ChoiceNeeded>(testing::Property(&ChoiceNeeded::choices, both)));
    EXPECT_THAT(openSource(file + "[1]", {}, {}).choices, both);
    EXPECT_THAT([] { read(sample("stacks.h5:stack")); },
                testing::ThrowsMessage<ChoiceNeeded>(
                    AllOf(HasSubstr("stack[0] to stack[1] (3×3)"), testing::EndsWith("stacks.h5:stack[0]"))));
    for (const char* name : {"stacks.npz", "stacks.h5", "stacks.mat", "hdf5storage.mat"}) {
        const std::vector<MatrixChoice> choices = openSource(sample(name) + ":stack[0]", {}, {}).choices;
        EXPECT_THAT(choices, Contains(Field(&MatrixChoice::label, "pages[:,:,1] (3×3)"))) << name;
        for (const MatrixChoice& choice : choices) {
            EXPECT_TRUE(choice.label.starts_with('Z') || !read(choice.source).empty()) << choice.source;
        }
    }
}

TEST_F(Slices, ThatDoNotExistAreRefused)
{
    const std::string file = saveCounting({2, 3, 3});
    EXPECT_THAT(refusalOf(file + ":[2]"), HasSubstr("indices start at 0, so 2 is too large"));
    EXPECT_THAT(refusalOf(file + ":[0,0]"), HasSubstr("leaves no matrix"));
    for (const char* subscript : {":[-1]", ":[]", ":[1", ":[0:1]", ":[1]x", ":[:][1]"}) {
        EXPECT_THAT(refusalOf(file + subscript), HasSubstr("is no subscript")) << subscript;
    }
    EXPECT_THAT(refusalOf(sample("groups.h5:mask[0]")), HasSubstr("leave out the subscript"));
    EXPECT_THAT(refusalOf(save("control", "$hessian\n1.5\n") + ":hessian[0]"), HasSubstr("leave out \"[0]\""));
}

TEST_F(Slices, AreNotSpoiltByTheirNeighbours)
{
    writeNpy(pathOf("a.npy"), {{2, 1, 2}, {1, 2, 3, NAN}}, {});
    EXPECT_EQ(read(pathOf("a.npy:[0]")), (Rows{{1, 2}}));
    EXPECT_THAT(refusalOf(pathOf("a.npy:[1]")), HasSubstr("element [1, 0, 1] is not a finite number"));
}

} // namespace
} // namespace spamm::test
