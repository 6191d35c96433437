#include "compute/matrix/measuring/loaded_problem.h"

#include "compute/device/resident_source.h"

#include <cmath>
#include <stdexcept>
#include <utility>

namespace spamm {
namespace {

/// Adds the figures of some rows of a product to those of other rows.
void addFigures(ResultFigures& whole, const ResultFigures& part)
{
    whole = {whole.storedTiles + part.storedTiles,
             std::hypot(whole.norm, part.norm),
             std::hypot(whole.dropError, part.dropError),
             whole.seconds + part.seconds,
             part.arithmetic,
             whole.validProducts + part.validProducts};
}

} // namespace

bool denseIsSyrk(const Device& device, const Problem& problem)
{
    // The CPU widens the narrow precisions. cuBLAS has no SYRK for them, and their GEMM is faster than that of fp32.
    return problem.symmetric &&
           (device.kind() == BackendChoice::Cpu || problem.precision == Precision::Fp32 || isWide(problem.precision));
}

LoadedProblem::LoadedProblem(DevicePtr device, Problem problem, NormMaps maps, const Progress& progress)
    : m_device(std::move(device)),
      m_problem(std::move(problem)),
      m_maps(std::move(maps)),
      m_operands(loadOperands(*m_device, m_problem, m_maps, progress)),
      m_roomForResult(m_device->storage(m_problem.tile).room / 2)
{
}

ResultFigures LoadedProblem::multiply(const ProductOptions& options, bool mustBeHeld, const Progress& progress)
{
    defer(options);
    if (m_problem.symmetric) {
        squareOneTriangle(options, progress);
    } else if (mustBeHeld) {
        m_device->multiply(*m_operands.a, *m_operands.b, options, m_result, progress);
    }
    if (m_problem.symmetric || mustBeHeld) {
        m_isHeld = true;
        return m_result.figures;
    }
    ResultFigures figures;
    Index panels = 0;
    forEachPanel(progress, [&] {
        addFigures(figures, m_result.figures);
        ++panels;
    });
    m_isHeld = panels == 1;
    return figures;
}

void LoadedProblem::defer(const ProductOptions& options)
{
    m_options = options;
    m_isHeld = false;
}

SourcePtr LoadedProblem::takeResult()
{
    m_isHeld = false;
    const Precision precision =
        m_problem.precision == Precision::Mixed ? Precision::Mixed : ofSums(m_problem.precision);
    return std::make_shared<const ResidentSource>("the product", m_device, std::exchange(m_result, {}), precision);
}

void LoadedProblem::prepareReference(ReferenceGuide guide, const Progress& progress)
{
    const bool operandsServe =
        isWide(m_problem.precision) && guide.maps.a->norms == m_maps.a->norms && guide.maps.b->norms == m_maps.b->norms;
    m_reference.emplace(m_device, m_problem, std::move(guide), operandsServe ? m_operands : LoadedOperands(), progress);
}

ErrorSums LoadedProblem::compareWithExact(std::span<RowCells<double>> tileErrors, const Progress& progress)
{
    const auto approx = [&](const Interval& rows) -> const DeviceMatrix& {
        return m_isHeld ? *m_result.matrix : computeRows(rows, progress.silent());
    };
    // In fp64, products that the reference lacked would show as an error.
    const double threshold =
        isWide(m_problem.precision) ? m_options.threshold : std::numeric_limits<double>::infinity();
    return reference().compare(approx, threshold, tileErrors, progress);
}

std::vector<ErrorSums> LoadedProblem::probe(const Grid<double>& vectors, const Progress& progress)
{
    const std::unique_ptr<DeviceVectors> onDevice = m_device->vectors(vectors.rows());
    onDevice->store(vectors);
    const Grid<double>& exact = m_exactTimesVectors
                                    ? *m_exactTimesVectors
                                    : m_exactTimesVectors.emplace(reference().timesVectors(*onDevice, progress));
    const std::unique_ptr<DeviceVectors> ofResult = m_device->vectors(exact.rows());
    const auto addResult = [&] { ofResult->addProduct(1.0, 1.0, *m_result.matrix, *onDevice, progress); };
    if (m_isHeld) {
        addResult();
    } else {
        forEachPanel(progress, addResult);
    }
    const Grid<double> approx = ofResult->fetch();
    const double scale = 1.0 / std::sqrt(vectors.cols());
    std::vector<ErrorSums> sums(vectors.cols());
    for (Index row = 0; row < exact.rows(); ++row) {
        for (Index col = 0; col < exact.cols(); ++col) {
            sums[col].add(approx(row, col) * scale, exact(row, col) * scale);
        }
    }
    return sums;
}

std::vector<double> LoadedProblem::skippingErrors(std::span<const double> thresholds, const Progress& progress) const
{
    return m_device->instruments().skippingErrors(*m_operands.a, *m_operands.b, thresholds, progress);
}

std::unique_ptr<DenseProduct> LoadedProblem::denseProduct(DenseKernel kernel, const Progress& progress)
{
    // Their memory may decide whether the dense arrays fit.
    m_isHeld = false;
    m_result = {};
    m_triangle = {};
    m_reference.reset();
    const Baselines& baselines = m_device->instruments().baselines();
    const bool isSyrk = denseIsSyrk(*m_device, m_problem);
    if (kernel == DenseKernel::Own) {
        return baselines.ownDense(*m_operands.a, isSyrk ? *m_operands.a : *m_operands.b, isSyrk, progress);
    }
    return isSyrk ? baselines.denseSquare(*m_operands.a, progress)
                  : baselines.dense(*m_operands.a, *m_operands.b, progress);
}

void LoadedProblem::squareOneTriangle(ProductOptions options, const Progress& progress)
{
    const Combination mirrored{
        .first = {},
        .drop = std::exchange(options.drop, 0.0),
        .precision = ofSums(m_problem.precision),
        .mixedThreshold = options.precision == Precision::Mixed ? std::optional(options.threshold) : std::nullopt,
        .isSymmetric = true};
    options.upperTriangle = true;
    m_device->multiplyAdd(*m_operands.a, *m_operands.a, options, mirrored, m_triangle, m_result, progress);
}

const Reference& LoadedProblem::reference() const
{
    if (!m_reference) {
        throw std::logic_error("the reference is not prepared");
    }
    return *m_reference;
}

const DeviceMatrix& LoadedProblem::computeRows(const Interval& rows, const Progress& progress)
{
    ProductOptions options = m_options;
    options.rows = rows;
    options.renewNorms = m_options.renewNorms && rows.first == 0;
    options.mostBytes = rows.count > panelUnit ? m_roomForResult : options.mostBytes;
    m_device->multiply(*m_operands.a, *m_operands.b, options, m_result, progress);
    return *m_result.matrix;
}

void LoadedProblem::forEachPanel(const Progress& progress, const std::function<void()>& visit)
{
    const Index rows = m_problem.a->rows();
    for (Interval panel{0, rows}; panel.first < rows;) {
        try {
            computeRows({panel.first, std::min(panel.count, rows - panel.first)}, progress);
        } catch (const MemoryError&) {
            if (panel.count <= panelUnit) {
                throw;
            }
            panel.count = roundUp(panel.count / 2, panelUnit);
            continue;
        }
        visit();
        panel.first = panel.end();
    }
}

} // namespace spamm
