#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace spamm {

/// The separator that stands for any run of spaces and tabs.
inline constexpr char blankSeparator = ' ';

struct Cell {
    std::string_view text; ///< Without its quotes and padding.
    bool quoted = false;
};

enum class CellKind {
    Empty,
    Number,
    BadValue, ///< Meant as a value, but none: NaN, #DIV/0!, 1.2.3. Never passed over as a name.
    Name,
};

CellKind kindOf(const Cell& cell);

/// With a decimal point or a decimal comma.
std::optional<double> numberIn(const Cell& cell);

bool isTableComment(std::string_view line);

/// Walks over the cells of one line.
class CellCursor {
public:
    CellCursor(std::string_view line, char separator);

    bool atEnd() const { return m_rest.empty(); }
    std::string_view rest() const { return m_rest; }

    Cell take();

    /// The fast path: takes the next cell only if it is a bare, finite number in C's notation.
    bool takePlainNumber(double& value);

private:
    std::string_view withoutPadding(std::string_view text) const;

    /// Moves to the next cell, if the present one ends after `length` characters.
    bool endCellAt(std::size_t length);

    std::string_view m_rest;
    char m_separator;
};

/// Without the empty cells at the end.
std::vector<Cell> cellsOf(std::string_view line, char separator);

} // namespace spamm
