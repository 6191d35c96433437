#pragma once

#include "compute/lab/devices.h"
#include "compute/matrix/matrix.h"
#include "compute/matrix/prepared_product.h"

namespace spamm {

/// A and B as they were opened. Both hold one source where B is A.
struct Operands {
    OpenedSource a;
    OpenedSource b;
    std::shared_ptr<const ConvLayer> layer = nullptr;     ///< That they belong to, if any.
    std::optional<engine::Matrix> pattern = std::nullopt; ///< For the result of an iteration.

    /// Null if both are real.
    const MatrixSource* complexOne() const { return asComplex(asComplex(*a.source) ? *a.source : *b.source); }
};

/// What any study can run on.
class Prepared : public PreparedProduct {
public:
    Prepared(StartedDevice started, Operands operands, std::shared_ptr<const Analysis> given,
             std::shared_ptr<const Reordering> reordering);

    const StartedDevice& started() const { return m_started; }
    const Operands& operands() const { return m_operands; }

    /// The cut itself, or the threshold for one by relative error. With a bias, the error is that after MReLU.
    Cut withoutMatrices(const Cut& cut, const Measuring& measuring, std::optional<double> mreluBias,
                        const Progress& progress);

private:
    StartedDevice m_started;
    Operands m_operands;
    std::optional<std::pair<ErrorAim, double>> m_lastActivated; ///< With its bias.
    double m_activatedThreshold = 0.0;
};

} // namespace spamm
