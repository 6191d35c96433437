#pragma once

#include "compute/core/large_vector.h"
#include "compute/sources/matrix_source.h"

namespace spamm {

class DenseSource final : public MatrixSource {
public:
    DenseSource(std::string name, Grid<double> entries);
    ~DenseSource() override { releaseIfLarge(m_entries.cells()); }

    void read(const Block& block, double* out, Index stride) const override;

private:
    Grid<double> m_entries;
};

} // namespace spamm
