#include "ui/text/summary.h"

#include "compute/matrix/guards/tiny_products.h"
#include "ui/text/answer.h"
#include "ui/text/iteration_text.h"
#include "ui/text/number_text.h"

#include <algorithm>
#include <cmath>

namespace spamm::ui {
namespace {

QString tileText(const Curves& run)
{
    return QString("tile %1").arg(edgeOf(run.tile));
}

QString precisionText(const Curves& run)
{
    return toQString(nameOf(run.precision));
}

QString measuringText(const Curves& run)
{
    const Measuring& measuring = run.measuring;
    return QString("drop %1, %2").arg(numberText(measuring.drop), toQString(nameOf(measuring.measure)));
}

QString gainText(const Gain& gain)
{
    const bool faster = gain.factor() >= 1.0;
    const QString factor =
        numberText(faster ? gain.factor() : 1.0 / gain.factor(), faster && gain.factor() >= 99.5 ? 3 : 2);
    const QString text = factor == "1"
                             ? "as fast as " + gain.baseline
                             : QString("%1× %2 than %3").arg(factor, faster ? "faster" : "slower", gain.baseline);
    return gain.caveat.isEmpty() ? text : QString("about %1 (%2)").arg(text, gain.caveat);
}

QString mreluText(const MeasuredError& before, const MeasuredError& after)
{
    const bool relative = before.relative && after.relative;
    const auto text = [relative](const MeasuredError& error) {
        return numberText(relative ? error.relative.value_or(0.0) : error.frobenius);
    };
    return QString("%1 %2 before MReLU, %3 after it")
        .arg(relative ? "relative error" : "absolute error", text(before), text(after));
}

QString matricesOf(const Results& results)
{
    const ProblemSettings& settings = results.settings;
    const Shape shape = results.analysis->problem().shape();
    const auto sized = [](const QString& name, Index rows, Index cols) {
        return QString("%1 (%2×%3)").arg(name, QString::number(rows), QString::number(cols));
    };
    if (const std::optional<LayerSetting>& layer = settings.layer) {
        return QString("A = %1, B = im2col of %2; stride %3, padding %4%5")
            .arg(sized(tensorName(layer->weights), shape.m, shape.k), sized(tensorName(layer->input), shape.k, shape.n),
                 QString::number(layer->stride), QString::number(layer->pad),
                 layer->mreluBias ? ", MReLU bias " + exactText(*layer->mreluBias) : QString());
    }
    const QString a = sized(sourceName(settings.a), shape.m, shape.k);
    const QString b = (settings.transposesB ? "the transpose of " : "") + sourceName(settings.b.value_or(settings.a));
    return (settings.b || settings.transposesB ? QString("A = %1, B = %2").arg(a, sized(b, shape.k, shape.n))
                                               : "A = B = " + a) +
           (results.given && !results.given->isKept ? ", reordered" : "") +
           (settings.symmetric ? ", one triangle" : "");
}

QString headlineOf(const Results& results, const std::optional<Gain>& gain)
{
    const CutSummary& cut = results.outcome.summary;
    const Index total = results.curves.totalProducts;
    QStringList parts{QString("Keeps %1 of %2 tile product%3")
                          .arg(percentText(cut.validRatio), countText(total), total == 1 ? "" : "s")};
    const PointError* error = results.currentError();
    const QString estimated = results.curves.areErrorsEstimates() ? "estimated " : "";
    if (const std::optional<double> timed = error ? std::nullopt : results.currentRelativeError()) {
        parts << estimated + "relative error " + numberText(*timed, 2);
    } else if (!error) {
        // A speed-up never stands without an error.
        parts << "absolute skipping error at most " + boundText(cut.errorBound, 2);
    } else if (const ConvErrors* layer = error->ofLayer.get(); layer && layer->afterMrelu) {
        parts << mreluText(layer->beforeMrelu, *layer->afterMrelu);
    } else if (error->relative) {
        parts << estimated + "relative error " + numberText(*error->relative, 2);
    } else {
        parts << estimated + "absolute error " + numberText(error->frobenius, 2) + " where the exact product is zero";
    }
    if (gain) {
        parts << gainText(*gain);
    }
    parts.removeAll(QString());
    return parts.join("; ") + '.';
}

QString detailsOf(const Results& results)
{
    const CutOutcome& outcome = results.outcome;
    const Curves& curves = results.curves;
    if (curves.nonzeroRatio == 0.0) {
        return "Every tile product is zero, so there is nothing to compute.";
    }
    QString kept = countText(outcome.summary.validProducts) + " valid at τ = " + numberText(outcome.summary.threshold);
    if (outcome.target() > curves.nonzeroRatio) {
        kept += QString(" (only %1 are non-zero)").arg(percentText(curves.nonzeroRatio));
    } else if (isLiftedByTies(outcome.target(), outcome.summary.validProducts, curves.totalProducts) &&
               percentText(outcome.target()) != percentText(outcome.summary.validRatio)) {
        kept += QString(" (ties lift the target of %1)").arg(percentText(outcome.target()));
    }
    if (!outcome.bands.empty()) {
        kept += ", " + countText(outcome.bands.back().products) + " of them in fp64";
    }
    QStringList parts{kept + ". Absolute errors: skipping at most " + boundText(outcome.summary.errorBound)};
    if (const PointError* error = results.currentError()) {
        parts << (curves.areErrorsEstimates() ? "estimated " : "measured ") + numberText(error->frobenius);
    }
    if (curves.roundingFloor) {
        parts << (curves.areErrorsEstimates() ? "estimated rounding floor " : "rounding floor ") +
                     numberText(*curves.roundingFloor);
    }
    return parts.join("; ") + '.';
}

QString storedText(Index tiles)
{
    return QString("C stores %1 tile%2").arg(countText(tiles), tiles == 1 ? "" : "s");
}

QString productOf(const Results& results)
{
    if (results.settings.layer) {
        return {};
    }
    const PointProduct* product = results.currentProduct();
    if (const BenchPoint* timed = results.currentlyTimed(); timed && !product && results.isRecorded()) {
        return storedText(timed->storedTiles) + "; the product took " + secondsText(timed->seconds) + '.';
    }
    if (!product) {
        return results.isRecorded() ? "The record has no product at this τ." : "C has not been computed at this τ.";
    }
    const ResultFigures& figures = product->figures;
    QStringList parts{storedText(figures.storedTiles)};
    if (const double drop = results.curves.measuring.drop; drop > 0.0) {
        parts << QString("absolute drop error %1 from the tiles below %2")
                     .arg(numberText(figures.dropError), numberText(drop));
    }
    parts << "a single run took " + secondsText(figures.seconds);
    parts << "peak memory " + toQString(bytesAsText(static_cast<double>(product->peakBytes)));
    return parts.join("; ") + '.';
}

/// Files of one name are led by as many of their folders as it takes to tell them apart.
QString distinctMatrices(const Curves& run, std::span<const Curves* const> runs)
{
    const auto tail = [](const Curves& one, qsizetype folders) { return one.folder.section('/', -folders); };
    qsizetype folders = 0;
    for (const Curves* other : runs) {
        if (other->matrices == run.matrices && other->folder != run.folder && !run.folder.isEmpty() &&
            !other->folder.isEmpty()) {
            for (folders = std::max<qsizetype>(folders, 1);
                 tail(run, folders) == tail(*other, folders) && folders <= run.folder.size();) {
                ++folders;
            }
        }
    }
    return folders > 0 ? tail(run, folders) + '/' + run.matrices : run.matrices;
}

QString flushedText(Index entries, Precision precision)
{
    return QString("%1 rounds %2 non-zero %3 to zero.")
        .arg(toQString(nameOf(precision)), countText(entries), entries == 1 ? "entry" : "entries");
}

QStringList warningsOf(const Results& results)
{
    QStringList warnings;
    const Cut& cut = results.outcome.cut;
    const double floor = results.curves.roundingFloor.value_or(0.0);
    if (cut.kind == Cut::Kind::MaxError && cut.value < floor) {
        warnings << QString("The maximum limits the absolute skipping error only: rounding in %1 alone costs %2.")
                        .arg(precisionText(results.curves), numberText(floor, 2));
    }
    if (results.a.flushedEntries > 0) {
        warnings << "A: " + flushedText(results.a.flushedEntries, results.settings.precision);
    }
    if ((results.settings.b || results.settings.layer) && results.b.flushedEntries > 0) {
        warnings << "B: " + flushedText(results.b.flushedEntries, results.settings.precision);
    }
    if (const auto warning = results.analysis ? underflowWarning(*results.analysis) : std::nullopt) {
        warnings << sentence(QString::fromStdString(*warning));
    }
    return warnings;
}

} // namespace

QString captionOf(const Results& results)
{
    const CutSummary& cut = results.outcome.summary;
    const double drop = results.curves.measuring.drop;
    return QString("%1\nTile %2, %3, %6; τ = %4 keeps %5 of the tile products%7")
        .arg(matricesOf(results), QString::number(edgeOf(results.settings.tile)), precisionText(results.curves),
             numberText(cut.threshold), percentText(cut.validRatio), results.curves.device,
             drop > 0.0 ? "; tiles below " + numberText(drop) + " are dropped" : QString());
}

QString scalingCaptionOf(const Results& results, const Scaling& scaling)
{
    const auto nameOfPoint = [](const ScalingPoint& point) { return sourceName({point.source, {}}); };
    const std::vector<ScalingPoint>& points = scaling.points;
    return QString("Squares of %1\n%2, %3, %4")
        .arg(points.empty() ? QString() : nameOfPoint(points.front()) + " to " + nameOfPoint(points.back()),
             capitalised(tileText(results.curves)), precisionText(results.curves), results.curves.device);
}

Summary summaryOf(const State& state)
{
    if (state.iteration) {
        return summaryOf(*state.iteration);
    }
    if (const std::optional<Results>& results = state.results) {
        QStringList notes = state.widening.isEmpty() ? QStringList() : QStringList{sentence(state.widening)};
        if (const auto* scaling = state.found<Scaling>("scale")) {
            for (const std::string& failure : scaling->failures) {
                notes << sentence(toQString(failure));
            }
        }
        return {headlineOf(*results, gainOf(state)), detailsOf(*results), productOf(*results),
                notes + warningsOf(*results)};
    }
    return {"No results yet.", " ", " ", {}};
}

QString captionOf(const State& state, bool withSettings)
{
    if (state.results && !withSettings) {
        return matricesOf(*state.results) + '\n' + state.results->curves.device;
    }
    if (state.iteration) {
        return captionOf(*state.iteration);
    }
    return state.results ? captionOf(*state.results) : QString();
}

QStringList runLabels(std::span<const Curves* const> runs)
{
    QList<QStringList> parts(std::ssize(runs));
    const auto addIfTheyDiffer = [&](const std::function<QString(const Curves&)>& facet) {
        if (std::ranges::any_of(runs, [&](const Curves* run) { return facet(*run) != facet(*runs.front()); })) {
            for (qsizetype index = 0; index < parts.size(); ++index) {
                parts[index] << facet(*runs[index]);
            }
        }
    };
    addIfTheyDiffer(tileText);
    addIfTheyDiffer(precisionText);
    addIfTheyDiffer([runs](const Curves& run) { return distinctMatrices(run, runs); });
    addIfTheyDiffer([](const Curves& run) { return run.device; });
    addIfTheyDiffer(measuringText);
    QStringList labels;
    for (qsizetype index = 0; index < parts.size(); ++index) {
        const QString number = index == 0 ? "current" : QString("pin %1").arg(index);
        const bool isAmbiguous = parts[index].isEmpty() || parts.count(parts[index]) > 1;
        labels << (isAmbiguous ? QStringList{number} + parts[index] : parts[index]).join(", ");
    }
    return labels;
}

QString fullLabel(const Curves& run)
{
    return QStringList{tileText(run), precisionText(run), run.matrices}.join(", ");
}

QString denseName(const Benchmark& benchmark)
{
    return toQString(benchmark.denseLibrary).section(" (", 0, 0) +
           (isHandicapped(benchmark.denseLibrary) ? " on a slow kernel" : "");
}

} // namespace spamm::ui
