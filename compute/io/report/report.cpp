#include "compute/io/report/report.h"

#include "compute/core/errors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <limits>

namespace spamm {
namespace {

using OrderedJson = nlohmann::ordered_json;

OrderedJson valueOf(const Value& value)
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

OrderedJson objectOf(const Table& table, std::size_t row)
{
    OrderedJson object = OrderedJson::object();
    for (std::size_t col = 0; col < table.columns().size(); ++col) {
        object[table.columns()[col].key] = valueOf(table.row(row)[col]);
    }
    return object;
}

OrderedJson objectOf(const Report& report)
{
    OrderedJson object = OrderedJson::object();
    for (const Field& field : report.fields) {
        object[field.key] = valueOf(field.value);
    }
    for (const Table& table : report.tables) {
        OrderedJson& rows = object[table.name()] = OrderedJson::array();
        for (std::size_t index = 0; index < table.rows(); ++index) {
            rows.push_back(objectOf(table, index));
        }
    }
    for (const Table& table : report.objects) {
        object[table.name()] = objectOf(table, 0);
    }
    return object;
}

} // namespace

Field totalSecondsSince(std::chrono::steady_clock::time_point start)
{
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    return {"total_seconds", "time in all", elapsed.count(), Unit::Seconds};
}

std::string textOf(const Report& report)
{
    std::size_t width = 0;
    for (const Field& field : report.fields) {
        width = std::max(width, field.label.size());
    }
    std::string lines;
    for (const Field& field : report.fields) {
        if (!field.label.empty()) {
            lines += fmt::format("{:{}}  {}\n", field.label, width, shown(field.value, field.unit));
        }
    }
    for (const Table& table : report.tables) {
        lines += '\n' + table.text();
    }
    return lines;
}

std::string jsonOf(const Report& report, std::span<const Report* const> runs)
{
    OrderedJson object = objectOf(report);
    for (const Report* run : runs) {
        object["runs"].push_back(objectOf(*run));
    }
    // File names need not be UTF-8.
    return object.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
}

double figureIn(const std::string& json, const std::string& key)
{
    const auto report = nlohmann::ordered_json::parse(json);
    std::vector<std::string> keys;
    for (const auto& field : report.items()) {
        if (!field.value().is_number() && !field.value().is_null()) {
            continue;
        }
        if (field.key() == key) {
            return field.value().is_null() ? std::numeric_limits<double>::quiet_NaN() : field.value().get<double>();
        }
        keys.push_back(field.key());
    }
    throw InputError(fmt::format("the report has no figure '{}': choose from {}", key, fmt::join(keys, ", ")));
}

} // namespace spamm
