#include "compute/run/record.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace spamm {
namespace {

using Json = nlohmann::ordered_json;

Json jsonOf(const Value& value)
{
    if (const auto* count = std::get_if<Index>(&value)) {
        return *count;
    }
    if (const auto* text = std::get_if<std::string>(&value)) {
        return *text;
    }
    const std::optional<double> number = std::get<std::optional<double>>(value);
    return number ? Json(*number) : Json();
}

} // namespace

std::string Record::text() const
{
    std::size_t width = 0;
    for (const Field& field : fields) {
        width = std::max(width, field.label.size());
    }
    std::string lines;
    for (const Field& field : fields) {
        if (!field.label.empty()) {
            lines += fmt::format("{:{}}  {}\n", field.label, width, shown(field.value, field.unit));
        }
    }
    for (const Table& table : tables) {
        lines += '\n' + table.text();
    }
    return lines;
}

std::string Record::json() const
{
    Json object = Json::object();
    for (const Field& field : fields) {
        object[field.key] = jsonOf(field.value);
    }
    for (const Table& table : tables) {
        Json& rows = object[table.name()] = Json::array();
        for (std::size_t index = 0; index < table.rows(); ++index) {
            for (std::size_t col = 0; col < table.columns().size(); ++col) {
                rows[index][table.columns()[col].key] = jsonOf(table.row(index)[col]);
            }
        }
    }
    // File names need not be UTF-8.
    return object.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Table permutationTable(const Permutation& permutation)
{
    Table table("permutation", {{"new_index"}, {"old_index"}});
    for (Index place = 0; place < std::ssize(permutation); ++place) {
        table.add({place, permutation[place]});
    }
    return table;
}

} // namespace spamm
