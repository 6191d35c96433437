#pragma once

#include "compute/core/index.h"

#include <QString>

#include <optional>
#include <string_view>
#include <vector>

// Numbers are written with a point in every locale.

namespace spamm::ui {

/// Such as 0.25, 1008 or 3.1e-4.
QString numberText(double value, int digits = 3);

/// Rounded up, so that it is still an upper bound.
QString boundText(double value, int digits = 3);

/// The shortest text that reads back as the same value.
QString exactText(double value);

/// Such as 5.0% or 0.031%, for a ratio from 0 to 1. Only 1 itself is 100%.
QString percentText(double ratio);

/// Such as 12.5 ms or 3.2 s.
QString secondsText(double seconds);

/// Such as 32,768.
QString countText(Index count);

/// Reads a finite number with a point, or with the decimal sign of the user's locale.
std::optional<double> parseNumber(const QString& text);

/// Such as "1e-3, 1e-4", and back. Commas, semicolons and spaces all part the numbers, which must be above 0.
QString listText(const std::vector<double>& numbers);
std::optional<std::vector<double>> parseList(const QString& text);

QString toQString(std::string_view text);

/// With a capital first letter.
QString capitalised(QString text);

/// A message as a sentence, unless it starts with what may be the name of a file.
QString sentence(const QString& message);

} // namespace spamm::ui
