#pragma once

#include "compute/core/errors.h"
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

/// How the values of a dense matrix follow one another in its file.
struct ArrayOrder {
    enum class Lines { Rows, Columns };

    Lines lines = Lines::Rows;
    Index lineLength = 1;
    Symmetry symmetry = Symmetry::General; ///< With one, each column starts at the diagonal, or just below it.
    bool hasDiagonal = true;
    Index skipped = 0; ///< Values in front of the matrix.

    bool operator==(const ArrayOrder&) const = default;
};

/// A part could not tell its own rows until the end of the file showed their order. openSource() then reads it again.
struct NeedsSecondReading : InputError {
    explicit NeedsSecondReading(const ArrayOrder& found) : InputError("a file changed while it was read"), order(found)
    {
    }

    ArrayOrder order;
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

    /// For one of several ranks. A reader keeps the rows of this part alone.
    RowPart part = {};
    std::optional<ArrayOrder> foundOrder = std::nullopt; ///< In a second reading.

    bool operator==(const ReadOptions&) const = default;
};

} // namespace spamm
