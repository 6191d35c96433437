#pragma once

#include "compute/sources/matrix_source.h"

namespace spamm {

/// A complex matrix, held as its real form: the matrix of twice its size in which a + ib is the block [a, −b; b, a].
/// Products and functions carry over to that. It is symmetric if this is Hermitian, and then has each eigenvalue twice.
///
/// Reading it as a MatrixSource throws InputError, so code that knows only real matrices cannot mistake it for one.
class ComplexSource final : public MatrixSource {
public:
    /// A real form with errors stands for the nearest complex matrix.
    explicit ComplexSource(SourcePtr realForm);

    const SourcePtr& realForm() const { return m_realForm; }

    /// The entries as an array of complex numbers holds them: entry (i, j) is at (i, 2j) and (i, 2j + 1). Its
    /// nonzeros() have both of these or neither, and keep the zeros of a pattern.
    SourcePtr pairs() const;

    void read(const Block& block, double* out, Index stride) const override;
    std::vector<Interval> occupiedTiles(Index tileRow, TileSize tile, Precision precision) const override;
    bool isSparse() const override { return m_realForm->isSparse(); }
    std::optional<int> gpu() const override { return m_realForm->gpu(); }
    Index countNonzeros() const override { return pairs()->countNonzeros() / 2; }

private:
    SourcePtr m_realForm;
};

/// Null for a real matrix.
inline const ComplexSource* asComplex(const MatrixSource& source)
{
    return dynamic_cast<const ComplexSource*>(&source);
}

/// Throws InputError for a complex matrix, and says what those can be used for.
void requireReal(const MatrixSource& source);

/// From two parts of one shape. A null imaginary part is zero. Sparse parts are copied, with their stored zeros, and
/// dense ones are read on demand. Throws MemoryError.
SourcePtr complexOf(const SourcePtr& real, const SourcePtr& imaginary, const Progress& progress);

/// One cell for each of such pairs, with its real part.
SparseGrid<double> placesOfPairs(const SparseGrid<double>& pairs);

} // namespace spamm
