#pragma once

#include "compute/source/generator_formula.h"
#include "compute/source/generator_spec.h"
#include "compute/source/matrix_source.h"

#include <span>
#include <vector>

namespace spamm {

class GeneratedSource final : public MatrixSource {
public:
    /// Throws InputError if a parameter is out of range or an entry is not finite.
    explicit GeneratedSource(const GeneratorSpec& spec);

    void read(const Block& block, double* out, Index stride) const override;
    bool isKnownZero(const Block& block) const override;

    /// An entry is scatter().apply(profile()[|row − col|], …), so a GPU can evaluate the same bits.
    std::span<const double> profile() const { return m_profile; }
    const Scatter& scatter() const { return m_scatter; }

private:
    std::vector<double> m_profile;
    Index m_bandwidth = 0; ///< Entries at this distance from the diagonal, and beyond, are zero.
    Scatter m_scatter;
};

} // namespace spamm
