#pragma once

#include "compute/lab/json/request_json.h"
#include "compute/lab/record.h"

// The schema of a result is its transfer(), which lists each member once, with JsonPlace::reported(). What is printed,
// its JSON, its CSV, and what records and sessions save and read all follow from that.
namespace spamm {

/// Lists become tables, unless they are empty, and all other members fields.
void addReported(const JsonPlace::Transfer& schema, Record& record);

/// Throws InputError if there is none.
template <typename Result>
std::vector<Table> tablesOf(Result result)
{
    Record record;
    addReported([&](const JsonPlace& json) { transfer(json, result); }, record);
    if (record.tables.empty()) {
        throw InputError("there are no points to export");
    }
    return record.tables;
}

/// Unless a result has a function of its own.
template <typename Result>
Table csvOf(const Result& result)
{
    return tablesOf(result).front();
}

/// Gives the record all that a study has found: as fields and tables, as CSV, and in its own type.
template <typename Result>
void report(Result result, Record& record)
{
    addReported([&](const JsonPlace& json) { transfer(json, result); }, record);
    record.csv = csvOf(result);
    record.findings = std::move(result);
}

} // namespace spamm
