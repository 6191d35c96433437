#pragma once

#include "compute/io/report/table.h"

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spamm {

/// A value in a JSON document that is being either read or written. A type's transfer() function lists its fields once,
/// for both directions. A value that is missing or of the wrong type is an InputError that names its key.
class JsonPlace {
public:
    using Transfer = std::function<void(const JsonPlace&)>;

    /// File names in the document are relative to `folder`, unless that is empty.
    static std::string write(const std::filesystem::path& folder, const Transfer& transferAll);
    static void read(std::string_view text, const std::filesystem::path& folder, const Transfer& transferAll);

    /// Reads a document that is written for that alone, and never becomes text.
    static void readBack(const Transfer& writeAll, const Transfer& readAll);

    bool isRead() const { return m_document->isRead; }
    const std::filesystem::path& folder() const { return m_document->folder; }

    /// A member that is missing counts as null.
    bool isNull() const;
    bool isList() const;

    /// Whether a value is to pass: in writing `present`, and in reading whether there is one.
    bool holds(bool present = true) const { return isRead() ? !isNull() : present; }

    JsonPlace operator[](const std::string& key) const;

    /// A member that a command prints too. People are not shown one without a label.
    JsonPlace reported(const std::string& key, const std::string& label = {}, Unit unit = Unit::Plain) const;
    const std::vector<Column>& reportedMembers() const { return m_document->reported[m_value]; }

    /// Those of an object that is read. In writing, makes it an object.
    std::vector<std::string> keys() const;

    /// The elements of a list. In writing, makes one of this size.
    std::vector<JsonPlace> elements(std::size_t writtenSize) const;

    /// Moves a member of this object to another.
    void moveMember(const std::string& key, const JsonPlace& to) const;

    void pass(bool& flag) const;
    void pass(double& number) const;
    void pass(Index& count) const; ///< Not negative.
    void pass(std::string& text) const;

    /// As text, or as the list of its bytes if it is not UTF-8, which JSON's text must be.
    void passFileName(std::string& name) const;

    /// A number, text, a flag or null.
    void pass(Value& value) const;

    /// Writes a value that follows from the others, and so is never read.
    void derive(Value value) const;

    /// Writes what this JSON text says.
    void put(std::string_view json) const;

    /// A position, as its name.
    void pass(std::size_t& position, const std::vector<std::string>& names) const;

    [[noreturn]] void refuse(std::string_view expected) const;

private:
    struct Document {
        std::filesystem::path folder;
        bool isRead = false;
        std::map<const nlohmann::json*, std::vector<Column>> reported = {}; ///< Of each object.
    };

    JsonPlace(nlohmann::json& value, Document& document, std::string key = {})
        : m_value(&value), m_document(&document), m_key(std::move(key))
    {
    }

    void requireObject() const;

    template <typename T>
    void passIf(bool fits, std::string_view expected, T& value) const;

    nlohmann::json* m_value;
    Document* m_document;
    std::string m_key;
};

template <typename T>
    requires requires(const JsonPlace& json, T& value) { json.pass(value); }
void transfer(const JsonPlace& json, T& value)
{
    json.pass(value);
}

/// Null for none.
template <typename T>
void transfer(const JsonPlace& json, std::optional<T>& value)
{
    if (json.holds(value.has_value())) {
        transfer(json, value ? *value : value.emplace());
    } else {
        value.reset();
    }
}

template <typename List, typename TransferOne>
void transferEach(const JsonPlace& json, List& list, const TransferOne& transferOne)
{
    const std::vector<JsonPlace> places = json.elements(list.size());
    list.resize(std::ssize(places));
    for (Index index = 0; index < std::ssize(places); ++index) {
        transferOne(places[index], list[index]);
    }
}

template <typename T>
void transfer(const JsonPlace& json, std::vector<T>& list)
{
    transferEach(json, list, [](const JsonPlace& place, T& element) { transfer(place, element); });
}

template <typename T>
void transfer(const JsonPlace& json, std::map<std::string, T>& members)
{
    for (const std::string& key : json.keys()) {
        members.try_emplace(key);
    }
    for (auto& [key, value] : members) {
        transfer(json[key], value);
    }
}

/// For a field that a document may lack. The value then stays as it is. One that is not `present` is written as null.
template <typename T>
void transferIfThere(const JsonPlace& json, T& value, bool present = true)
{
    if (json.holds(present)) {
        transfer(json, value);
    }
}

/// The keys that say what a document is. `kind` names it in messages. Returns its version.
Index transferFormat(const JsonPlace& json, const std::string& format, std::string_view kind, Index latestVersion);

/// The names are in the order of the enumeration.
template <typename Enum>
void transferChoice(const JsonPlace& json, Enum& value, const std::vector<std::string>& names)
{
    auto position = static_cast<std::size_t>(value);
    json.pass(position, names);
    value = static_cast<Enum>(position);
}

} // namespace spamm
