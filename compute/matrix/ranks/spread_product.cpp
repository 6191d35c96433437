#include "compute/matrix/ranks/spread_product.h"

#include "compute/core/underflow.h"
#include "compute/matrix/measuring/error_aim.h"
#include "compute/matrix/measuring/reference_guide.h"
#include "compute/matrix/product_report.h"
#include "compute/matrix/ranks/spread_analysis.h"
#include "compute/mpi/row_exchange.h"
#include "compute/sources/nonzero_rows.h"

#include <fmt/format.h>

#include <atomic>

namespace spamm::engine {
namespace {

Shape checkedShapeOf(const SpreadFactors& factors, const Settings& settings)
{
    const auto& [a, b, transposesB] = factors;
    if (asComplex(*a) != nullptr || asComplex(*b) != nullptr) {
        throw BeyondRanks("ranks do not multiply complex matrices");
    }
    const auto [rowsOfB, colsOfB] = transposesB ? std::pair(b->cols(), b->rows()) : std::pair(b->rows(), b->cols());
    if (a->cols() != rowsOfB) {
        throw InputError(fmt::format("A is {}×{} and B is {}×{}: B needs {} rows, one for each column of A", a->rows(),
                                     a->cols(), rowsOfB, colsOfB, a->cols()));
    }
    if (const Precision precision = settings.precision.value_or(Precision::Fp32);
        precision != Precision::Fp32 && !isWide(precision)) {
        throw InputError(fmt::format("ranks multiply in fp32, mixed or fp64, not in {}", nameOf(precision)));
    }
    if (settings.symmetric && a != b) {
        throw InputError("one triangle is enough only for the square of a symmetric matrix, but B is not A");
    }
    if (settings.reorder == true && (a->rows() != a->cols() || colsOfB != a->cols())) {
        throw InputError("reordering needs square matrices of one size");
    }
    return {a->rows(), a->cols(), colsOfB};
}

/// How many non-zero entries a matrix has, and how many of them are too small for some use.
struct EntryCounts {
    Index all = 0;
    Index flushedInFp32 = 0;
    Index belowAnyNorm = 0;
};

EntryCounts countEntries(const MatrixSource& share, mpi::Ranks& ranks, const Progress& progress)
{
    const std::array limits{std::numeric_limits<double>::infinity(), smallestSurvivor(Precision::Fp32),
                            smallestTileNorm};
    std::array<std::atomic<Index>, 3> below{};
    forEachNonzeroRow(share, progress.silent(), {}, [&](Index, const SparseRow& entries) {
        for (std::size_t limit = 0; limit < limits.size(); ++limit) {
            below.at(limit) += std::ranges::count_if(entries.values, [most = limits.at(limit)](double entry) {
                return entry != 0.0 && std::abs(entry) < most;
            });
        }
    });
    return {ranks.sum(below[0].load()), ranks.sum(below[1].load()), ranks.sum(below[2].load())};
}

/// The products of A and B in one precision.
class SpreadMultiplication {
public:
    /// A and B are resident in fp64.
    SpreadMultiplication(const Matrix& a, const Matrix& b, const Shape& shape, const Settings& settings,
                         Precision precision, const Progress& progress)
        : m_device(*mpi::SpreadDevice::of(*settings.device)),
          m_settings(settings),
          m_progress(progress),
          m_shape(shape),
          m_tile(settings.tileFor(a)),
          m_precision(precision),
          m_exactA(a),
          m_exactB(b),
          m_a(a.onDevice(settings.device, m_tile, ofEntries(precision), progress)),
          m_b(b.entries() == a.entries() ? m_a : b.onDevice(settings.device, m_tile, ofEntries(precision), progress)),
          m_total(tilesAlong(shape.m, m_tile) * tilesAlong(shape.k, m_tile) * tilesAlong(shape.n, m_tile)),
          m_analysis(m_device, tilesOf(m_a), tilesOf(m_b), m_total, progress)
    {
    }

    /// Whether nothing that matters overflows or underflows.
    bool isWithinRange(const EntryCounts& inA, const EntryCounts& inB) const
    {
        const double ofA = m_exactA.resident()->figures().norm;
        const double ofB = m_exactB.resident()->figures().norm;
        const bool hasAllTiles = isWide(m_precision) && inA.belowAnyNorm + inB.belowAnyNorm == 0;
        const bool isZero = inA.all == 0 || inB.all == 0 || (hasAllTiles && m_analysis.positive() == 0);
        return isZero || isFarFromRangeEnds(m_precision, std::max(ofA, ofB), m_analysis.largest(), ofA * ofB);
    }

    bool mayRoundBeyondMaximum() const
    {
        return m_settings.cut.kind == Cut::Kind::MaxError &&
               m_settings.cut.value < unitRoundoff(m_precision) * boundAt(std::numeric_limits<double>::max());
    }

