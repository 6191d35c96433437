#pragma once

#include "compute/core/index.h"
#include "compute/sources/compressed_rows.h"

#include <optional>

namespace spamm {

/// What the user says about text that does not describe itself.
struct ReadOptions {
    enum class Presence { Detect, Present, Absent };
    enum class Format { Detect, Table, Triplets };
    enum class IndexBase { Detect, Zero, One };

    Presence header = Presence::Detect;           ///< A first row of column names.
    Presence rowLabels = Presence::Detect;        ///< A first column of row names.
    Index skipLines = 0;                          ///< Lines at the top to pass over unread.
    std::optional<char> separator = std::nullopt; ///< A space stands for any run of blanks.
    bool decimalComma = false;                    ///< Settles that 1,204 is 1.204.
    Format format = Format::Detect;
    IndexBase indexBase = IndexBase::Detect;         ///< Of triplets.
    std::optional<Symmetry> symmetry = std::nullopt; ///< Of triplets. Without it, a lone triangle is refused.

    bool operator==(const ReadOptions&) const = default;
};

} // namespace spamm
