#include "compute/lab/json/json_place.h"

#include "compute/core/errors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace spamm {

using Json = nlohmann::json;

std::string JsonPlace::write(const std::filesystem::path& folder, const Transfer& transferAll)
{
    Json root;
    Document document{folder};
    transferAll(JsonPlace(root, document));
    // Messages and labels may quote a file name that is not UTF-8.
    return root.dump(4, ' ', false, Json::error_handler_t::replace) + '\n';
}

void JsonPlace::read(std::string_view text, const std::filesystem::path& folder, const Transfer& transferAll)
{
    Json root;
    try {
        root = Json::parse(text);
    } catch (const Json::exception& error) {
        // The library's message starts with its own number in brackets, and goes on with the line and the cause.
        const std::string_view message = error.what();
        throw InputError(fmt::format("not valid JSON:{}", message.substr(message.find(']') + 1)));
    }
    Document document{folder, true};
    transferAll(JsonPlace(root, document));
}

void JsonPlace::readBack(const Transfer& writeAll, const Transfer& readAll)
{
    Json root;
    Document document;
    writeAll(JsonPlace(root, document));
    document.isRead = true;
    readAll(JsonPlace(root, document));
}

bool JsonPlace::isList() const
{
    return m_value->is_array();
}

bool JsonPlace::isNull() const
{
    return m_value->is_null();
}

JsonPlace JsonPlace::operator[](const std::string& key) const
{
    requireObject();
    return {(*m_value)[key], *m_document, key};
}

JsonPlace JsonPlace::reported(const std::string& key, const std::string& label, Unit unit) const
{
    m_document->reported[m_value].push_back({key, label, unit});
    return (*this)[key];
}

std::vector<std::string> JsonPlace::keys() const
{
    requireObject();
    std::vector<std::string> all;
    for (const auto& member : m_value->items()) {
        all.push_back(member.key());
    }
    return all;
}

std::vector<JsonPlace> JsonPlace::elements(std::size_t writtenSize) const
{
    if (!isRead()) {
        *m_value = Json::array_t(writtenSize);
    } else if (!m_value->is_array()) {
        refuse("a list");
    }
    std::vector<JsonPlace> all;
    for (Json& element : *m_value) {
        all.push_back({element, *m_document, fmt::format("{}[{}]", m_key, all.size())});
    }
    return all;
}

void JsonPlace::moveMember(const std::string& key, const JsonPlace& to) const
{
    to[key].m_value->swap(*(*this)[key].m_value);
    m_value->erase(key);
}

template <typename T>
void JsonPlace::passIf(bool fits, std::string_view expected, T& value) const
{
    if (!isRead()) {
        *m_value = value;
    } else if (fits) {
        m_value->get_to(value);
    } else {
        refuse(expected);
    }
}

void JsonPlace::pass(bool& flag) const
{
    passIf(m_value->is_boolean(), "true or false", flag);
}

void JsonPlace::pass(double& number) const
{
    passIf(m_value->is_number(), "a number", number);
}

void JsonPlace::pass(Index& count) const
{
    const double number = m_value->is_number() ? m_value->get<double>() : -1.0;
    passIf(number >= 0.0 && number < 0x1p63 && number == std::floor(number), "a whole number from 0 up", count);
}

void JsonPlace::pass(std::string& text) const
{
    passIf(m_value->is_string(), "text", text);
}

void JsonPlace::passFileName(std::string& name) const
{
    const auto isUtf8 = [&name] {
        return Json::parse(Json(name).dump(-1, ' ', false, Json::error_handler_t::replace)) == name;
    };
    if (isRead() ? !m_value->is_array() : isUtf8()) {
        pass(name);
        return;
    }
    const std::vector<JsonPlace> places = elements(name.size());
    name.resize(places.size());
    for (std::size_t at = 0; at < places.size(); ++at) {
        Index byte = static_cast<unsigned char>(name[at]);
        places[at].pass(byte);
        if (byte < 1 || byte > 255) {
            places[at].refuse("a byte of a file name, from 1 to 255");
        }
        name[at] = static_cast<char>(byte);
    }
}

void JsonPlace::derive(Value value) const
{
    if (!isRead()) {
        std::visit([this](auto& held) { transfer(*this, held); }, value);
    }
}

void JsonPlace::pass(Value& value) const
{
    if (!isRead()) {
        derive(value);
    } else if (m_value->is_number_integer()) {
        value = m_value->get<Index>();
    } else if (m_value->is_boolean()) {
        value = m_value->get<bool>();
    } else if (m_value->is_string()) {
        value = m_value->get<std::string>();
    } else if (m_value->is_number() || m_value->is_null()) {
        value = m_value->is_null() ? std::nullopt : std::optional(m_value->get<double>());
    } else {
        refuse("a number or text");
    }
}

void JsonPlace::put(std::string_view json) const
{
    *m_value = Json::parse(json);
}

void JsonPlace::pass(std::size_t& position, const std::vector<std::string>& names) const
{
    std::string name = names.at(position);
    const std::string expected = fmt::format("one of {}", fmt::join(names, ", "));
    passIf(m_value->is_string(), expected, name);
    position = std::ranges::find(names, name) - names.begin();
    if (position == names.size()) {
        refuse(expected);
    }
}

void JsonPlace::refuse(std::string_view expected) const
{
    throw InputError(m_key.empty() ? fmt::format("the document must be {}", expected)
                                   : fmt::format("\"{}\" must be {}", m_key, expected));
}

void JsonPlace::requireObject() const
{
    if (!isRead() && m_value->is_null()) {
        *m_value = Json::object();
    }
    if (!m_value->is_object()) {
        refuse("an object");
    }
}

Index transferFormat(const JsonPlace& json, const std::string& format, std::string_view kind, Index latestVersion)
{
    std::string found = json.isRead() ? "" : format;
    transferIfThere(json["format"], found);
    if (found != format) {
        throw InputError(fmt::format("not a {} of SpAMM Explorer", kind));
    }
    Index version = latestVersion;
    transfer(json["version"], version);
    if (version > latestVersion) {
        throw InputError(
            fmt::format("a {} of format version {}, from a newer SpAMM Explorer; this one reads up to version {}", kind,
                        version, latestVersion));
    }
    return version;
}

} // namespace spamm
