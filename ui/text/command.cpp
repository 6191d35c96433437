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

QStringList layerWords(const LayerSetting& layer)
{
    QStringList words{"--input",  shellWord(layer.input),        "--weights", shellWord(layer.weights),
                      "--stride", QString::number(layer.stride), "--pad",     QString::number(layer.pad)};
    if (layer.mreluBias) {
        words << "--mrelu" << exactText(*layer.mreluBias);
    }
    return words;
}

/// One command on the results' problem, with options of its own.
QString command(const QString& name, const QStringList& options, const Results& results)
{
    const ProblemSettings& settings = results.settings;
    QStringList words{"spamm", name};
    if (settings.layer) {
        words << layerWords(*settings.layer);
    } else {
        words << shellWord(settings.a.text) << (settings.b ? QStringList{shellWord(settings.b->text)} : QStringList());
    }
    words << options;
    words << "--tile" << QString::number(edgeOf(settings.tile)) << "--precision"
          << toQString(nameOf(settings.precision));
    words << "--backend" << toQString(nameOf(results.analysis->device().kind()));
    if (!settings.layer) {
        // The command line reads both matrices with one set of options.
        words << readFlags(settings.b && settings.a.read == ReadOptions{} ? settings.b->read : settings.a.read);
    }
    if (settings.reorder) {
        words << "--reorder";
    }
    return words.join(' ');
}

} // namespace

QString commandOf(const Results& results, const StudySettings& studies)
{
    const QStringList cut{cutFlag(results.outcome.cut.kind), exactText(results.outcome.cut.value)};
    if (results.settings.layer) {
        return command("conv", cut, results);
    }
    QStringList commands{command(results.measurementFailure.isEmpty() ? "multiply" : "analyze", cut, results)};
    if (studies.truncation) {
        commands << command("truncate", {}, results);
    }
    if (studies.devices) {
        commands << command("split", cut + QStringList{"--count", QString::number(*studies.devices)}, results);
    }
    return commands.join(" && ");
}

} // namespace spamm::ui
