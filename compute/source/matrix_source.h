#pragma once

#include "compute/core/grid.h"
#include "compute/core/index.h"

#include <functional>
#include <memory>
#include <string>
#include <utility>

namespace spamm {

/// A matrix that hands out blocks on demand, so that it need not exist as a dense array.
/// Sources are immutable, hold finite values only, and may be read from many threads at once.
class MatrixSource {
public:
    virtual ~MatrixSource() = default;

    /// The file or generator that it came from, for messages and captions.
    const std::string& name() const { return m_name; }
    Index rows() const { return m_rows; }
    Index cols() const { return m_cols; }

    /// Writes entry (block.row + r, block.col + c) to out[r * stride + c]. The block lies within the matrix.
    virtual void read(const Block& block, double* out, Index stride) const = 0;

    /// True only if every entry of the block is zero. A source that cannot tell cheaply says false.
    virtual bool isKnownZero(const Block& /*block*/) const { return false; }

protected:
    MatrixSource(std::string name, Index rows, Index cols) : m_name(std::move(name)), m_rows(rows), m_cols(cols) {}

private:
    std::string m_name;
    Index m_rows;
    Index m_cols;
};

using SourcePtr = std::shared_ptr<const MatrixSource>;

/// Told the size that a file declares, and may throw to spare reading the rest.
using ShapeCheck = std::function<void(Index rows, Index cols)>;

inline void anyShape(Index /*rows*/, Index /*cols*/) {}

inline Grid<double> readAll(const MatrixSource& source)
{
    Grid<double> entries(source.rows(), source.cols());
    source.read({0, 0, source.rows(), source.cols()}, entries.cells().data(), source.cols());
    return entries;
}

} // namespace spamm
