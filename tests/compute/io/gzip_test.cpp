#include "compute/io/read_limits.h"
#include "tests/compute/io/scratch_folder.h"

#include <zlib.h>

namespace spamm::test {
namespace {

using testing::HasSubstr;

struct Gzip : ScratchFolder {
    std::string packed(std::string_view text) const
    {
        gzFile file = gzopen(pathOf("packed").c_str(), "wb");
        gzfwrite(text.data(), 1, text.size(), file);
        gzclose(file);
        return contentsOf(pathOf("packed"));
    }
};

TEST_F(Gzip, IsKnownByItsBytesAndMayBeConcatenated)
{
    EXPECT_EQ(read(save("table", packed("1,2\n") + packed("3,4\n"))), (Rows{{1, 2}, {3, 4}}));
}

TEST_F(Gzip, ThatEndsEarlyIsRefusedRatherThanReadInPart)
{
    const std::string whole = packed("1,2\n3,4\n");
    EXPECT_THAT(refusalOf(save("cut.csv.gz", whole.substr(0, whole.size() - 4))), HasSubstr("truncated"));
}

TEST_F(Gzip, WithAWrongChecksumIsRefused)
{
    std::string bytes = packed("1,2\n3,4\n");
    ++bytes[bytes.size() - 8];
    EXPECT_THAT(refusalOf(save("wrong.csv.gz", bytes)), HasSubstr("damaged"));
}

TEST_F(Gzip, ThatExpandsPastTheLimitIsRefused)
{
    constexpr Index lineBytes = Index{1} << 20;
    const std::string comment = packed(std::string(lineBytes - 1, '#') + '\n');
    std::string bytes;
    for (Index size = 0; size <= gzipAllowanceBytes; size += lineBytes) {
        bytes += comment;
    }
    EXPECT_THAT(refusalOf(save("vast.csv.gz", bytes)), HasSubstr("limit of 16 MiB"));
}

} // namespace
} // namespace spamm::test
