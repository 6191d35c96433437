#include "ui/files/outputs.h"

#include "compute/io/streams/output_file.h"
#include "compute/io/writers/map_file.h"
#include "compute/io/writers/matrix_output.h"
#include "compute/io/writers/matrix_writer.h"
#include "ui/figures/catalogue.h"
#include "ui/figures/chart_setting.h"
#include "ui/figures/comparison.h"
#include "ui/files/chart_csv.h"
#include "ui/text/number_text.h"
#include "ui/text/summary.h"

#include <QBuffer>

namespace spamm::ui {
namespace {

using Path = std::filesystem::path;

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

Figure exportableFigure(const QString& key, const State& state)
{
    Figure figure = figureOf(key, state);
    if (!figure.isExportable()) {
        const char* cause = figure.outdated.isEmpty() ? "is only partly measured" : "shows earlier settings";
        throw InputError(QString("“%1” cannot be exported: it %2")
                             .arg(figure.title, figure.absence() ? "has not been computed" : cause)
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

const std::shared_ptr<const Finished>& finishedOf(const State& state)
{
    if (!state.iteration || state.outdated || !state.iteration->finished || !state.iteration->finished->steps) {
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
    if (const std::optional<TimedStudy>& timed = kindOf(study).timed) {
        const StoredPtr record = state.recordOf(timed->command);
        return record && record->table ? writerOf(record->table) : nullptr;
    }
    const Results& results = *state.results;
    const CutOutcome& outcome = results.outcome;
    const PointError* error = results.currentError();
    if (study == Study::Convolution && error && error->ofLayer && !state.cutLagging) {
        return writerOf(error->table);
    }
    if (study == Study::Reordering && results.given) {
        return [order = results.prepared->reordering()](const Path& target) {
            permutationTable(order->permutation).writeCsv(target);
        };
    }
    if (study == Study::Devices && outcome.devices() && outcome.devices() == state.session.studies.devices &&
        !state.cutLagging) {
        return writerOf(outcome.splitTable);
    }
    return {};
}

/// The rows of each run's table, with its name in a last column.
Table tableOfRuns(const std::vector<std::pair<QString, Table>>& runs)
{
    std::vector<Column> columns = runs.front().second.columns();
    columns.push_back({"run"});
    Table all(runs.front().second.name(), columns);
    for (const auto& [name, own] : runs) {
        for (std::size_t index = 0; index < own.rows(); ++index) {
            std::vector<Value> row(own.row(index).begin(), own.row(index).end());
            row.emplace_back(inertText(name).toStdString());
            all.add(std::move(row));
        }
    }
    return all;
}

/// Of every run that has one. A run on its own has the columns of the command line.
std::function<void(const Path&)> runsWriter(const State& state,
                                            const std::function<std::optional<Table>(const Curves&)>& tableOf)
{
    std::vector<std::pair<QString, Table>> tables;
    for (const Run& run : runsOf(state, currentResults(state))) {
        if (std::optional<Table> table = tableOf(*run.curves)) {
            tables.emplace_back(run.label, std::move(*table));
        }
    }
    return [tables](const Path& target) {
        (tables.size() == 1 ? tables.front().second : tableOfRuns(tables)).writeCsv(target);
    };
}

void writeSites(const Path& path, const Cloud& cloud)
{
    const Structure& structure = cloud.placement->structure();
    Table table("sites", {{"index"}, {"species"}, {"x"}, {"y"}, {"z"}, {"first_row"}, {"rows"}, {"value"}});
    for (Index site = 0; site < structure.sites(); ++site) {
        const auto [x, y, z] = structure.positions[site];
        const QString species = structure.hasAtoms() ? inertText(toQString(structure.species[site])) : "";
        table.add({site, species.toStdString(), x, y, z, structure.rowsOf(site).first, structure.rowsOf(site).count,
                   cloud.values->values[site]});
    }
    table.writeCsv(path);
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
        if (figureOf(kind.key, state).isExportable()) {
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
    if (!chosen.isEmpty()) {
        return chosen;
    }
    for (const Place place :
         {Place::MapOfA, Place::MapOfB, Place::MapOfC, Place::Products, Place::Error, Place::Speed}) {
        const auto first =
            std::ranges::find_if(all, [place](const QString& key) { return kindOf(key).place == place; });
        if (const QString front = frontFigure(state.session, place); first != all.end()) {
            chosen << (all.contains(front) ? front : *first);
        }
    }
    return chosen;
}

Page pageOf(const QStringList& keys, const State& state)
{
    if (!state.isCurrent()) {
        throw InputError(noResults);
    }
    const PageSettings& settings = state.session.view.page;
    const auto columns = static_cast<int>(settings.sheetColumns);
    const std::optional<QSizeF>& size = keys.size() > 1 ? settings.sheetSize : settings.figureSize;
    Page page{{},
              {},
              size.value_or(usualPageSize(keys.size(), columns)),
              settings.titles,
              columns,
              settings.magnification,
              settings.points};
    for (const QString& key : keys) {
        page.figures.push_back(exportableFigure(key, state));
    }
    const auto compares = [](const Figure& figure) { return figure.chart() && figure.chart()->comparesRuns(); };
    const bool isOfSizes = keys.size() == 1 && kindOf(keys.front()).study == Study::Scaling;
    if (settings.caption) {
        page.caption = isOfSizes ? scalingCaptionOf(currentResults(state), *state.found<Scaling>("scale"))
                                 : captionOf(state, !std::ranges::all_of(page.figures, compares));
    }
    for (auto key = keys.begin(); Figure& figure : page.figures) {
        figure = forPrint(std::move(figure), settings, *key++);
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
        study && (kindOf(*study).timed || study == Study::Devices)) {
        return studyOutput(path, *study, state);
    }
    if (const Map* map = figure.map()) {
        return {path, [values = map->values](const Path& target) {
                    std::visit([&target](const auto& cells) { writeMap(target, *cells); }, values.cells());
                }};
    }
    if (const Cloud* cloud = figure.cloud()) {
        return {path, [cloud = *cloud](const Path& target) { writeSites(target, cloud); }};
    }
    return bytesOutput(path, chartCsv(std::get<Chart>(figure.content)));
}

Output sweepOutput(const QString& path, const State& state)
{
    if (!currentResults(state).curves.sweep) {
        throw InputError("the sweep has not been measured");
    }
    return {path, runsWriter(state, [](const Curves& run) {
                return run.sweep ? std::optional(csvOf(*run.sweep)) : std::nullopt;
            })};
}

Output benchmarkOutput(const QString& path, const State& state)
{
    if (!currentResults(state).wholeBenchmark() || !state.comparisons.empty()) {
        throw InputError("the speed-up has not been measured to its end");
    }
    return {path, runsWriter(state, [&](const Curves& run) {
                const std::optional<Benchmark> benchmark = state.benchmarkOf(run);
                return benchmark && !benchmark->isPartial ? std::optional(csvOf(*benchmark)) : std::nullopt;
            })};
}

Output adviceOutput(const QString& path, const State& state)
{
    if (!state.advice()) {
        throw InputError("no advice has been asked for");
    }
    return {path, csvWriterOf(*state.advice())};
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
    return {path, writerOf(finishedOf(state)->steps)};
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
    const KeptResult* kept = state.isCurrent() ? state.currentResult() : nullptr;
    if (!kept) {
        throw InputError(noResults);
    }
    return {path, [matrix = kept->matrix, order = state.prepared()->reordering()](const Path& target) {
                writeMatrix(target, *(order ? order->inGivenOrder(matrix) : matrix), {});
            }};
}

void requireSafe(const std::vector<Output>& outputs, const QStringList& inputs)
{
    std::vector<Path> targets;
    std::vector<Path> sources;
    std::ranges::transform(outputs, std::back_inserter(targets), pathOf, &Output::path);
    std::ranges::transform(inputs, std::back_inserter(sources), pathOf);
    requireSafeOutputs(targets, sources);
}

void writeOutputs(const std::vector<Output>& outputs, const QStringList& inputs, const Progress& progress)
{
    requireSafe(outputs, inputs);
    for (const Output& output : outputs) {
        progress.throwIfStopped();
        output.write(pathOf(output.path));
    }
}

QStringList inputFiles(const State& state)
{
    const std::string& structure = state.session.structure;
    return state.session.records + (structure.empty() ? QStringList() : QStringList{shownSource(structure)}) +
           filesOf(state.session.problem) + (state.iteration ? filesOf(state.iteration->problem) : QStringList()) +
           (state.results ? filesOf(state.results->settings) : QStringList());
}

} // namespace spamm::ui
