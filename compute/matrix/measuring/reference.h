#pragma once

#include "compute/device/device.h"
#include "compute/matrix/measuring/reference_guide.h"

#include <functional>
#include <memory>
#include <vector>

namespace spamm {

/// A and B on a device. Both point to one matrix where B is A.
struct LoadedOperands {
    std::shared_ptr<const DeviceMatrix> a;
    std::shared_ptr<const DeviceMatrix> b;
};

LoadedOperands loadOperands(const Device& device, const Problem& problem, const NormMaps& maps,
                            const Progress& progress);

/// The fp64 product of the sources. It is formed by the device's own product, a panel at a time, in about a quarter of
/// the memory that the rounded operands take.
class Reference {
public:
    /// `unrounded` are the operands in fp64 and by the guide's maps, if they are loaded anyway, and else null.
    Reference(DevicePtr device, Problem problem, ReferenceGuide guide, LoadedOperands unrounded,
              const Progress& progress);

    /// Gives a product of which at least these rows are computed.
    using ApproxRows = std::function<const DeviceMatrix&(const Interval& rows)>;

    /// As Device::compare, for the whole product. The reference skips no product that is valid at `threshold`.
    ErrorSums compare(const ApproxRows& approx, double threshold, std::span<RowCells<double>> tileErrors,
                      const Progress& progress) const;

    /// A·(B·vectors), in one pass over each matrix.
    Grid<double> timesVectors(const DeviceVectors& vectors, const Progress& progress) const;

private:
    /// Rows that are multiplied together, and the bytes of their part of C.
    struct Panel {
        Interval rows;
        Index bytesOfC = 0;
    };

    using VisitPart = std::function<void(const DeviceMatrix& a, const DeviceMatrix& b, const Interval& cols)>;

    std::vector<Panel> panelsAt(double threshold, const Progress& progress) const;
    void forEachPart(const Panel& panel, const Progress& progress, const VisitPart& visit) const;
    std::vector<Interval> columnRanges(const SparseGrid<double>& neededOfB, Index bytesOfC) const;
    std::unique_ptr<DeviceVectors> oneTimesVectors(const MatrixSource& source, const NormMap& map,
                                                   const DeviceMatrix* loaded, const DeviceVectors& vectors,
                                                   const Progress& progress) const;
    std::unique_ptr<DeviceMatrix> load(const MatrixSource& source, const NormMap& map, const Progress& progress) const;
    SparseGrid<double> rowsOf(const SparseGrid<double>& norms, const Interval& rows) const;
    SparseGrid<double> inBlocks(const SparseGrid<double>& norms) const;
    Index bytesOfBlock() const { return m_blockEdge * m_blockEdge * Index{sizeof(double)}; }

    DevicePtr m_device;
    Problem m_problem;
    ReferenceGuide m_guide;
    LoadedOperands m_whole; ///< Null where the operands are loaded in parts.
    Index m_blockEdge;
    Index m_budget = 0; ///< For one panel of C with its parts of A and B.
};

} // namespace spamm
