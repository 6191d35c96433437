#include "tests/compute/io/scratch_folder.h"

#include <array>

namespace spamm::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using Presence = ReadOptions::Presence;

/// One way to save [[1.5, -2], [0.25, 4]].
struct Spelling {
    const char* name;
    const char* text;
    const char* note = nullptr;
};

constexpr auto spellings = std::to_array<Spelling>({
    {"Commas", "1.5,-2\n0.25,4"},
    {"Tabs", "1.5\t-2\n\n0.25\t4\n"},
    {"Bars", "1.5|-2\n0.25|4\n"},
    {"AlignedSpaces", "   1.5e+00  -2.0\n  0.25 \t 4\n"},
    {"CommaAndTab", "1.5,\t-2\n0.25,\t4\n"},
    {"TrailingSeparators", "1.5, -2, \n0.25, 4,,\n"},
    {"ByteOrderMarkAndEmptyRows", "\uFEFF1.5,-2\r\n,\r\n0.25,4\r\n,\r\n"},
    {"CarriageReturnsAlone", "1.5,-2\r0.25,4\r"},
    {"QuotedWithDoubledReturns", "\"1.5\",\"-2\"\r\r\n\"0.25\",\"4\"\r\r\n"},
    {"Comments", "# block; up, k = 0\n% 2 2\n1.5 -2\n# more\n0.25 4\n"},
    {"FortranExponents", "0.15D+01 -0.2+001\n2.5d-1 +4.\n"},
    {"TypographicMinus", "1.5,−2\n0.25,4\n"},
    {"SemicolonsAndDecimalCommas", "1,500;-2\n2,5E-01;4\n", "decimal marks"},
    {"QuotedDecimalCommas", "\"1,5\",-2\n\"0,25\",4\n", "decimal marks"},
    {"SpacesAndDecimalCommas", "1,5 -2,0\n0,25 4,0\n", "decimal marks"},
    {"Title", "Overlap after 3 steps\n1.5,-2\n0.25,4\n", "line 1 was taken as a title"},
    {"TitleOverSpaces", "Overlap after 3 steps\n1.5 -2\n0.25 4\n", "line 1 was taken as a title"},
    {"TitleAndHeader", "Overlap,\n\nleft,right\n1.5,-2\n0.25,4\n", "line 3 was taken as a header"},
    {"HeaderWithSpaces", "mode 1\tmode 2\n1.5\t-2\n0.25\t4\n", "header"},
    {"HeaderWithQuotedComma", "\"x, \"\"up\"\"\",y\n1.5,-2\n0.25,4\n", "header"},
    {"OrbitalNames", ",1s,3d\n1s,1.5,-2\n3d,0.25,4\n", "row labels"},
    {"LabelsWithoutHeader", "H,1.5,-2\nO,0.25,4\n", "row labels"},
    {"TwoLabelColumns", "atom,shell,a,b\nH,s,1.5,-2\nO,p,0.25,4\n", "columns 1 to 2"},
    {"Pandas", ",0,1\n0,1.5,-2.0\n1,0.25,4.0\n", "row labels"},
    {"PandasWithNamedIndex", "site,0,1\n0,1.5,-2.0\n1,0.25,4.0\n", "row labels"},
    {"PandasPrinted", "      0    1\n0  1.50 -2.0\n1  0.25  4.0\n", "row labels"},
    {"IdColumn", "ID,a,b\n1,1.5,-2\n2,0.25,4\n", "row labels"},
    {"RWriteCsv", "\"\",\"V1\",\"V2\"\n\"1\",1.5,-2\n\"2\",0.25,4\n", "row labels"},
    {"RWriteTable", "\"V1\" \"V2\"\n\"1\" 1.5 -2\n\"2\" 0.25 4\n", "row labels"},
});

using TableSpelling = ForEachCase<Spelling>;

TEST_P(TableSpelling, GivesTheMatrixAndReportsWhatItLeftOut)
{
    const OpenedSource opened = openSource(save("table.txt", GetParam().text), {}, {});
    EXPECT_EQ(rowsOf(*opened.source), (Rows{{1.5, -2}, {0.25, 4}}));
    if (GetParam().note) {
        EXPECT_THAT(opened.notes, Contains(HasSubstr(GetParam().note)));
    } else {
        EXPECT_THAT(opened.notes, testing::IsEmpty());
    }
}

INSTANTIATE_TEST_SUITE_P(, TableSpelling, testing::ValuesIn(spellings), byName);

struct Fault {
    const char* name;
    std::string_view text;
    const char* message;
};

