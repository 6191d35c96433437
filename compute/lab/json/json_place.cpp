#include "compute/lab/json_place.h"

#include "compute/core/errors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace spamm {

using Json = nlohmann::json;

JsonPlace::JsonPlace(Json& value, const std::filesystem::path& folder, bool isRead)
    : m_value(&value), m_folder(&folder), m_isRead(isRead)
{
}

std::string JsonPlace::write(const std::filesystem::path& folder, const Transfer& transferAll)
{
    Json document;
    transferAll(JsonPlace(document, folder, false));
    // Messages and labels may quote a file name that is not UTF-8.
    return document.dump(4, ' ', false, Json::error_handler_t::replace) + '\n';
}

void JsonPlace::read(std::string_view text, const std::filesystem::path& folder, const Transfer& transferAll)
{
    Json document;
    try {
        document = Json::parse(text);
    } catch (const Json::exception& error) {
        // The library's message starts with its own number in brackets, and goes on with the line and the cause.
        const std::string_view message = error.what();
        throw InputError(fmt::format("not valid JSON:{}", message.substr(message.find(']') + 1)));
    }
    transferAll(JsonPlace(document, folder, true));
}

bool JsonPlace::isNull() const
{
    return m_value->is_null();
}

JsonPlace JsonPlace::operator[](const std::string& key) const
{
    requireObject();
    return child((*m_value)[key], key);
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
    if (!m_isRead) {
        *m_value = Json::array_t(writtenSize);
    } else if (!m_value->is_array()) {
        refuse("a list");
    }
    std::vector<JsonPlace> all;
    for (Json& element : *m_value) {
        all.push_back(child(element, fmt::format("{}[{}]", m_key, all.size())));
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
    if (!m_isRead) {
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
    if (m_isRead ? !m_value->is_array() : isUtf8()) {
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

void JsonPlace::pass(Value& value) const
{
    if (!m_isRead) {
        const auto* number = std::get_if<std::optional<double>>(&value);
        if (number) {
            *m_value = *number ? Json(number->value_or(0.0)) : Json();
        } else if (const auto* text = std::get_if<std::string>(&value)) {
            *m_value = *text;
        } else {
            *m_value = std::holds_alternative<bool>(value) ? Json(std::get<bool>(value)) : Json(std::get<Index>(value));
        }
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

JsonPlace JsonPlace::child(Json& value, std::string key) const
{
    JsonPlace place(value, *m_folder, m_isRead);
    place.m_key = std::move(key);
    return place;
}

void JsonPlace::requireObject() const
{
    if (!m_isRead && m_value->is_null()) {
        *m_value = Json::object();
    }
    if (!m_value->is_object()) {
        refuse("an object");
    }
}

} // namespace spamm
