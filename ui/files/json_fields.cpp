#include "ui/files/json_fields.h"

#include "compute/core/errors.h"

namespace spamm::ui {

JsonFields JsonFields::object(const QString& key) const
{
    return JsonFields(member(key, QJsonValue::Object, "an object").toObject());
}

std::vector<JsonFields> JsonFields::objects(const QString& key) const
{
    std::vector<JsonFields> list;
    for (const auto& element : array(key)) {
        if (!element.isObject()) {
            refuse(key, "a list of objects");
        }
        list.emplace_back(element.toObject());
    }
    return list;
}

Index JsonFields::count(const QString& key) const
{
    const Index value = m_object[key].toInteger(-1);
    if (value < 0) {
        refuse(key, "a whole number from 0 up");
    }
    return value;
}

std::optional<double> JsonFields::optionalNumber(const QString& key) const
{
    return has(key) ? std::optional(number(key)) : std::nullopt;
}

qsizetype JsonFields::choice(const QString& key, const QStringList& names) const
{
    const qsizetype position = names.indexOf(m_object[key].toString());
    if (position < 0) {
        refuse(key, "one of " + names.join(", "));
    }
    return position;
}

void JsonFields::refuse(const QString& key, const QString& expected)
{
    throw InputError(QString("\"%1\" must be %2").arg(key, expected).toStdString());
}

QJsonValue JsonFields::member(const QString& key, QJsonValue::Type type, const QString& expected) const
{
    QJsonValue value = m_object[key];
    if (value.type() != type) {
        refuse(key, expected);
    }
    return value;
}

QJsonValue toJson(std::optional<double> number)
{
    return number ? QJsonValue(*number) : QJsonValue();
}

} // namespace spamm::ui
