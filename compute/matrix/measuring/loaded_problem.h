#pragma once

#include "compute/matrix/measuring/reference.h"

#include <optional>

namespace spamm {

enum class DenseKernel { OfLibrary, Own };

/// Whether the dense product that a problem is held against computes one triangle too.
bool denseIsSyrk(const Device& device, const Problem& problem);

/// A and B on one device, with the last product. One that is not held whole is computed again, in panels of rows, when
/// it is measured.
class LoadedProblem {
public:
    LoadedProblem(DevicePtr device, Problem problem, NormMaps maps, const Progress& progress);

    /// A result that would take over half of the free memory is only held if it `mustBeHeld`, or is symmetric.
    ResultFigures multiply(const ProductOptions& options, bool mustBeHeld, const Progress& progress);

    /// Makes this the last product without computing it.
    void defer(const ProductOptions& options);

    /// Of a product that had to be held.
    SourcePtr takeResult();

    /// Whether all of the last product is on the device.
    bool holdsResult() const { return m_isHeld; }

    /// Must come before the first measurement.
    void prepareReference(ReferenceGuide guide, const Progress& progress);
    bool hasReference() const { return m_reference.has_value(); }

    ErrorSums compareWithExact(std::span<RowCells<double>> tileErrors, const Progress& progress);

    /// For each of the random vectors, which are always the same, its share of an estimate of the sums of squares.
    std::vector<ErrorSums> probe(const Grid<double>& vectors, const Progress& progress);

    std::vector<double> skippingErrors(std::span<const double> thresholds, const Progress& progress) const;
    std::unique_ptr<DenseProduct> denseProduct(DenseKernel kernel, const Progress& progress);

private:
    const Reference& reference() const;
    void squareOneTriangle(ProductOptions options, const Progress& progress);
    const DeviceMatrix& computeRows(const Interval& rows, const Progress& progress);

    /// Computes the last product in the fewest panels that fit.
    void forEachPanel(const Progress& progress, const std::function<void()>& visit);

    DevicePtr m_device;
    Problem m_problem;
    NormMaps m_maps;
    LoadedOperands m_operands;
    Index m_roomForResult;
    ProductOptions m_options;
    DeviceResult m_result;
    DeviceResult m_triangle; ///< Work space of a symmetric square.
    bool m_isHeld = false;
    std::optional<Reference> m_reference;
    std::optional<Grid<double>> m_exactTimesVectors;
};

} // namespace spamm
