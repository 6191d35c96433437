#include "compute/io/report/table.h"

#include "compute/core/memory.h"
#include "compute/io/writers/matrix_output.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <stdexcept>

namespace spamm {
namespace {

std::string shownNumber(double number, Unit unit)
{
    switch (unit) {
    case Unit::Percent: return fmt::format("{:.4g}%", 100 * number);
    case Unit::Seconds: return number < 1.0 ? fmt::format("{:.4g} ms", 1000 * number) : fmt::format("{:.4g} s", number);
    case Unit::Times: return fmt::format("{:.2f}x", number);
    case Unit::Precise: return fmt::format("{:.12g}", number);
    case Unit::Bytes:
    case Unit::Prose:
    case Unit::Plain: break;
    }
    return fmt::format("{:.6g}", number);
}

std::string csvCell(const Value& value)
{
    if (const auto* number = std::get_if<std::optional<double>>(&value)) {
        return *number ? fmt::to_string(number->value_or(0.0)) : "";
    }
    std::string text = shown(value, Unit::Plain);
    if (text.find_first_of(",\"\n") == std::string::npos) {
        return text;
    }
    std::ostringstream cell;
    cell << std::quoted(text, '"', '"');
    return cell.str();
}

template <typename Cells, typename TextOf>
std::string csvLine(const Cells& cells, const TextOf& textOf)
{
    std::vector<std::string> texts(cells.size());
    std::ranges::transform(cells, texts.begin(), textOf);
    return fmt::format("{}\n", fmt::join(texts, ","));
}

} // namespace

std::string shown(const Value& value, Unit unit)
{
    if (const auto* count = std::get_if<Index>(&value)) {
        return unit == Unit::Bytes ? bytesAsText(static_cast<double>(*count)) : fmt::to_string(*count);
    }
    if (const auto* text = std::get_if<std::string>(&value)) {
        return *text;
    }
    if (const auto* isSo = std::get_if<bool>(&value)) {
        return *isSo ? "yes" : "no";
    }
    const std::optional<double> number = std::get<std::optional<double>>(value);
    return number ? shownNumber(*number, unit) : "undefined";
}

void Table::add(std::vector<Value> row)
{
    if (row.size() != m_columns.size()) {
        throw std::logic_error(fmt::format("a row of '{}' needs {} values", m_name, m_columns.size()));
    }
    std::ranges::move(row, std::back_inserter(m_cells));
}

std::span<const Value> Table::row(std::size_t index) const
{
    return std::span(m_cells).subspan(index * m_columns.size(), m_columns.size());
}

Table Table::leading(std::size_t count) const
{
    const auto kept = static_cast<std::ptrdiff_t>(count);
    Table part(m_name, {m_columns.begin(), m_columns.begin() + kept});
    for (std::size_t index = 0; index < rows(); ++index) {
        part.add({row(index).begin(), row(index).begin() + kept});
    }
    return part;
}

std::string Table::text() const
{
    if (std::ranges::count(m_columns, Unit::Prose, &Column::unit) > 0) {
        return paragraphs();
    }
    std::vector<std::string> lines(rows() + 1);
    for (std::size_t col = 0; col < m_columns.size(); ++col) {
        std::vector<std::string> cells{m_columns[col].label};
        if (cells.front().empty()) {
            continue;
        }
        for (std::size_t index = 0; index < rows(); ++index) {
            const Value& value = row(index)[col];
            cells.push_back(value == Value() ? "-" : shown(value, m_columns[col].unit));
        }
        const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
        for (std::size_t line = 0; line < lines.size(); ++line) {
            lines[line] += fmt::format("{}{:>{}}", lines[line].empty() ? "" : "  ", cells[line], width);
        }
    }
    return fmt::format("{}\n", fmt::join(lines, "\n"));
}

std::string Table::paragraphs() const
{
    std::vector<std::string> all(rows());
    for (std::size_t cell = 0; cell < m_cells.size(); ++cell) {
        const Column& column = m_columns[cell % m_columns.size()];
        if (const std::string text = shown(m_cells[cell], column.unit); !column.label.empty() && !text.empty()) {
            all[cell / m_columns.size()] += (column.unit == Unit::Prose ? "" : "    ") + text + '\n';
        }
    }
    return fmt::format("{}", fmt::join(all, "\n"));
}

void Table::writeCsv(const std::filesystem::path& path) const
{
    MatrixOutput file(path, {});
    file.write(csvLine(m_columns, &Column::key));
    for (std::size_t index = 0; index < rows(); ++index) {
        file.write(csvLine(row(index), csvCell));
    }
    file.commit();
}

} // namespace spamm
