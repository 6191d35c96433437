#include "ui/text/study_text.h"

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
    return QString("Before → after:\nvalid ratio %1 → %2\nbound %3 → %4")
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

QString scalingFindings(const Results& results)
{
    if (!results.scaling || results.scaling->points.size() < 2) {
        return "Not measured yet.";
    }
    const ScalingPoint& last = results.scaling->points.back();
    const ScalingPoint& before = *std::next(results.scaling->points.rbegin());
    return QString("The last %1× in size takes %2× the time.")
        .arg(numberText(static_cast<double>(last.n) / static_cast<double>(before.n), 2),
             numberText(last.seconds / before.seconds, 2));
}

QString entriesText(const EntryCounts& entries)
{
    return QString("keeps %1 and drops %2").arg(countText(entries.kept), countText(entries.dropped));
}

} // namespace

QString findingsOf(Study study, const Results& results)
{
    switch (study) {
    case Study::Convolution: return layerFindings(results);
    case Study::Reordering: return orderFindings(results);
    case Study::Devices: return splitFindings(results);
    case Study::Scaling: return scalingFindings(results);
    case Study::Truncation: break;
    }
    return results.truncation ? "Hover over a point for its δ and its kept and dropped entries." : "Not measured yet.";
}

QString describe(const TruncationPoint& point)
{
    return QString("Truncation at δ = %1: A %2 entries, B %3; non-zero ratio %4; %5")
        .arg(numberText(point.delta), entriesText(point.a), entriesText(point.b), percentText(point.nonzeroRatio),
             point.seconds ? numberText(1e3 * *point.seconds) + " ms" : "out of memory");
}

QString imbalanceText(const DeviceSplit& split)
{
    return QString::number(split.imbalance, 'f', 3);
}

} // namespace spamm::ui
