#pragma once

#include "compute/io/array_values.h"
#include "compute/io/readers/reader.h"
#include "compute/io/readers/table_survey.h"

namespace spamm {

/// A text table that has been read, and the matrices that it may mean. Only one of those can be taken.
class NumberTable {
public:
    NumberTable(const Input& input, const ReadOptions& options);

    const TableSurvey& survey() const { return m_survey; }
    void note(std::string_view text) { m_notes.push_back(m_input.message(text)); }

    /// Throws InputError, naming the options that settle it, if the lines look like triplets.
    void refuseTriplets() const;

    /// A row for each line after the first so many.
    OpenedSource rows(Index skippedLines = 0) &&;

    /// The n² values after the first so many, whose lines do not tell the rows. They may go by rows or by columns, so
    /// this throws InputError unless both give one matrix.
    OpenedSource flattened(Index n, Index skippedValues) &&;

private:
    const Input& m_input;
    TableSurvey m_survey;
    ArrayValues m_values;
    ArrayValues m_transposed; ///< For flattened(). A part gathers it in its second reading.
    std::vector<std::string> m_notes;
};

} // namespace spamm
