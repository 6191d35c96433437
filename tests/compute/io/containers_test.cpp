#include "compute/io/numpy/npy_header.h"
#include "compute/io/streams/zip_reader.h"
#include "compute/io/streams/zip_writer.h"
#include "compute/io/writers/matrix_output.h"
#include "tests/compute/io/scratch_folder.h"
#include "tests/support/test_data.h"

#include <array>

namespace spamm::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

Rows sampleMatrix()
{
    return {{0, 1.5, 0, 0}, {-2, 0, 0, 0.25}, {0, 0, 0, 0}};
}

struct Containers : ScratchFolder {
    std::string saveZip(const std::vector<ZipMember>& members) const
    {
        writeZip(pathOf("files.zip"), members);
        return pathOf("files.zip");
    }

    std::string saveCompressed(const std::string& name, std::string_view bytes) const
    {
        MatrixOutput output(pathOf(name), {});
        output.write(bytes);
        output.commit();
        return pathOf(name);
    }

    /// The refusal of FILE:NAME.
    static std::string refusalOfNamed(const std::string& file, const std::string& name)
    {
        try {
            return "was read as " + testing::PrintToString(read(file + ':' + name));
        } catch (const InputError& error) {
            return error.what();
        }
    }
};

TEST_F(Containers, GiveTheirOnlyMatrix)
{
    for (const char* name :
         {"bsr.npz", "dia.npz", "scalars.npz", "version4.mat", "version5.mat", "collection.tar.xz"}) {
        const OpenedSource opened = openSource(sample(name), {}, {});
        EXPECT_EQ(rowsOf(*opened.source), sampleMatrix()) << name;
        EXPECT_THAT(opened.choices, testing::IsEmpty()) << name;
    }
    EXPECT_THAT(openSource(sample("scalars.npz"), {}, {}).notes, Contains(HasSubstr("fock was read")));
}

TEST_F(Containers, GiveTheMatrixThatIsNamed)
{
    for (const char* name : {"version7.mat:Problem.A", "version73.mat:A", "version73.mat:P", "groups.h5:scf/fock",
                             "groups.h5:/scf/fock", "collection.tar.xz:m/m.mtx", "scalars.npz:fock"}) {
        EXPECT_EQ(read(sample(name)), sampleMatrix()) << name;
    }
    EXPECT_EQ(read(sample("groups.h5:mask")), (Rows{{0, 1, 0, 0}, {0, 0, 0, 1}, {0, 0, 0, 0}}));
    EXPECT_EQ(read(sample("collection.tar.xz:m/m_b.mtx")), (Rows{{1}, {1}, {1}}));
    EXPECT_TRUE(openSource(sample("version73.mat:P"), {}, {}).source->isSparse());
}

TEST_F(Containers, ListTheirMatricesRatherThanPickOne)
{
    const auto listsBoth = ElementsAre(Field(&MatrixChoice::source, sample("groups.h5:mask")),
                                       Field(&MatrixChoice::label, "scf/fock (3×4)"));
    EXPECT_THAT([] { read(sample("groups.h5")); },
                testing::Throws<ChoiceNeeded>(testing::Property(&ChoiceNeeded::choices, listsBoth)));
    EXPECT_THAT(openSource(sample("groups.h5:mask"), {}, {}).choices, listsBoth);
    EXPECT_THAT(refusalOf(sample("version7.mat")), HasSubstr("several matrices: Problem.A (3×4), Z (3×4)"));
    EXPECT_THAT(refusalOfNamed(sample("version7.mat"), "F"), AllOf(HasSubstr("named \"F\""), HasSubstr("Problem.A")));
}

TEST_F(Containers, RefuseWhatIsNoRealMatrix)
{
    EXPECT_THAT(refusalOf(sample("version7.mat:Z")), HasSubstr("complex"));
    EXPECT_THAT(refusalOf(sample("groups.h5:energy")), HasSubstr("two dimensions"));
    EXPECT_THAT(refusalOf(save("sparse.npy", npyPreamble("O", {}) + "pickle")), HasSubstr("save_npz"));
    EXPECT_THAT(refusalOf(saveZip({{"xl/workbook.xml", "<x/>"}})), HasSubstr("spreadsheet"));
    EXPECT_THAT(refusalOf(saveZip({{"README", "nothing"}})), HasSubstr("no matrix"));
    EXPECT_THAT(refusalOf(saveZip({{"a.h5", contentsOf(sample("groups.h5"))}})), HasSubstr("unpack it first"));
}

TEST_F(Containers, ThatEndEarlyAreRefused)
{
    for (const char* name : {"version4.mat", "version5.mat", "version7.mat", "groups.h5", "collection.tar.xz"}) {
        const std::string whole = contentsOf(sample(name));
        EXPECT_THAT(refusalOf(save(name, whole.substr(0, whole.size() - 12))), HasSubstr("damaged")) << name;
    }
}

TEST_F(Containers, WithAWrongChecksumAreRefused)
{
    std::string matlab = contentsOf(sample("version7.mat"));
    ++matlab.back();
    EXPECT_THAT(refusalOf(save("wrong.mat", matlab)), HasSubstr("damaged"));

    std::string zip = contentsOf(saveZip({{"a.csv", "1,2\n3,4\n"}}));
    zip[zip.find("3,4")] = '5';
    std::array<char, 8> exactly{};
    EXPECT_THAT([&] { openZipMember(zip, "wrong.zip", "a.csv")->read(exactly); },
                testing::ThrowsMessage<InputError>(HasSubstr("damaged")));
}

