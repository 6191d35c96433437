#include "ui/files/report.h"

#include "ui/figures/catalogue.h"
#include "ui/text/answer.h"
#include "ui/text/command.h"
#include "ui/text/number_text.h"
#include "ui/text/summary.h"

#include <QCoreApplication>
#include <QCryptographicHash>
#include <QDateTime>
#include <QFileInfo>
#include <QRegularExpression>

#include <fstream>
#include <sstream>

namespace spamm::ui {
namespace {

constexpr int reportDpi = 300;
constexpr const char* manifestName = "report.txt";

/// Empty if it cannot be read. Qt's files cannot open a name that is not UTF-8.
std::string bytesOf(const QString& path)
{
    std::ostringstream bytes;
    bytes << std::ifstream(sourceText(path), std::ios::binary).rdbuf();
    return std::move(bytes).str();
}

QString checksumOf(const QString& path)
{
    const std::string bytes = bytesOf(path);
    return QCryptographicHash::hash(QByteArrayView(bytes), QCryptographicHash::Sha256).toHex();
}

/// Of a product: the five that are always written, all that was timed or has a structure, and those that the user has
/// brought to the front.
QStringList reportFigures(const State& state)
{
    QStringList figures = exportableFigures(state);
    if (state.iteration) {
        return figures;
    }
    const QStringList always{keys::normsA, keys::normsB, keys::workload, keys::validRatio, keys::error};
    figures.removeIf([&](const QString& key) {
        const FigureKind& kind = kindOf(key);
        return always.contains(key) || (timedStudyOf(kind).empty() && key != keys::structure && key != keys::distance &&
                                        !state.session.view.frontFigures.contains(key));
    });
    return always + figures;
}

QString originOf(const State& state)
{
    const Summary summary = summaryOf(state);
    QStringList lines{
        QString("SpAMM Explorer %1, %2")
            .arg(QCoreApplication::applicationVersion(), QDateTime::currentDateTime().toString(Qt::ISODate)),
        "", captionOf(state)};
    QStringList inputs = inputFiles(state);
    inputs.removeDuplicates();
    for (const QString& input : inputs) {
        lines << "Read from " + printable(input);
    }
    lines << "" << summary.headline << summary.details << summary.product << summary.warnings;
    for (const Finding& finding : findingsOf(state)) {
        lines << "- " + toQString(finding.text);
    }
    return (lines << "" << "To reproduce it:" << printable(commandOf(state)) << "" << "Its files, with their SHA-256:")
               .join('\n') +
           '\n';
}

} // namespace

FolderReport::FolderReport(QString folder, const State& state, QImage window)
    : m_folder(std::move(folder)), m_origin(originOf(state)), m_inputs(inputFiles(state))
{
    m_outputs.push_back(imageOutput(pathOf("window.png"), std::move(window)));
    const QStringList figures = reportFigures(state);
    if (const QString key = state.iteration ? keys::stepWorkload : keys::workload; figures.contains(key)) {
        m_outputs.push_back(dataOutput(pathOf(dataFileName(key, state)), key, state));
    }
    if (state.iteration && state.iteration->finished) {
        m_outputs.push_back(stepsOutput(pathOf("steps.csv"), state));
    }
    if (state.iteration && state.iteration->sweep) {
        m_outputs.push_back(thresholdsOutput(pathOf("thresholds.csv"), state));
    }
    if (state.results && state.results->wholeBenchmark() && state.comparisons.empty()) {
        m_outputs.push_back(benchmarkOutput(pathOf("bench.csv"), state));
    }
    if (state.results && state.results->curves.sweep) {
        m_outputs.push_back(sweepOutput(pathOf("sweep.csv"), state));
    }
    addFigures(figures, state);
}

void FolderReport::addFigures(const QStringList& figures, const State& state)
{
    const auto addPage = [&](const QString& name, const QStringList& keys) {
        const PageLayout layout(pageOf(keys, state));
        for (const PageFormat format : {PageFormat::Png, PageFormat::Pdf}) {
            m_outputs.push_back(pageOutput(pathOf(name + '.' + suffixOf(format)), layout, format, reportDpi));
        }
    };
    for (const QString& key : figures) {
        addPage(key, {key});
    }
    if (!state.session.view.page.sheet.isEmpty()) {
        addPage("sheet", sheetFigures(state));
    }
}

QStringList FolderReport::names() const
{
    QStringList all;
    for (const Output& output : m_outputs) {
        all << QFileInfo(output.path).fileName();
    }
    return all;
}

QStringList FolderReport::leftovers() const
{
    static const QRegularExpression listed(R"(^([0-9a-f]{64})  ([a-z-]+\.[a-z]+)$)",
                                           QRegularExpression::MultilineOption);
    const QString manifest = toQString(bytesOf(pathOf(manifestName)));
    const QStringList own = names();
    QStringList left;
    for (const QRegularExpressionMatch& line : listed.globalMatch(manifest)) {
        const QString name = line.captured(2);
        if (!own.contains(name) && checksumOf(pathOf(name)) == line.captured(1) &&
            !m_inputs.contains(QFileInfo(pathOf(name)).absoluteFilePath())) {
            left << name;
        }
    }
    return left;
}

QStringList FolderReport::endangeredFiles() const
{
    requireSafe(m_outputs, m_inputs);
    QStringList replaced = names() << manifestName;
    replaced.removeIf([this](const QString& name) { return !std::filesystem::exists(sourceText(pathOf(name))); });
    return replaced + leftovers();
}

void FolderReport::write(const Progress& progress) const
{
    const QStringList earlier = leftovers();
    std::vector<Output> outputs = m_outputs;
    outputs.push_back({pathOf(manifestName), [&](const std::filesystem::path& target) {
                           QString text = m_origin;
                           for (const QString& name : names()) {
                               text += checksumOf(pathOf(name)) + "  " + name + '\n';
                           }
                           for (const QString& name : earlier) {
                               std::filesystem::remove(sourceText(pathOf(name)));
                           }
                           bytesOutput({}, text.toUtf8()).write(target);
                       }});
    writeOutputs(outputs, m_inputs, progress);
}

} // namespace spamm::ui
