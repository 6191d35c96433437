#include "ui/text/command.h"

#include "ui/text/number_text.h"

#include <QRegularExpression>

namespace spamm::ui {
namespace {

QString shellWord(QString word)
{
    static const QRegularExpression harmless(QRegularExpression::anchoredPattern("[A-Za-z0-9_./:=,+-]+"));
    return harmless.match(word).hasMatch() ? word : '\'' + word.replace('\'', "'\\''") + '\'';
}

QStringList readFlags(const ReadOptions& options)
{
    QStringList flags;
    for (const auto& [flag, presence] : {std::pair("--header", options.header), {"--row-labels", options.rowLabels}}) {
        if (presence != ReadOptions::Presence::Detect) {
            flags << flag << (presence == ReadOptions::Presence::Present ? "yes" : "no");
        }
    }
    if (options.skipLines > 0) {
        flags << "--skip-lines" << QString::number(options.skipLines);
    }
    if (options.separator) {
        flags << "--separator" << (*options.separator == '\t' ? "tab" : shellWord(QChar(*options.separator)));
    }
    if (options.decimalComma) {
        flags << "--decimal-comma";
    }
    return flags;
}

QString cutFlag(Cut::Kind kind)
{
    switch (kind) {
    case Cut::Kind::Threshold: return "--threshold";
    case Cut::Kind::MaxError: return "--max-error";
    case Cut::Kind::Ratio: break;
    }
    return "--ratio";
}

} // namespace

QString commandOf(const Results& results)
{
    const ProblemSettings& settings = results.settings;
    QStringList words{"spamm", results.measurementFailure.isEmpty() ? "multiply" : "analyze",
                      shellWord(settings.a.text)};
    if (settings.b) {
        words << shellWord(settings.b->text);
    }
    words << cutFlag(results.outcome.cut.kind) << exactText(results.outcome.cut.value);
    words << "--tile" << QString::number(edgeOf(settings.tile)) << "--precision"
          << toQString(nameOf(settings.precision));
    words << "--backend" << toQString(nameOf(results.analysis->backend().kind()));
    // The command line reads both matrices with one set of options.
    words << readFlags(settings.b && settings.a.read == ReadOptions{} ? settings.b->read : settings.a.read);
    return words.join(' ');
}

} // namespace spamm::ui
