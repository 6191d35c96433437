#include "compute/matrix/prepared_product.h"

#include "compute/matrix/guards/tile_room.h"
#include "compute/matrix/guards/tiny_products.h"

#include <mutex>

namespace spamm {

struct PreparedProduct::LastCut {
    std::optional<Evaluation> find(const Cut& wanted)
    {
        const std::scoped_lock lock(mutex);
        return cut == wanted ? std::optional(withoutMaps) : std::nullopt;
    }

    void keep(const Cut& evaluated, const Evaluation& evaluation)
    {
        const std::scoped_lock lock(mutex);
        cut = evaluated;
        withoutMaps.summary = evaluation.summary;
        withoutMaps.maps.validInRows = evaluation.maps.validInRows;
        withoutMaps.maps.errorBound = evaluation.maps.errorBound;
        withoutMaps.inGivenOrder = evaluation.inGivenOrder;
    }

    std::mutex mutex;
    std::optional<Cut> cut;
    Evaluation withoutMaps;
};

PreparedProduct::PreparedProduct(std::shared_ptr<const Analysis> given, std::shared_ptr<const Reordering> reordering)
    : m_given(std::move(given)), m_reordering(std::move(reordering)), m_lastCut(std::make_shared<LastCut>())
{
}

Evaluation PreparedProduct::evaluate(const Cut& cut, CutMaps wanted, const Progress& progress) const
{
    if (std::optional<Evaluation> known = m_lastCut->find(cut)) {
        if (wanted != CutMaps::None) {
            known->maps = analysis()->evaluate(Cut::threshold(known->summary.threshold), wanted, progress).maps;
        }
        return std::move(*known);
    }
    CutResult result = analysis()->evaluate(cut, wanted, progress);
    Evaluation evaluation{result.summary, std::move(result.maps), std::nullopt};
    if (m_reordering && (analysis() != m_given || !m_reordering->changesOrder())) {
        evaluation.inGivenOrder =
            analysis() == m_given ? result.summary : m_given->evaluate(cut, CutMaps::None, progress).summary;
    }
    m_lastCut->keep(cut, evaluation);
    return evaluation;
}

Measurement& PreparedProduct::measurement(const Progress& progress)
{
    if (!m_measurement) {
        requireRoomForTiles(analysis()->device(), analysis()->problem());
        requireNoUnderflow(*analysis(), progress);
        m_measurement = std::make_shared<Measurement>(analysis(), progress);
    }
    return *m_measurement;
}

double PreparedProduct::thresholdFor(const Cut& cut, const Measuring& measuring, const Progress& progress)
{
    if (!cut.needsMatrices()) {
        return analysis()->thresholdFor(cut, progress);
    }
    const ErrorAim aim{cut.value, measuring.drop};
    if (!m_lastAim || m_lastAim->first != aim) {
        m_lastAim = {aim, thresholdForError(measurement(progress), aim, progress)};
    }
    return m_lastAim->second;
}

double PreparedProduct::roundingFloor(Measure measure, const Progress& progress)
{
    if (!m_floors.contains(measure)) {
        if (measure == Measure::Exact) {
            m_floors[measure] = measurement(progress).roundingFloor(progress).frobenius;
        } else {
            const ProductOutcome full = measurement(progress).multiply({.measure = measure}, progress);
            m_floors[measure] = full.error ? full.error->frobenius : 0.0;
        }
    }
    return m_floors.at(measure);
}

} // namespace spamm
