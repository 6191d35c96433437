#pragma once

#include "compute/sources/matrix_source.h"

namespace spamm {

class DenseSource final : public MatrixSource {
public:
    DenseSource(std::string name, Grid<double> entries);

    void read(const Block& block, double* out, Index stride) const override;

private:
    Grid<double> m_entries;
};

} // namespace spamm
