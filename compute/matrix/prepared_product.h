#pragma once

#include "compute/matrix/measuring/error_aim.h"
#include "compute/matrix/ordering/reordering.h"

#include <map>
#include <memory>

namespace spamm {

/// Stage 2 at one cut.
struct Evaluation {
    CutSummary summary;
    WorkloadMaps maps;
    std::optional<CutSummary> inGivenOrder; ///< Of the same cut, where an order was looked for.
};

/// A problem after stage 1, on which stages 2 and 3 can run. Its const functions may be called from many threads at
/// once, and beside them one thread at a time may use stage 3. Copies share what was loaded before they were made.
class PreparedProduct {
public:
    /// `reordering` is null unless an order was looked for. Where that was found before any map, `given` is in it too.
    PreparedProduct(std::shared_ptr<const Analysis> given, std::shared_ptr<const Reordering> reordering);

    const std::shared_ptr<const Analysis>& given() const { return m_given; }
    const std::shared_ptr<const Reordering>& reordering() const { return m_reordering; }

    /// In the order that is multiplied.
    const std::shared_ptr<const Analysis>& analysis() const { return m_reordering ? m_reordering->after : m_given; }

    /// Takes no cut that needs the matrices. Remembers the last one, so asking for it again costs only the maps.
    Evaluation evaluate(const Cut& cut, CutMaps wanted, const Progress& progress) const;

    /// Loads the matrices on first use. Throws InputError if their product underflows, or if they are so scattered
    /// that their tiles would not fit.
    Measurement& measurement(const Progress& progress);

    /// Of any cut. One by relative error is stage 3, counts what is dropped, and is remembered.
    double thresholdFor(const Cut& cut, const Measuring& measuring, const Progress& progress);

    /// The error that remains with every product valid and nothing dropped, found once for each way of measuring.
    /// 0 where nothing is measured.
    double roundingFloor(Measure measure, const Progress& progress);

private:
    struct LastCut;

    std::shared_ptr<const Analysis> m_given;
    std::shared_ptr<const Reordering> m_reordering;
    std::shared_ptr<LastCut> m_lastCut;
    std::shared_ptr<Measurement> m_measurement;
    std::map<Measure, double> m_floors;
    std::optional<std::pair<ErrorAim, double>> m_lastAim; ///< With its threshold.
};

} // namespace spamm
