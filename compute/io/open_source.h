#pragma once

#include "compute/core/progress.h"
#include "compute/io/byte_stream.h"
#include "compute/matrix/matrix_source.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spamm {

/// Overrides for what the reader of text tables would otherwise work out from the file.
struct ReadOptions {
    enum class Presence { Detect, Present, Absent };

    Presence header = Presence::Detect;           ///< A first row of column names.
    Presence rowLabels = Presence::Detect;        ///< A first column of row names.
    Index skipLines = 0;                          ///< Lines at the top to pass over unread.
    std::optional<char> separator = std::nullopt; ///< A space stands for any run of blanks.
    bool decimalComma = false;                    ///< Settles that 1,204 is 1.204.

    bool operator==(const ReadOptions&) const = default;
};

struct OpenedSource {
    SourcePtr source;
    std::vector<std::string> notes; ///< What the user should know, such as that line 1 was taken as a header.
};

/// Opens a generator, such as `exp:n=4096`, or reads a file. Throws InputError, naming the file, line and cause.
OpenedSource openSource(std::string_view specOrPath, const ReadOptions& options, const Progress& progress);

/// Reads a matrix in whichever format its first bytes show. Only Matrix Market without a banner needs its file name.
OpenedSource readMatrix(ByteStream& stream, const ReadOptions& options, const Progress& progress);

} // namespace spamm
