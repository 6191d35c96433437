#pragma once

#include "compute/io/report/table.h"

#include <chrono>

namespace spamm {

struct Field {
    std::string key;   ///< In JSON.
    std::string label; ///< For people, who are not shown a field without one.
    Value value;
    Unit unit = Unit::Plain;
};

using Fields = std::vector<Field>;

/// What a computation says of itself, to people and to programs.
struct Report {
    Fields fields;
    std::vector<Table> tables;
    std::vector<Table> objects; ///< Tables of one row, for JSON alone.
    std::vector<std::string> notes;
    std::vector<std::string> warnings;

    void add(const Fields& more) { fields.insert(fields.end(), more.begin(), more.end()); }
};

/// For a whole call or command, which ends now.
Field totalSecondsSince(std::chrono::steady_clock::time_point start);

/// The fields and the tables, for people.
std::string textOf(const Report& report);

/// The same as one object, in which a table is a list of objects, and so are the runs if there are any.
std::string jsonOf(const Report& report, std::span<const Report* const> runs = {});

/// A number in such an object; NaN for null. Throws InputError, listing the keys, for any other.
double figureIn(const std::string& json, const std::string& key);

} // namespace spamm
