#include "ui/model/file_names.h"

#include <QList>

namespace spamm::ui {
namespace {

constexpr char16_t escapedBytes = 0xDC00;

/// Of the UTF-8 sequence that would start with this byte.
std::size_t sequenceLength(unsigned char first)
{
    return 1U + (first >= 0xC0 ? 1U : 0U) + (first >= 0xE0 ? 1U : 0U) + (first >= 0xF0 ? 1U : 0U);
}

} // namespace

std::string sourceText(const QString& text)
{
    std::string bytes;
    for (qsizetype at = 0; at < text.size(); ++at) {
        if (text[at].isLowSurrogate()) {
            bytes += static_cast<char>(text[at].unicode() - escapedBytes);
        } else if (text[at].isHighSurrogate()) {
            bytes += text.mid(at++, 2).toStdString();
        } else {
            bytes += QString(text[at]).toStdString();
        }
    }
    return bytes;
}

QString shownSource(const std::string& text)
{
    QString shown;
    for (std::size_t at = 0; at < text.size();) {
        const auto first = static_cast<unsigned char>(text[at]);
        const std::string sequence = text.substr(at, sequenceLength(first));
        const QString character = QString::fromStdString(sequence);
        const bool isValid = character.toStdString() == sequence;
        shown += isValid ? character : QString(QChar(escapedBytes + first));
        at += isValid ? sequence.size() : 1;
    }
    return shown;
}

QString printable(const QString& text)
{
    std::u32string characters;
    for (const char32_t character : text.toUcs4()) { // This replaces the lone surrogates.
        const bool isControl = QChar::category(character) == QChar::Other_Control || QChar::isNonCharacter(character);
        characters += isControl ? char32_t{QChar::ReplacementCharacter} : character;
    }
    return QString::fromStdU32String(characters);
}

} // namespace spamm::ui