    SpreadProduct product()
    {
        const double threshold = thresholdOfCut();
        m_analysis.balanceFor(threshold, m_progress);
        m_device.takeValidProducts();
        m_device.memory().restartPeak();
        const ProductOutcome outcome = productAt(threshold, m_settings.measuring.measure, m_progress);

        Report report;
        report.add({{"a", "A", m_a.name()},
                    {"b", "B", m_b.name()},
                    {"m", "rows of A (m)", m_shape.m},
                    {"k", "columns of A (k)", m_shape.k},
                    {"n", "columns of B (n)", m_shape.n},
                    {"tile", "tile", edgeOf(m_tile)},
                    {"precision", "precision", std::string(nameOf(m_precision))},
                    {"symmetric", m_settings.symmetric ? "one triangle" : "", m_settings.symmetric},
                    {"backend", "back end", std::string(nameOf(m_device.kind()))},
                    {"device", "device", m_device.name()},
                    {"total_products", "tile products", m_total},
                    {"nonzero_ratio", "non-zero ratio",
                     static_cast<double>(m_analysis.positive()) / static_cast<double>(m_total), Unit::Percent},
                    orderField(m_a.order() != nullptr)});
        reportSummary(m_settings.cut, m_analysis.summaryAt(threshold, m_progress), report);
        if (m_precision == Precision::Mixed) {
            reportArithmetics(m_analysis, m_device.mixedArithmetics(m_tile), threshold, report);
        }
        reportOutcome(outcome, m_settings.measuring, report);
        if (mayRoundBeyondMaximum()) {
            report.warnings.push_back(fmt::format(
                "--max-error {:g} limits the skipping error only, and may be below the rounding floor of {}",
                m_settings.cut.value, nameOf(m_precision)));
        }
        const auto c =
            std::make_shared<const ResidentSource>("the product", m_settings.device, std::move(m_c), m_precision);
        return {std::move(report), m_a, m_b, Matrix(c, ofEntries(m_precision), m_a.order()), m_shape, threshold};
    }

private:
    static const DeviceMatrix& tilesOf(const Matrix& matrix) { return matrix.resident()->tiles(); }

    double boundAt(double threshold) const { return m_analysis.summaryAt(threshold, m_progress).errorBound; }

    double thresholdOfCut()
    {
        const Cut& cut = m_settings.cut;
        if (!cut.needsMatrices()) {
            return m_analysis.thresholdFor(cut, m_progress);
        }
        m_analysis.balanceFor(guessedThreshold(m_analysis, cut.value), m_progress);
        return thresholdForError({m_analysis, m_precision, [this](double threshold) { return boundAt(threshold); },
                                  [this](double threshold, const Progress& own) {
                                      return productAt(threshold, measureForSearch(m_analysis, m_tile), own);
                                  }},
                                 {cut.value, m_settings.measuring.drop}, m_progress);
    }

    ProductOutcome productAt(double threshold, Measure measure, const Progress& progress)
    {
        // Rows that have been dealt anew move before the clock starts.
        mpi::SpreadDevice::settle(tilesOf(m_a));
        mpi::SpreadDevice::settle(tilesOf(m_b));
        m_device.multiply(tilesOf(m_a), tilesOf(m_b),
                          {.threshold = threshold,
                           .drop = m_settings.measuring.drop,
                           .upperTriangle = m_settings.symmetric,
                           .precision = m_precision},
                          m_c, progress);
        requireFinite(m_c.figures.norm, m_precision);
        std::optional<MeasuredError> error;
        if (measure != Measure::None) {
            error = measure == Measure::Exact ? exactError(threshold) : probedError();
        }
        return {m_c.figures, {}, m_device.memory().peak(), error, nullptr};
    }

    MeasuredError exactError(double threshold) const
    {
        // In fp64, products that the exact one lacked would show as an error.
        const double negligible = negligibleShare * m_analysis.largest();
        return errorOf(m_device.compareWithExact(*m_c.matrix, tilesOf(m_exactA), tilesOf(m_exactB),
                                                 isWide(m_precision) ? std::min(threshold, negligible) : negligible,
                                                 m_progress),
                       m_shape);
    }

    MeasuredError probedError() const
    {
        const auto times = [this](const DeviceMatrix& matrix, const DeviceVectors& vectors, double factor = 1.0) {
            auto product = m_device.vectors(m_a.rows());
            product->addProduct(0.0, factor, matrix, vectors, m_progress.silent());
            return product;
        };
        const auto gaussian = m_device.vectors(m_a.rows());
        gaussian->randomise();
        const double each = 1.0 / std::sqrt(DeviceVectors::count);
        const auto exact = times(tilesOf(m_exactA), *times(tilesOf(m_exactB), *gaussian, each));
        const auto approx = times(*m_c.matrix, *gaussian, each);
        const DeviceVectors::PerVector ofExact = exact->dots(*exact);
        const DeviceVectors::PerVector ofApprox = approx->dots(*approx);
        exact->addProduct(1.0, -each, *m_c.matrix, *gaussian, m_progress.silent());
        std::vector<ErrorSums> sums;
        for (const double squaredError : exact->dots(*exact)) {
            sums.push_back({.squaredError = squaredError,
                            .squaredExact = ofExact.at(sums.size()),
                            .squaredApprox = ofApprox.at(sums.size())});
        }
        MeasuredError error = errorOfProbes(sums, m_shape);
        rescaleProbed(error, m_c.figures.norm);
        return error;
    }

