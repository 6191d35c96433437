#pragma once

#include "compute/core/index.h"

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace spamm::cli {

/// How the table shows a number. JSON always has the number itself, with all its digits.
enum class Unit { Plain, Percent, Seconds, Times };

/// An empty optional is JSON's null.
using Value = std::variant<std::string, Index, std::optional<double>>;

struct Field {
    std::string key;   ///< In JSON.
    std::string label; ///< In the table. Empty for a field that only JSON has.
    Value value;
    Unit unit = Unit::Plain;
};

using Fields = std::vector<Field>;

/// Rows with the same fields: a list of objects in JSON, and columns in the table.
struct Listing {
    std::string key;
    std::vector<Fields> rows;
};

/// The result of a command, for people or for programs.
class Report {
public:
    void add(const Fields& fields) { m_fields.insert(m_fields.end(), fields.begin(), fields.end()); }
    void addListing(Listing listing) { m_listings.push_back(std::move(listing)); }

    std::string table() const;
    std::string json() const;

private:
    Fields m_fields;
    std::vector<Listing> m_listings;
};

} // namespace spamm::cli