TEST_F(Containers, ThatInflateBeyondTheirSizeAreRefused)
{
    EXPECT_THAT(refusalOf(sample("overlong.npz")), HasSubstr("damaged"));
}

TEST_F(Containers, OfMatlabMayBePackedOrBigEndian)
{
    EXPECT_EQ(read(saveCompressed("a.mat.xz", contentsOf(sample("version7.mat"))) + ":Problem.A"), sampleMatrix());

    // A sparse logical 2×2 matrix named "m", whose two values of a byte each are called doubles, as MATLAB does.
    std::string file = std::string(124, ' ') + std::string("\1\0MI", 4);
    for (const unsigned word : {14U, 104U, 6U, 8U, 0x205U, 3U, 5U, 8U, 2U, 2U, 0x10001U, 0x6D000000U, 5U, 12U, 1U,
                                0U,  77U,  0U, 5U, 12U,    0U, 1U, 2U, 0U, 9U, 2U,       0x01010000U, 0U}) {
        for (const unsigned shift : {24U, 16U, 8U, 0U}) {
            file += static_cast<char>(word >> shift);
        }
    }
    EXPECT_EQ(read(save("big.mat", file)), (Rows{{0, 1}, {1, 0}}));
    file[128 + 4 * 4 + 3] = 9;
    EXPECT_EQ(read(save("octave.mat", file)), (Rows{{0, 1}, {1, 0}}));
    EXPECT_THAT(refusalOf(save("header.mat", contentsOf(sample("version7.mat")).substr(0, 64))), HasSubstr("damaged"));
    file[128 + 14 * 4 + 3] = 2;
    EXPECT_THAT(refusalOf(save("outside.mat", file)), HasSubstr("damaged"));
}

TEST_F(Containers, AreCompressedAsTheirNamesSay)
{
    for (const auto& [name, magic] :
         {std::pair("a.gz", "\x1F\x8B"), {"a.bz2", "BZh"}, {"a.xz", "\3757zXZ"}, {"a.zst", "\x28\xB5"}}) {
        const std::string path = saveCompressed(name, "1,2\n3,4\n");
        EXPECT_THAT(contentsOf(path), testing::StartsWith(magic));
        EXPECT_EQ(read(path), (Rows{{1, 2}, {3, 4}})) << name;
    }
}

TEST_F(Containers, MayBeFramedAsPzstdDoes)
{
    std::string frames;
    for (const char* line : {"1,2\n", "3,4\n"}) {
        const std::string frame = contentsOf(saveCompressed("line.zst", line));
        frames += std::string{'\x50', '\x2A', '\x4D', '\x18', 4, 0, 0, 0, static_cast<char>(frame.size()), 0, 0, 0};
        frames += frame;
    }
    EXPECT_EQ(read(save("a.csv.zst", frames)), (Rows{{1, 2}, {3, 4}}));
}

TEST_F(Containers, AMemberThatCannotBeReadBlocksOnlyItself)
{
    EXPECT_EQ(read(sample("neighbours.npz")), sampleMatrix());
    EXPECT_THAT(openSource(sample("neighbours.npz"), {}, {}).notes, Contains(HasSubstr("unless meta is one")));
    EXPECT_THAT(refusalOf(sample("neighbours.npz:atoms")), HasSubstr("structured"));
    EXPECT_THAT(refusalOf(sample("neighbours.npz:meta")), HasSubstr("pickle"));

    const std::string matrix = contentsOf(sample("matrix_f8.npy"));
    std::string npz = contentsOf(saveZip(
        {{"cut.npy", matrix.substr(0, 20)}, {"flipped.npy", "wrong"}, {"notes.txt", "SCF"}, {"fock.npy", matrix}}));
    npz[npz.find("wrong")] = 'W';
    for (const char* name : {"a.npz:fock", "a.zip:fock.npy"}) {
        save(std::string_view(name).substr(0, 5), npz);
        EXPECT_EQ(read(pathOf(name)), sampleMatrix()) << name;
    }
    EXPECT_THAT(refusalOf(pathOf("a.npz:cut")), HasSubstr("truncated"));
    EXPECT_THAT(refusalOfNamed(pathOf("a.zip"), "flipped.npy"), HasSubstr("damaged"));
}

TEST_F(Containers, MayLieWithinOneAnother)
{
    const std::string two = "$hessian\n1.5\n$nprhessian\n2.5\n";
    const std::string zip =
        saveZip({{"bad.csv", "1,x\n2,3\n"}, {"run/ä.gz", contentsOf(saveCompressed("two.gz", two))}});
    EXPECT_THAT(refusalOf(zip), HasSubstr("several matrices: bad.csv, run/ä.gz"));
    EXPECT_THAT(refusalOf(zip + ":bad.csv"), HasSubstr("line 1"));
    EXPECT_THAT(refusalOf(zip + ":run/ä.gz"), HasSubstr("several matrices: hessian, nprhessian"));
    EXPECT_EQ(read(zip + ":run/ä.gz:nprhessian"), (Rows{{2.5}}));
}

TEST_F(Containers, AColonMayBelongToTheNameOfAFile)
{
    const std::string table = save("a", "1\n");
    EXPECT_EQ(read(save("a:b", "2\n")), (Rows{{2}}));
    EXPECT_EQ(read(save("12:30.h5", contentsOf(sample("groups.h5"))) + ":scf/fock"), sampleMatrix());
    EXPECT_THAT(refusalOfNamed(table, "c"), HasSubstr("holds one matrix"));
}

} // namespace
} // namespace spamm::test
