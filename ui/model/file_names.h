#pragma once

#include <QString>

#include <string>

namespace spamm::ui {

/// Between a generator or the name of a file and Qt's text, without loss: a byte that is not UTF-8 stands as a lone
/// surrogate, as it does in Python.
std::string sourceText(const QString& text);
QString shownSource(const std::string& text);

/// With a replacement character for each control character and lone surrogate, which no SVG may hold.
QString printable(const QString& text);

} // namespace spamm::ui
