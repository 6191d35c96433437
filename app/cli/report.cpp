#include "app/cli/report.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace spamm::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string shown(double number, Unit unit)
{
    switch (unit) {
    case Unit::Percent: return fmt::format("{:.4g}%", 100 * number);
    case Unit::Seconds: return number < 1.0 ? fmt::format("{:.4g} ms", 1000 * number) : fmt::format("{:.4g} s", number);
    case Unit::Times: return fmt::format("{:.2f}x", number);
    case Unit::Plain: break;
    }
    return fmt::format("{:.6g}", number);
}

std::string shown(const Field& field)
{
    if (const auto* count = std::get_if<Index>(&field.value)) {
        return fmt::to_string(*count);
    }
    if (const auto* number = std::get_if<std::optional<double>>(&field.value)) {
        return *number ? shown(**number, field.unit) : "undefined";
    }
    return std::get<std::string>(field.value);
}

std::string asColumns(const std::vector<Fields>& rows)
{
    std::vector<std::string> lines(rows.size() + 1);
    for (std::size_t col = 0; !rows.empty() && col < rows.front().size(); ++col) {
        std::vector<std::string> cells{rows.front()[col].label};
        if (cells.front().empty()) {
            continue;
        }
        for (const Fields& row : rows) {
            cells.push_back(shown(row[col]));
        }
        const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
        for (std::size_t line = 0; line < lines.size(); ++line) {
            lines[line] += fmt::format("{}{:>{}}", lines[line].empty() ? "" : "  ", cells[line], width);
        }
    }
    return fmt::format("{}\n", fmt::join(lines, "\n"));
}

Json asObject(const Fields& fields)
{
    Json object = Json::object();
    for (const Field& field : fields) {
        if (const auto* count = std::get_if<Index>(&field.value)) {
            object[field.key] = *count;
        } else if (const auto* number = std::get_if<std::optional<double>>(&field.value)) {
            object[field.key] = *number ? Json(**number) : Json();
        } else {
            object[field.key] = std::get<std::string>(field.value);
        }
    }
    return object;
}

} // namespace

std::string Report::table() const
{
    std::size_t width = 0;
    for (const Field& field : m_fields) {
        width = std::max(width, field.label.size());
    }
    std::string text;
    for (const Field& field : m_fields) {
        if (!field.label.empty()) {
            text += fmt::format("{:{}}  {}\n", field.label, width, shown(field));
        }
    }
    for (const Listing& listing : m_listings) {
        text += '\n' + asColumns(listing.rows);
    }
    return text;
}

std::string Report::json() const
{
    Json object = asObject(m_fields);
    for (const Listing& listing : m_listings) {
        Json& rows = object[listing.key] = Json::array();
        for (const Fields& row : listing.rows) {
            rows.push_back(asObject(row));
        }
    }
    // File names need not be UTF-8.
    return object.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace spamm::cli
