#pragma once

#include "compute/core/large_vector.h"
#include "compute/sources/compressed_rows.h"
#include "compute/sources/matrix_source.h"

#include <vector>

namespace spamm {

/// A dense matrix kept as Matrix Market stores it, which saves a copy: column by column, and with a symmetry only the
/// lower triangle, whose diagonal may be left out if it is zero.
class StoredArraySource final : public MatrixSource {
public:
    StoredArraySource(std::string name, Index rows, Index cols, std::vector<double> values, Symmetry symmetry);
    ~StoredArraySource() override { releaseIfLarge(std::span(m_values)); }

    void read(const Block& block, double* out, Index stride) const override;

private:
    double entry(Index row, Index col) const;

    std::vector<double> m_values;
    Symmetry m_symmetry;
};

} // namespace spamm
