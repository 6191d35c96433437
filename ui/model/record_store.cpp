#include "ui/model/record_store.h"

#include "compute/lab/records/saved_findings.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace spamm::ui {
namespace {

/// Of few enough for the GUI thread. Later ones weigh more, so that their order matters.
double meanLogarithm(std::span<const double> norms)
{
    const Index count = std::min<Index>(std::ssize(norms), 4096);
    double sum = 0.0;
    for (Index at = 0; at < count; ++at) {
        sum += static_cast<double>(count + at) * std::log(norms[at * std::ssize(norms) / count]);
    }
    return count > 0 ? sum / static_cast<double>(count * count) : 0.0;
}

} // namespace

TablePtr tableOf(const Record& record)
{
    return record.csv ? std::make_shared<const Table>(*record.csv) : nullptr;
}

Fingerprint Fingerprint::of(const Prepared& prepared, bool isRecorded)
{
    const Analysis& analysis = *prepared.analysis();
    return {QString::fromStdString(prepared.started().name), analysis.products().positive(),
            analysis.products().largest(),
            meanLogarithm(analysis.maps().a->norms.values()) + 2.0 * meanLogarithm(analysis.maps().b->norms.values()),
            isRecorded};
}

bool Fingerprint::matches(const Fingerprint& other) const
{
    return device == other.device && isRecorded == other.isRecorded && positiveProducts == other.positiveProducts &&
           largestProduct == other.largestProduct &&
           (!normSample || !other.normSample || normSample == other.normSample);
}

bool Fingerprint::resembles(const Fingerprint& other) const
{
    constexpr double tolerance = 1e-9;
    return positiveProducts == other.positiveProducts &&
           std::abs(largestProduct - other.largestProduct) <= tolerance * largestProduct &&
           std::abs(normSample.value_or(0.0) - other.normSample.value_or(0.0)) <= tolerance;
}

std::string StoredRecord::name() const
{
    return findingsNameOf(request);
}

bool StoredRecord::isTiming() const
{
    return hasSchema(name()) && name() != "sweep";
}

void RecordStore::put(const StoredPtr& record)
{
    constexpr Index cutsKept = 4;
    const bool isPoint = !hasSchema(record->name());
    Index others = 0;
    std::vector<StoredPtr> kept{record};
    for (const StoredPtr& one : std::views::reverse(m_records)) {
        const bool isAlike = one->name() == record->name() && one->problem == record->problem &&
                             one->fingerprint.isRecorded == record->fingerprint.isRecorded;
        if (!isAlike || (isPoint && one->request != record->request && ++others < cutsKept)) {
            kept.push_back(one);
        }
    }
    m_records.assign(kept.rbegin(), kept.rend());
}

void RecordStore::forget(const std::function<bool(const StoredRecord&)>& isForgotten)
{
    std::erase_if(m_records, [&](const StoredPtr& one) { return isForgotten(*one); });
}

StoredPtr RecordStore::newest(const std::function<bool(const StoredRecord&)>& isSought) const
{
    const auto found = std::ranges::find_if(m_records.rbegin(), m_records.rend(),
                                            [&](const StoredPtr& one) { return isSought(*one); });
    return found == m_records.rend() ? nullptr : *found;
}

} // namespace spamm::ui
