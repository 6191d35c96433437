#include "compute/matrix/nonzero_rows.h"

#include "compute/core/parallel.h"
#include "compute/matrix/sparse_source.h"

#include <algorithm>
#include <vector>

namespace spamm {
namespace {

class RowReader {
public:
    /// Good until the next call.
    SparseRow read(const MatrixSource& source, Index row)
    {
        m_cols.resize(source.cols());
        m_values.resize(source.cols());
        source.read({row, 0, 1, source.cols()}, m_values.data(), source.cols());
        Index count = 0;
        for (Index col = 0; col < source.cols(); ++col) {
            m_cols[count] = static_cast<std::int32_t>(col);
            m_values[count] = m_values[col];
            count += m_values[col] != 0.0 ? 1 : 0;
        }
        return {std::span(m_cols).first(count), std::span(m_values).first(count)};
    }

private:
    std::vector<std::int32_t> m_cols;
    std::vector<double> m_values;
};

} // namespace

void forEachNonzeroRow(const MatrixSource& source, const Progress& progress, std::string_view activity,
                       const std::function<void(Index, const SparseRow&)>& visit)
{
    constexpr Index rowsPerTask = 16;
    const auto* sparse = dynamic_cast<const SparseSource*>(&source);
    std::vector<RowReader> readers(threadCount());
    parallelFor(ceilDiv(source.rows(), rowsPerTask), progress, activity, [&](Index task) {
        for (Index row = task * rowsPerTask; row < std::min(source.rows(), (task + 1) * rowsPerTask); ++row) {
            visit(row, sparse ? sparse->entries().row(row) : readers[threadIndex()].read(source, row));
        }
    });
}

} // namespace spamm