constexpr auto faults = std::to_array<Fault>({
    {"Empty", "", "empty"},
    {"HeaderAlone", "a,b\n", "no numbers"},
    {"ShortRow", "1,2,3\n\n4,5\n", "line 3: expected 3 values, as in line 1, but found 2"},
    {"ShortFirstRow", "1\n4,5\n6,7\n", "its row is too short"},
    {"ShortFirstLabelledRow", "a,1\nb,4,5\nc,6,7\n", "line 2: expected 1 values"},
    {"EmptyCell", "1,2,3\n4,,6\n", "line 2: column 2: a value is missing"},
    {"EmptyCellBetweenTabs", "1\t\t3\n4\t5\t6\n", "line 1: column 2: a value is missing"},
    {"EmptyFirstCell", ",2.5,3\n4,5,6\n", "line 1: column 1: a value is missing"},
    {"EmptyNamedColumn", "a,b,c\n1,2,\n4,5,\n", "line 2: expected 3 values, as in line 1"},
    {"NanInFirstRow", "nan,nan\n1,2\n", "line 1: column 1: \"nan\" is not a finite number"},
    {"NaInFirstColumn", "NA,1\nNA,2\n", "line 1: column 1: \"NA\" is not a number"},
    {"SpreadsheetErrorIsNoComment", "1,2\n#DIV/0!,4\n", "line 2: column 1"},
    {"FortranOverflowStars", "****** 1\n****** 2\n", "line 1: column 1"},
    {"Overflow", "1,1e999\n", "not a finite number"},
    {"Unit", "1,2\n3,4eV\n", "line 2: column 2: \"4eV\" is not a number"},
    {"Range", "1,2\n3,4-500\n", "\"4-500\" is not a number"},
    {"TypoInFirstRow", "1,x,3\n4,5,6\n", "line 1: column 2"},
    {"WordInFirstRow", "a b c\nabout 1 2 3\n4 5 6\n7 8 9\n", "line 2: column 1"},
    {"Complex", "(1.0+2.0j) (0.0+1.0j)\n", "is complex"},
    {"TwoDecimalMarks", "1.204;2\n0,5;3\n", "one decimal mark"},
    {"CommaThatMayGroupThousands", "1,204\t7\n3\t12,500\n", "decimals or thousands"},
    {"Utf16", {"\xFF\xFE\x31\0,\0\x32\0", 8}, "UTF-8"},
});

using TableFault = ForEachCase<Fault>;

TEST_P(TableFault, IsRefusedWithItsCause)
{
    EXPECT_THAT(refusalOf(save("table.csv", GetParam().text)), HasSubstr(GetParam().message));
}

INSTANTIATE_TEST_SUITE_P(, TableFault, testing::ValuesIn(faults), byName);

using TextTable = ScratchFolder;

TEST_F(TextTable, ReadsASingleValueRowOrColumn)
{
    EXPECT_EQ(read(save("value.csv", "7")), (Rows{{7}}));
    EXPECT_EQ(read(save("row.csv", "1,2,3\r\n")), (Rows{{1, 2, 3}}));
    EXPECT_EQ(read(save("column.csv", "x\n1\n2\n")), (Rows{{1}, {2}}));
}

TEST_F(TextTable, TheFirstEntryOfAFlattenedMatrixCountsForItsRoundingNoise)
{
    EXPECT_EQ(read(save("flat.txt", "2 2\n1e9\n1\n1.000001\n1\n")), (Rows{{1e9, 1}, {1.000001, 1}}));
}

TEST_F(TextTable, AColumnThatMayBeACutMatrixGetsANote)
{
    EXPECT_THAT(openSource(save("cut.txt", "3\n.5\n.5\n.5\n.5\n"), {}, {}).notes,
                testing::ElementsAre(testing::HasSubstr("9 values should follow it, and not 4")));
}

TEST_F(TextTable, TakesNumberedColumnsAsAHeaderOnlyAboveFractions)
{
    EXPECT_EQ(read(save("pandas.csv", "0,1,2\n0.5,1.0,2.0\n")), (Rows{{0.5, 1, 2}}));

    const OpenedSource distances = openSource(save("distances.csv", "0,1,2\n1,0,1\n2,1,0\n"), {}, {});
    EXPECT_EQ(rowsOf(*distances.source), (Rows{{0, 1, 2}, {1, 0, 1}, {2, 1, 0}}));
    EXPECT_THAT(distances.notes, Contains(HasSubstr("read as data")));
}

TEST_F(TextTable, KeepsACountingColumnBelowATitle)
{
    EXPECT_EQ(read(save("table.txt", "Times table\n1 2 3\n2 4 6\n")), (Rows{{1, 2, 3}, {2, 4, 6}}));
}

TEST_F(TextTable, OptionsOverrideWhatWasDetected)
{
    const std::string numbers = save("numbers.csv", "9,8\n7,6\n");
    EXPECT_EQ(read(numbers, {.header = Presence::Present}), (Rows{{7, 6}}));
    EXPECT_EQ(read(numbers, {.rowLabels = Presence::Present}), (Rows{{8}, {6}}));
    EXPECT_EQ(read(numbers, {.skipLines = 1}), (Rows{{7, 6}}));
    EXPECT_EQ(read(numbers, {.separator = ';'}), (Rows{{9.8}, {7.6}}));

    EXPECT_EQ(read(save("counting.csv", "0,1,2\n0.5,1.5,2.5\n"), {.header = Presence::Absent}).size(), 2);
    EXPECT_EQ(read(save("id.csv", "id,a\n1,5\n2,6\n"), {.rowLabels = Presence::Absent}), (Rows{{1, 5}, {2, 6}}));
    EXPECT_EQ(read(save("commas.tsv", "1,204\t7\n"), {.decimalComma = true}), (Rows{{1.204, 7}}));
}

} // namespace
} // namespace spamm::test
