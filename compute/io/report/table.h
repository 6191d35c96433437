#pragma once

#include "compute/core/index.h"

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace spamm {

/// How a number is shown to people. JSON and CSV always have the number itself, with all its digits.
enum class Unit { Plain, Precise, Percent, Seconds, Times, Bytes, Prose };

/// An empty optional is JSON's null, and an empty cell in CSV.
using Value = std::variant<std::optional<double>, Index, std::string, bool>;

std::string shown(const Value& value, Unit unit);

struct Column {
    std::string key;        ///< In JSON and CSV.
    std::string label = {}; ///< For people, who are not shown a column without one.
    Unit unit = Unit::Plain;
};

/// Rows with the same columns.
class Table {
public:
    Table(std::string name, std::vector<Column> columns) : m_name(std::move(name)), m_columns(std::move(columns)) {}

    /// Throws std::logic_error unless there is a value for each column.
    void add(std::vector<Value> row);

    const std::string& name() const { return m_name; }
    const std::vector<Column>& columns() const { return m_columns; }
    std::size_t rows() const { return m_cells.size() / m_columns.size(); }
    std::span<const Value> row(std::size_t index) const;

    /// With only the first `count` columns.
    Table leading(std::size_t count) const;

    /// The labelled columns, aligned below their labels. With one of prose, each row is a paragraph.
    std::string text() const;

    /// A header of the keys, then a line for each row.
    void writeCsv(const std::filesystem::path& path) const;

private:
    std::string paragraphs() const;

    std::string m_name;
    std::vector<Column> m_columns;
    std::vector<Value> m_cells; ///< Row by row.
};

} // namespace spamm
