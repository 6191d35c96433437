#include "ui/text/number_text.h"

#include <QLocale>

#include <algorithm>
#include <cmath>

namespace spamm::ui {
namespace {

QLocale withOptions(QLocale locale, QLocale::NumberOptions options)
{
    locale.setNumberOptions(options);
    return locale;
}

QString compact(double value, char format, int precision)
{
    static const QLocale locale =
        withOptions(QLocale::c(), QLocale::OmitGroupSeparator | QLocale::OmitLeadingZeroInExponent);
    return locale.toString(value, format, precision).remove('+');
}

} // namespace

QString numberText(double value, int digits)
{
    const double magnitude = std::abs(value);
    if (magnitude != 0.0 && (magnitude < 1e-2 || magnitude >= 1e5)) {
        const double rounded = compact(value, 'e', digits - 1).toDouble();
        return compact(rounded, 'e', QLocale::FloatingPointShortest);
    }
    return magnitude >= std::pow(10.0, digits) - 0.5 ? compact(value, 'f', 0) : compact(value, 'g', digits);
}

QString boundText(double value, int digits)
{
    const double nearest = compact(value, 'e', digits - 1).toDouble();
    const double lastDigit = std::pow(10.0, std::floor(std::log10(value)) - digits + 1);
    return numberText(nearest < value ? nearest + lastDigit : nearest, digits);
}

QString exactText(double value)
{
    return compact(value, 'g', QLocale::FloatingPointShortest);
}

QString percentText(double ratio)
{
    const double percent = 100.0 * ratio;
    if (ratio == 0.0 || ratio == 1.0) {
        return compact(percent, 'f', 0) + '%';
    }
    return (percent >= 1.0 ? compact(std::min(percent, 99.9), 'f', 1) : compact(percent, 'g', 2)) + '%';
}

QString secondsText(double seconds)
{
    return seconds < 1.0 ? numberText(1e3 * seconds) + " ms" : numberText(seconds) + " s";
}

QString countText(Index count)
{
    return QLocale(QLocale::English).toString(static_cast<qlonglong>(count));
}

std::optional<double> parseNumber(const QString& text)
{
    for (const QLocale& locale : {QLocale::c(), QLocale()}) {
        bool valid = false;
        const double value = withOptions(locale, QLocale::RejectGroupSeparator).toDouble(text, &valid);
        if (valid && std::isfinite(value)) {
            return value;
        }
    }
    return std::nullopt;
}

QString listText(const std::vector<double>& numbers)
{
    QStringList texts;
    for (const double number : numbers) {
        texts << (number < 1.0 ? compact(number, 'e', QLocale::FloatingPointShortest)
                               : compact(number, 'f', QLocale::FloatingPointShortest));
    }
    return texts.join(", ");
}

std::optional<std::vector<double>> parseList(const QString& text)
{
    std::vector<double> numbers;
    for (const QString& word : QString(text).replace(',', ' ').replace(';', ' ').split(' ', Qt::SkipEmptyParts)) {
        numbers.push_back(parseNumber(word).value_or(0.0));
        if (numbers.back() <= 0.0) {
            return std::nullopt;
        }
    }
    return numbers;
}

QString toQString(std::string_view text)
{
    return QString::fromUtf8(QByteArrayView(text));
}

QString capitalised(QString text)
{
    return text.replace(0, 1, text.left(1).toUpper());
}

QString sentence(const QString& message)
{
    const QString firstWord = message.section(' ', 0, 0);
    const bool isPlainWord = std::ranges::all_of(firstWord, [](QChar c) { return c.isLower(); });
    return (isPlainWord ? capitalised(message) : message) + (message.endsWith('.') ? "" : ".");
}

} // namespace spamm::ui
