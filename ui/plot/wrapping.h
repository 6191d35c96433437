#pragma once

#include <QFontMetricsF>
#include <QStringList>

namespace spamm::ui {

/// At least one line. They break at spaces, or within a word that is longer than a line.
QStringList wrapped(const QString& text, const QFontMetricsF& metrics, double width);

} // namespace spamm::ui
