#include "compute/lab/record.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace spamm {
namespace {

using OrderedJson = nlohmann::ordered_json;

OrderedJson jsonOf(const Value& value)
{
    if (const auto* count = std::get_if<Index>(&value)) {
        return *count;
    }
    if (const auto* text = std::get_if<std::string>(&value)) {
        return *text;
    }
    if (const auto* isSo = std::get_if<bool>(&value)) {
        return *isSo;
    }
    const std::optional<double> number = std::get<std::optional<double>>(value);
    return number ? OrderedJson(*number) : OrderedJson();
}

OrderedJson jsonOf(const Table& table, std::size_t row)
{
    OrderedJson object = OrderedJson::object();
    for (std::size_t col = 0; col < table.columns().size(); ++col) {
        object[table.columns()[col].key] = jsonOf(table.row(row)[col]);
    }
    return object;
}

OrderedJson jsonOf(const Record& record)
{
    OrderedJson object = OrderedJson::object();
    for (const Field& field : record.fields) {
        object[field.key] = jsonOf(field.value);
    }
    for (const Table& table : record.tables) {
        OrderedJson& rows = object[table.name()] = OrderedJson::array();
        for (std::size_t index = 0; index < table.rows(); ++index) {
            rows.push_back(jsonOf(table, index));
        }
    }
    for (const Table& table : record.objects) {
        object[table.name()] = jsonOf(table, 0);
    }
    return object;
}

std::string textOf(const Fields& fields, std::span<const Table> tables)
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

} // namespace

std::string Record::text() const
{
    std::string lines = textOf(fields, tables);
    for (const Record& run : runs) {
        lines.append(lines.empty() ? 0 : 1, '\n').append(textOf(run.fields, run.tables));
    }
    return lines;
}

std::string Record::json() const
{
    OrderedJson object = jsonOf(*this);
    for (const Record& run : runs) {
        object["runs"].push_back(jsonOf(run));
    }
    // File names need not be UTF-8.
    return object.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
}

std::string handicapWarning(std::string_view library)
{
    return fmt::format("the eigensolver is {}, so it takes longer than it need; set OPENBLAS_CORETYPE={}", library,
                       library.find("AVX-512") == std::string_view::npos ? "Haswell" : "SkylakeX");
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
