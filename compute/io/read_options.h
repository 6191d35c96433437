#pragma once

#include "compute/core/index.h"
#include "compute/core/tile_size.h"
#include "compute/sources/compressed_rows.h"

#include <optional>

namespace spamm {

/// One of so many even parts of a matrix's rows.
struct RowPart {
    Index number = 0;
    Index parts = 1;

    bool isWhole() const { return parts == 1; }

    /// They start with a tile of the default size.
    Interval of(Index rows) const { return evenPart(rows, edgeOf(TileSize::T32), number, parts); }

    /// The other way to share them out, for text that shows only at its end how many there are: a tile of rows each.
    bool hasInTurn(Index row) const { return isWhole() || row / edgeOf(TileSize::T32) % parts == number; }

    bool operator==(const RowPart&) const = default;
};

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

    /// For one of several ranks. A reader keeps the rows of this part alone, or throws NeedsWholeFile.
    RowPart part = {};

    bool operator==(const ReadOptions&) const = default;
};

} // namespace spamm
