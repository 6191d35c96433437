// A text table as a matrix, unless its numbers show that it is something else.

#include "compute/io/readers/number_table.h"

#include <fmt/format.h>

#include <cmath>

namespace spamm {
namespace {

/// A size line that is as long as the rows below it shows only in the count of those.
OpenedSource belowAnySize(const Input& input, NumberTable table)
{
    const TableSurvey& survey = table.survey();
    const double n = survey.head().front();
    const auto below = static_cast<double>(survey.rows() - 1);
    if (survey.cols() == 1 && n > 1 && n == std::floor(n) && n * n == below) {
        return std::move(table).flattened(static_cast<Index>(n), 1);
    }
    if (survey.cols() == 1 && n > 2 && below == n * (n + 1) / 2 && survey.hasFractions()) {
        input.fail(
            fmt::format("this looks like the size {} and then one triangle of a matrix, which may be the upper or "
                        "the lower; save a line for each whole row, or give --format table for a single column",
                        n));
    }
    if (survey.cols() == 1 && n > 2 && n == std::floor(n) && below > n && survey.hasFractions()) {
        table.note(fmt::format(
            "read as a single column; if {} is the size of a matrix, {} values should follow it, and not {}", n, n * n,
            below));
    }
    if (survey.cols() != 2 || below < 2 || n != below || survey.head()[1] != 2.0) {
        return std::move(table).rows();
    }
    if (!survey.hasFractions()) {
        input.fail("the first row may be the size of the matrix below it; give --skip-lines 1 if it is, or "
                   "--format table if it is not (in the window: Read As)");
    }
    table.note("the first row was taken as the size");
    return std::move(table).rows(1);
}

OpenedSource readTable(const Input& input)
{
    NumberTable table(input, input.options());
    if (input.options().format != ReadOptions::Format::Detect) {
        return std::move(table).rows();
    }
    table.refuseTriplets();
    const TableSurvey& survey = table.survey();
    if (survey.repeatsRowNumbers()) {
        input.fail("the first column numbers the rows more than once, as in a matrix that is printed in blocks of "
                   "columns; save a line for each row, or give --format table to read the lines as they are");
    }
    if (survey.mayBeTriplets() && (survey.rows() > 3 || survey.hasFractions())) {
        table.note("read as a matrix of three columns; if the lines are triplets of row, column and value, give "
                   "--format triplets");
    }
    return input.options().header == ReadOptions::Presence::Detect ? belowAnySize(input, std::move(table))
                                                                   : std::move(table).rows();
}

} // namespace

const Reader tableReader{[](const Input&) { return true; }, readTable};

} // namespace spamm
