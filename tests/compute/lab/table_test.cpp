#include "compute/lab/record.h"
#include "tests/compute/io/scratch_folder.h"

namespace spamm::test {
namespace {

using Tables = ScratchFolder;

Table sample()
{
    Table table("points", {{"name", "what"}, {"share", "share", Unit::Percent}, {"count"}});
    table.add({"first", 0.123456789, Index{7}});
    table.add({"second", std::nullopt, Index{1} << 60});
    return table;
}

TEST_F(Tables, PeopleSeeTheLabelledColumnsRounded)
{
    EXPECT_EQ(sample().text(), "  what   share\n first  12.35%\nsecond       -\n");
}

TEST_F(Tables, CsvAndJsonHoldEveryColumnAndDigit)
{
    sample().writeCsv(pathOf("t.csv"));
    EXPECT_EQ(contentsOf(pathOf("t.csv")), "name,share,count\nfirst,0.123456789,7\nsecond,,1152921504606846976\n");
    Record record;
    record.add({{"hidden", "", Index{1}}});
    record.tables = {sample()};
    std::string json = record.json();
    std::erase_if(json, [](char letter) { return letter == ' ' || letter == '\n'; });
    EXPECT_EQ(json, R"({"hidden":1,"points":[{"name":"first","share":0.123456789,"count":7},)"
                    R"({"name":"second","share":null,"count":1152921504606846976}]})");
}

TEST_F(Tables, ARowOfTheWrongLengthIsRefused)
{
    EXPECT_THROW(sample().add({"third"}), std::logic_error);
}

} // namespace
} // namespace spamm::test