    const mpi::SpreadDevice& m_device;
    const Settings& m_settings;
    const Progress& m_progress;
    Shape m_shape;
    TileSize m_tile;
    Precision m_precision;
    Matrix m_exactA;
    Matrix m_exactB;
    Matrix m_a;
    Matrix m_b;
    Index m_total;
    SpreadAnalysis m_analysis;
    DeviceResult m_c;
};

/// factor·matrix + its transpose, for a resident one.
DeviceResult withTranspose(double factor, const Matrix& matrix, double drop, const Progress& progress)
{
    const DeviceMatrix* tiles = &matrix.resident()->tiles();
    DeviceResult sum;
    matrix.resident()->device()->combine(
        {.first = {tiles, 1.0, Reading::Transposed}, .second = {factor == 0.0 ? nullptr : tiles, factor}, .drop = drop},
        sum, progress);
    return sum;
}

} // namespace

SpreadProduct multiplyShares(const SpreadFactors& factors, const Settings& settings, const Progress& progress)
{
    const Shape shape = checkedShapeOf(factors, settings);
    const Index side = std::max({shape.m, shape.k, shape.n});
    Settings ordering = settings;
    ordering.reorder = std::min({shape.m, shape.k, shape.n}) == side ? settings.reorder : false;
    const Matrix left(resized(factors.a, side, side, progress));
    const auto [first, second] =
        inWorkingOrder(left, factors.b == factors.a ? left : Matrix(resized(factors.b, side, side, progress)), ordering,
                       Work::Product, progress);
    const Matrix a = first.onDevice(settings.device, settings.tileFor(first), Precision::Fp64, progress);
    Matrix b = factors.b == factors.a
                   ? a
                   : second.onDevice(settings.device, settings.tileFor(first), Precision::Fp64, progress);
    if (factors.transposesB) {
        b = Matrix(std::make_shared<const ResidentSource>("the transpose of " + b.name(), settings.device,
                                                          withTranspose(0.0, b, 0.0, progress), Precision::Fp64),
                   Precision::Fp64, b.order());
    }
    constexpr double rounding = 1e-13;
    if (settings.symmetric &&
        withTranspose(-1.0, a, INFINITY, progress).figures.dropError > rounding * a.resident()->figures().norm) {
        throw InputError(fmt::format("{} is not symmetric, so one triangle of its square is not enough", a.name()));
    }

    mpi::Ranks& ranks = mpi::SpreadDevice::of(*settings.device)->ranks();
    const EntryCounts inA = countEntries(*factors.a, ranks, progress);
    const EntryCounts inB = factors.b == factors.a ? inA : countEntries(*factors.b, ranks, progress);
    std::optional<SpreadMultiplication> work;
    Precision precision = settings.precision.value_or(Precision::Fp32);
    work.emplace(a, b, shape, settings, precision, progress);
    std::vector<std::string> notes;
    if (!settings.precision && (!work->isWithinRange(inA, inB) || work->mayRoundBeyondMaximum())) {
        notes.push_back(fmt::format("{}, so the precision is fp64",
                                    work->isWithinRange(inA, inB) ? "rounding in fp32 may exceed the maximum error"
                                                                  : "the product is near an end of the range of fp32"));
        precision = Precision::Fp64;
        work.emplace(a, b, shape, settings, precision, progress);
    }
    if (!work->isWithinRange(inA, inB)) {
        throw BeyondRanks(
            fmt::format("ranks do not multiply so near to underflow or overflow in {}", nameOf(precision)));
    }
    SpreadProduct product = work->product();
    product.report.notes = std::move(notes);
    if (!isWide(precision)) {
        product.flushedOfA = inA.flushedInFp32;
        product.flushedOfB = inB.flushedInFp32;
    }
    reportFlushed(precision, *factors.a, product.flushedOfA, *factors.b, product.flushedOfB, product.report);
    return product;
}

SourcePtr resized(const SourcePtr& share, Index rows, Index cols, const Progress& progress)
{
    if (share->rows() == rows && share->cols() == cols) {
        return share;
    }
    const auto stored = mpi::storedRows(share, progress);
    std::vector<SparseRow> kept(rows);
    for (Index row = 0; row < std::min(rows, share->rows()); ++row) {
        kept[row] = stored->entries().row(row).within(0, cols);
    }
    return std::make_shared<const SparseSource>(share->name(), gridOfRows(share->name(), kept, cols), progress);
}

} // namespace spamm::engine
