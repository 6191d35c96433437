#include "ui/plot/wrapping.h"

namespace spamm::ui {

QStringList wrapped(const QString& text, const QFontMetricsF& metrics, double width)
{
    QStringList lines;
    QString rest = text;
    while (rest.size() > 1 && metrics.horizontalAdvance(rest) > width) {
        qsizetype fitting = 1;
        while (metrics.horizontalAdvance(rest.left(fitting + 1)) <= width) {
            ++fitting;
        }
        const qsizetype space = rest.lastIndexOf(' ', fitting);
        lines << rest.left(space > 0 ? space : fitting);
        rest = rest.mid(lines.back().size()).trimmed();
    }
    return lines << rest;
}

} // namespace spamm::ui
