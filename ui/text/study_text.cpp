#include "ui/text/study_text.h"

#include "compute/lab/studies/scale/scaling.h"
#include "ui/text/number_text.h"

namespace spamm::ui {
namespace {

QString layerFindings(const Results& results)
{
    QStringList sizes;
    for (const Index size : results.outputShape) {
        sizes << QString::number(size);
    }
    return sizes.isEmpty() ? QString() : "Output: " + sizes.join(" × ");
}

QString orderFindings(const Results& results)
{
    const std::optional<CutSummary>& before = results.outcome.inGivenOrder;
    if (!before || !results.given) {
        return {};
    }
    if (results.given->isKept) {
        return "No order was found that beats the given one, so that is kept.";
    }
    const CutSummary& after = results.outcome.summary;
    return QString("Before → after:\nvalid ratio %1 → %2\nabs. bound %3 → %4")
        .arg(percentText(before->validRatio), percentText(after.validRatio), boundText(before->errorBound),
             boundText(after.errorBound));
}

QString splitFindings(const Results& results)
{
    QStringList parts;
    for (const DeviceSplit& split : results.outcome.splits) {
        parts << toQString(nameOf(split.kind)) + ' ' + imbalanceText(split);
    }
    return parts.isEmpty() ? QString() : "Predicted imbalance, max ÷ mean:\n" + parts.join('\n');
}

QString scalingFindings(const Scaling* scaling)
{
    if (!scaling || scaling->points.size() < 2) {
        return "Not measured yet.";
    }
    const ScalingPoint& last = scaling->points.back();
    const ScalingPoint& before = *std::next(scaling->points.rbegin());
    return QString("The last %1× in size takes %2× the time.")
        .arg(numberText(static_cast<double>(last.n) / static_cast<double>(before.n), 2),
             numberText(last.seconds / before.seconds, 2));
}

} // namespace

QString studyText(Study study, const State& state)
{
    if (!state.results) {
        return {};
    }
    switch (study) {
    case Study::Convolution: return layerFindings(*state.results);
    case Study::Reordering: return orderFindings(*state.results);
    case Study::Devices: return splitFindings(*state.results);
    case Study::Scaling: return scalingFindings(state.found<Scaling>("scale"));
    default: break;
    }
    const std::optional<TimedStudy>& timed = kindOf(study).timed;
    return timed && state.recordOf(timed->command) ? "Hover over a point for its details." : "Not measured yet.";
}

QString structureText(const State& state)
{
    const std::string& file = state.session.structure;
    if (file.empty() || !state.details.placement) {
        return {};
    }
    QStringList lines{"Structure: " + sourceName({file, {}})};
    for (const std::string& note : state.details.placement->space->notes) {
        lines << sentence(shownSource(note).remove(shownSource(file) + ':').trimmed());
    }
    return lines.join('\n');
}

QString imbalanceText(const DeviceSplit& split)
{
    return QString::number(split.imbalance, 'f', 3);
}

} // namespace spamm::ui
