#pragma once

#include "compute/core/index.h"

#include <QJsonArray>
#include <QJsonObject>

#include <optional>
#include <vector>

namespace spamm::ui {

/// Reads the members of a JSON object. One that is missing or of the wrong type is an InputError that names it.
class JsonFields {
public:
    explicit JsonFields(QJsonObject object) : m_object(std::move(object)) {}

    /// A member that is null counts as missing.
    bool has(const QString& key) const { return !m_object[key].isUndefined() && !m_object[key].isNull(); }
    QStringList keys() const { return m_object.keys(); }

    bool flag(const QString& key) const { return member(key, QJsonValue::Bool, "true or false").toBool(); }
    double number(const QString& key) const { return member(key, QJsonValue::Double, "a number").toDouble(); }
    QString text(const QString& key) const { return member(key, QJsonValue::String, "text").toString(); }
    QJsonArray array(const QString& key) const { return member(key, QJsonValue::Array, "a list").toArray(); }
    JsonFields object(const QString& key) const;
    std::vector<JsonFields> objects(const QString& key) const;
    Index count(const QString& key) const;
    std::optional<double> optionalNumber(const QString& key) const;

    /// The position of the member's text among the names.
    qsizetype choice(const QString& key, const QStringList& names) const;

    [[noreturn]] static void refuse(const QString& key, const QString& expected);

private:
    QJsonValue member(const QString& key, QJsonValue::Type type, const QString& expected) const;

    QJsonObject m_object;
};

/// Null for none.
QJsonValue toJson(std::optional<double> number);

} // namespace spamm::ui
