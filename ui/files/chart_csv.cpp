#include "ui/files/chart_csv.h"

#include "ui/text/number_text.h"

#include <QRegularExpression>

namespace spamm::ui {
namespace {

QString textCell(const QString& given)
{
    static const QRegularExpression needsQuotes(R"([,;"\t\r\n])");
    QString text = inertText(given);
    return text.contains(needsQuotes) ? '"' + text.replace('"', "\"\"") + '"' : text;
}

} // namespace

QString inertText(const QString& text)
{
    static const QRegularExpression formula(R"(^\s*[=+@-]|^[\t\r])");
    return text.contains(formula) ? '\'' + text : text;
}

QByteArray chartCsv(const Chart& chart)
{
    QString csv = "run,series,x,y\n";
    const auto addLine = [&csv](const QString& run, const QString& name, const QString& x, const QString& y) {
        csv += QStringList{textCell(run), textCell(name), x, y}.join(',') + '\n';
    };
    for (const Series& series : chart.series) {
        const QString name = series.name.isEmpty() ? "chosen " + chart.axisOf(series).label.toLower() : series.name;
        for (const Point& point : series.points) {
            const QString x = series.isLevel() && point.x == 0.0 ? QString() : exactText(point.x);
            addLine(series.isLevel() ? series.tag : series.run, name, x, exactText(point.y));
        }
        for (std::size_t index = 0; index < series.spread.size(); ++index) {
            const QString x = exactText(series.points[index].x);
            addLine(series.run, name + " at best", x, exactText(series.spread[index].low));
            addLine(series.run, name + " at worst", x, exactText(series.spread[index].high));
        }
    }
    for (const Guide& guide : chart.guides) {
        const QString value = exactText(guide.value);
        const bool level = guide.orientation == Qt::Horizontal;
        if (!guide.name.isEmpty()) {
            addLine({}, guide.name, level ? QString() : value, level ? value : QString());
        }
    }
    return csv.toUtf8();
}

} // namespace spamm::ui
