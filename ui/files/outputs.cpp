#include "ui/files/outputs.h"

#include "compute/io/streams/output_file.h"
#include "compute/io/writers/map_file.h"
#include "compute/io/writers/matrix_output.h"
#include "compute/io/writers/matrix_writer.h"
#include "ui/figures/catalogue.h"
#include "ui/files/chart_csv.h"
#include "ui/text/summary.h"

#include <QBuffer>
#include <QDir>

namespace spamm::ui {
namespace {

using Path = std::filesystem::path;

constexpr int reportDpi = 300;
constexpr const char* noResults = "there are no results for the present settings to export";

Path pathOf(const QString& path)
{
    return sourceText(path);
}

void writeBytes(const Path& path, const QByteArray& bytes)
{
    MatrixOutput file(path, {});
    file.write(std::string_view(bytes.constData(), bytes.size()));
    file.commit();
}

void writePng(const Path& path, const QImage& image)
{
    QBuffer png;
    if (!image.save(&png, "PNG")) {
        throw std::runtime_error("cannot encode the image for " + path.string());
    }
    writeBytes(path, png.data());
}

bool isExportable(const Figure& figure)
{
    return figure.absence() == nullptr && figure.outdated.isEmpty();
}

Figure exportableFigure(const QString& key, const State& state)
{
    Figure figure = figureOf(key, state);
    if (!isExportable(figure)) {
        throw InputError(QString("“%1” cannot be exported: it %2")
                             .arg(figure.title, figure.absence() ? "has not been computed" : "shows earlier settings")
                             .toStdString());
    }
    return figure;
}

const Results& currentResults(const State& state)
{
    if (!state.results || state.outdated) {
        throw InputError(noResults);
    }
    return *state.results;
}

const std::shared_ptr<Finished>& finishedOf(const State& state)
{
    if (!state.iteration || state.outdated || !state.iteration->finished || !state.iteration->finished->steps()) {
        throw InputError(noResults);
    }
    return state.iteration->finished;
}

std::function<void(const Path&)> writerOf(const TablePtr& table)
{
    return [table](const Path& target) { table->writeCsv(target); };
}

template <typename Result>
std::function<void(const Path&)> csvWriterOf(const Result& result)
{
    return [result](const Path& target) { csvOf(result).writeCsv(target); };
}

/// Empty unless the table is there for the present settings.
std::function<void(const Path&)> tableWriter(Study study, const State& state)
{
    if (!state.results || state.outdated) {
        return {};
    }
    const Results& results = *state.results;
    const CutOutcome& outcome = results.outcome;
    const PointError* error = results.currentError();
    if (study == Study::Convolution && error && error->ofLayer && !state.cutLagging) {
        return writerOf(error->table);
    }
    if (study == Study::Scaling && results.scaling && !results.scaling->points.empty()) {
        return csvWriterOf(*results.scaling);
    }
    if (study == Study::Reordering && results.given) {
        return [order = results.prepared->reordering()](const Path& target) {
            permutationTable(order->permutation).writeCsv(target);
        };
    }
    if (study == Study::Truncation && results.truncation) {
        return csvWriterOf(*results.truncation);
    }
    if (study == Study::Devices && outcome.devices() && outcome.devices() == state.session.studies.devices &&
        !state.cutLagging) {
        return writerOf(outcome.splitTable);
    }
    return {};
}

/// Of a product: the five that are always written, all that was timed, and those that the user has brought to the
/// front.
QStringList reportFigures(const State& state)
{
    QStringList figures = exportableFigures(state);
    if (state.iteration) {
        return figures;
    }
    const QStringList always{keys::normsA, keys::normsB, keys::workload, keys::validRatio, keys::error};
    figures.removeIf([&](const QString& key) {
        const FigureKind& kind = kindOf(key);
        return always.contains(key) || (kind.place != Place::Speed && kind.study != Study::Scaling &&
                                        !state.session.view.frontFigures.contains(key));
    });
    return always + figures;
}

} // namespace

QString suffixOf(PageFormat format)
{
    return std::array{"png", "pdf", "svg"}.at(static_cast<std::size_t>(format));
}

PageFormat formatOf(const QString& path)
{
    for (const PageFormat format : {PageFormat::Png, PageFormat::Pdf, PageFormat::Svg}) {
        if (path.endsWith('.' + suffixOf(format), Qt::CaseInsensitive)) {
            return format;
        }
    }
    throw InputError(path.toStdString() + ": the name of a figure must end in .png, .pdf or .svg");
}

QStringList exportableFigures(const State& state)
{
    QStringList keys;
    for (const FigureKind& kind : catalogue()) {
        if (isExportable(figureOf(kind.key, state))) {
            keys << kind.key;
        }
    }
    return keys;
}

QStringList sheetFigures(const State& state)
{
    QStringList all = exportableFigures(state);
    QStringList chosen = state.session.view.page.sheet;
    chosen.removeIf([&all](const QString& key) { return !all.contains(key); });
    return chosen.isEmpty() ? all : chosen;
}

Page pageOf(const QStringList& keys, const State& state)
{
    if (!state.isCurrent()) {
        throw InputError(noResults);
    }
    const PageSettings& settings = state.session.view.page;
    const auto columns = static_cast<int>(settings.sheetColumns);
    const std::optional<QSizeF>& size = keys.size() > 1 ? settings.sheetSize : settings.figureSize;
    Page page{
        {}, {}, size.value_or(usualPageSize(keys.size(), columns)), settings.titles, columns, settings.magnification};
    for (const QString& key : keys) {
        page.figures.push_back(exportableFigure(key, state));
    }
    const auto compares = [](const Figure& figure) { return figure.chart() && figure.chart()->comparesRuns(); };
    const bool isOfSizes = keys.size() == 1 && kindOf(keys.front()).study == Study::Scaling;
    if (settings.caption) {
        page.caption = isOfSizes ? scalingCaptionOf(currentResults(state))
                                 : captionOf(state, !std::ranges::all_of(page.figures, compares));
    }
    return page;
}

Output bytesOutput(const QString& path, QByteArray bytes)
{
    return {path, [bytes = std::move(bytes)](const Path& target) { writeBytes(target, bytes); }};
}

Output imageOutput(const QString& path, QImage image)
{
    return {path, [image = std::move(image)](const Path& target) { writePng(target, image); }};
}

Output pageOutput(const QString& path, const PageLayout& layout, PageFormat format, int dpi)
{
    return {path, [layout, format, dpi](const Path& target) {
                if (format == PageFormat::Png) {
                    writePng(target, layout.image(dpi));
                } else {
                    writeBytes(target, format == PageFormat::Pdf ? layout.pdf() : layout.svg());
                }
            }};
}

QString dataFileName(const QString& key, const State& state)
{
    constexpr Index mostCsvCells = Index{1} << 28;
    const Figure figure = figureOf(key, state);
    const Map* map = figure.map();
    const bool isVast = map != nullptr && map->owners.empty() && map->values.rows() * map->values.cols() > mostCsvCells;
    return key + (isVast ? ".mtx" : ".csv");
}

Output dataOutput(const QString& path, const QString& key, const State& state)
{
    const Figure figure = exportableFigure(key, state);
    if (const std::optional<Study> study = kindOf(key).study;
        study && (study == Study::Truncation || study == Study::Devices || study == Study::Scaling)) {
        return studyOutput(path, *study, state);
    }
    if (const Map* map = figure.map()) {
        return {path, [values = map->values](const Path& target) {
                    std::visit([&target](const auto& cells) { writeMap(target, *cells); }, values.cells());
                }};
    }
    return bytesOutput(path, chartCsv(std::get<Chart>(figure.content)));
}

Output sweepOutput(const QString& path, const State& state)
{
    const std::optional<Sweep>& sweep = currentResults(state).curves.sweep;
    if (!sweep) {
        throw InputError("the sweep has not been measured");
    }
    return {path, csvWriterOf(*sweep)};
}

Output benchmarkOutput(const QString& path, const State& state)
{
    const Benchmark* benchmark = currentResults(state).wholeBenchmark();
    if (!benchmark) {
        throw InputError("the speed-up has not been measured");
    }
    return {path, csvWriterOf(*benchmark)};
}

Output adviceOutput(const QString& path, const State& state)
{
    if (!state.advised) {
        throw InputError("no advice has been asked for");
    }
    return {path, csvWriterOf(state.advised->advice)};
}

Output studyOutput(const QString& path, Study study, const State& state)
{
    Output output{path, tableWriter(study, state)};
    if (!output.write) {
        throw InputError("this study has no results for the present settings to export");
    }
    return output;
}

bool hasTable(Study study, const State& state)
{
    return static_cast<bool>(tableWriter(study, state));
}

Output stepsOutput(const QString& path, const State& state)
{
    return {path, writerOf(finishedOf(state)->steps())};
}

Output thresholdsOutput(const QString& path, const State& state)
{
    if (!state.iteration || state.outdated || !state.iteration->sweep) {
        throw InputError("the thresholds have not been compared");
    }
    return {path, csvWriterOf(*state.iteration->sweep)};
}

Output resultOutput(const QString& path, const State& state)
{
    requireMatrixFormat(pathOf(path));
    return {path, [finished = finishedOf(state)](const Path& target) { writeMatrix(target, *finished->result(), {}); }};
}

std::vector<Output> reportOutputs(const QString& folder, const State& state, QImage window)
{
    const QDir dir(folder);
    std::vector<Output> outputs{imageOutput(dir.filePath("window.png"), std::move(window))};
    const QStringList figures = reportFigures(state);
    if (const QString key = state.iteration ? keys::stepWorkload : keys::workload; figures.contains(key)) {
        outputs.push_back(dataOutput(dir.filePath(dataFileName(key, state)), key, state));
    }
    if (state.iteration && state.iteration->finished) {
        outputs.push_back(stepsOutput(dir.filePath("steps.csv"), state));
    }
    if (state.iteration && state.iteration->sweep) {
        outputs.push_back(thresholdsOutput(dir.filePath("thresholds.csv"), state));
    }
    if (!state.iteration && currentResults(state).wholeBenchmark()) {
        outputs.push_back(benchmarkOutput(dir.filePath("bench.csv"), state));
    }
    if (!state.iteration && currentResults(state).curves.sweep) {
        outputs.push_back(sweepOutput(dir.filePath("sweep.csv"), state));
    }
    const auto addPage = [&](const QString& name, const QStringList& keys) {
        const PageLayout layout(pageOf(keys, state));
        for (const PageFormat format : {PageFormat::Png, PageFormat::Pdf}) {
            outputs.push_back(pageOutput(dir.filePath(name + '.' + suffixOf(format)), layout, format, reportDpi));
        }
    };
    for (const QString& key : figures) {
        addPage(key, {key});
    }
    if (!state.session.view.page.sheet.isEmpty()) {
        addPage("sheet", sheetFigures(state));
    }
    return outputs;
}

void writeOutputs(const std::vector<Output>& outputs, const QStringList& inputs, const Progress& progress)
{
    std::vector<Path> targets;
    std::vector<Path> sources;
    std::ranges::transform(outputs, std::back_inserter(targets), pathOf, &Output::path);
    std::ranges::transform(inputs, std::back_inserter(sources), pathOf);
    requireSafeOutputs(targets, sources);
    for (const Output& output : outputs) {
        progress.throwIfStopped();
        output.write(pathOf(output.path));
    }
}

QStringList inputFiles(const State& state)
{
    return state.session.records + filesOf(state.session.problem) +
           (state.iteration ? filesOf(state.iteration->problem) : QStringList()) +
           (state.results ? filesOf(state.results->settings) : QStringList());
}

} // namespace spamm::ui
