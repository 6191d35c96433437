#include "compute/lab/prepared.h"

#include "compute/lab/studies/conv/mrelu.h"

namespace spamm {

Prepared::Prepared(StartedDevice started, Operands operands, std::shared_ptr<const Analysis> given,
                   std::shared_ptr<const Reordering> reordering)
    : PreparedProduct(std::move(given), std::move(reordering)),
      m_started(std::move(started)),
      m_operands(std::move(operands))
{
}

Cut Prepared::withoutMatrices(const Cut& cut, const Measuring& measuring, std::optional<double> mreluBias,
                              const Progress& progress)
{
    if (!cut.needsMatrices()) {
        return cut;
    }
    if (!mreluBias) {
        return Cut::threshold(thresholdFor(cut, measuring, progress));
    }
    const ErrorAim aim{cut.value, measuring.drop};
    if (m_lastActivated != std::pair(aim, *mreluBias)) {
        m_activatedThreshold =
            Mrelu(*analysis(), *mreluBias, progress).thresholdFor(measurement(progress), aim, progress);
        m_lastActivated = {aim, *mreluBias};
    }
    return Cut::threshold(m_activatedThreshold);
}

} // namespace spamm
