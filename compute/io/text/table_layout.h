#pragma once

#include "compute/io/read_options.h"

#include <span>
#include <string>
#include <vector>

namespace spamm {

struct NumberedLine {
    Index number = 0;
    std::string text;
};

/// Which part of a text table is the matrix.
struct TableLayout {
    char separator = ',';
    Index captionLines = 0; ///< Titles and the header, among the lines that were examined.
    Index labelColumns = 0;
    std::optional<Index> namedColumns; ///< Where the header demands more values than the first row has.
    std::vector<std::string> notes;    ///< All that was left out of the matrix, and what perhaps should have been.
};

/// Examines the first lines of a table, of which none is a comment or empty. Whatever might be a damaged value counts
/// as data, so that it is refused rather than dropped.
TableLayout detectLayout(std::span<const NumberedLine> lines, const ReadOptions& options);

} // namespace spamm
