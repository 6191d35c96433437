#include "compute/matrix/multiply.h"

#include "compute/core/underflow.h"
#include "compute/matrix/guards/tile_room.h"
#include "compute/matrix/guards/tiny_products.h"
#include "compute/matrix/guards/widening.h"
#include "compute/matrix/product_report.h"
#include "compute/matrix/real_form.h"
#include "compute/sources/sparse_source.h"

namespace spamm::engine {
namespace {

/// A GPU drops every tile that is too small for a norm. For a tolerance below those, the product must be scaled up.
bool canDropUnscaled(double drop)
{
    return drop == 0.0 || drop >= smallestTileNorm;
}

Precision widerType(Precision one, Precision other)
{
    return isWide(one) ? Precision::Fp64 : ofSums(other);
}

/// One product, from its matrices to its answer.
class Multiplication {
public:
    Multiplication(const Matrix& a, const Matrix& b, const Settings& settings, const Progress& progress)
        : m_threads(std::max(a.rows() * std::max(a.cols(), b.cols()), b.rows() * b.cols())),
          m_settings(settings),
          m_progress(progress),
          m_isKept(a.isKept()),
          m_isChain(a.isKept() && b.isKept() && settings.cut.kind == Cut::Kind::Threshold),
          m_tile(settings.tileFor(a)),
          m_type(widerType(a.type(), b.type())),
          m_precision(settings.precision.value_or(m_type)),
          m_operands(a, b)
    {
        requireReal(*a.entries());
        requireReal(*b.entries());
        validate(settings.cut);
        validateDrop(settings.measuring.drop);
    }

    Answer product()
    {
        putInOrder(Ordering::MayChoose);
        if (std::optional<Answer> answer = withoutAnalysis()) {
            return std::move(*answer);
        }
        Report report;
        PreparedProduct prepared = wideEnough(true, report);
        prepared.measurement(m_progress); // What does not fit is refused before the search for a threshold.
        const Cut& cut = m_settings.cut;
        const double threshold =
            reportCut(prepared, cut, m_settings.measuring, CutMaps::None, report, m_progress).summary.threshold;
        const auto [drop, measure] = m_settings.measuring;
        const ProductOutcome outcome =
            reportProduct(prepared, cut, {.threshold = threshold, .drop = drop, .measure = measure, .keepResult = true},
                          report, m_progress);
        const auto& found = prepared.reordering();
        if (found && found->changesOrder()) {
            return {resultOf(outcome.result, std::make_shared<const Order>(found->permutation)), std::move(report)};
        }
        reportOwnOrder(report);
        return {resultOf(outcome.result, m_operands.first.order()), std::move(report)};
    }

    Answer workload()
    {
        putInOrder(Ordering::Own);
        Report report;
        PreparedProduct prepared = wideEnough(false, report);
        const SparseGrid<std::int32_t> counts =
            reportCut(prepared, m_settings.cut, m_settings.measuring, CutMaps::Workload, report, m_progress)
                .maps.workload;
        reportOwnOrder(report);
        warnIfBelowEstimatedFloor(*prepared.analysis(), m_settings.cut, report, m_progress);
        SparseGrid<double> entries(counts.cols(), {counts.starts().begin(), counts.starts().end()},
                                   {counts.columns().begin(), counts.columns().end()},
                                   {counts.values().begin(), counts.values().end()});
        return {Matrix(std::make_shared<const SparseSource>("the workload", std::move(entries), m_progress)),
                std::move(report)};
    }

    PreparedProduct preparedAsGiven()
    {
        putInOrder(Ordering::Given);
        return prepare(false);
    }

private:
    /// Own is that of a matrix which has one. A threshold that is found in an order holds only in that.
    enum class Ordering { Given, Own, MayChoose };

    void reportOwnOrder(Report& report) const
    {
        if (m_operands.first.order()) {
            report.add({orderField(true)});
        }
    }

    /// An order that is asked for is judged against the given one by their norm maps, so that comes later.
    void putInOrder(Ordering allowed)
    {
        Settings ordering = m_settings;
        if (allowed == Ordering::Given || m_settings.reorder) {
            ordering.reorder = false;
        } else if (allowed == Ordering::Own) {
            ordering.cut = Cut::threshold(0.0);
        }
        auto& [a, b] = m_operands;
        m_operands = inWorkingOrder(a, b, ordering, Work::Product, m_progress);
        if (m_settings.reorder == true) {
            const bool isOne = b.entries() == a.entries();
            a = a.onHost(m_progress);
            b = isOne ? a : b.onHost(m_progress);
        }
    }

    /// The product alone, where its threshold is given, or where skipping nothing is quicker than a search. None where
    /// it needs the norm maps: for the report, to show its error, or because it is near an end of its range.
    std::optional<Answer> withoutAnalysis() const
    {
        constexpr Index fewOperations = Index{128} * 128 * 128;
        const auto& [a, b] = m_operands;
        const auto [kind, value] = m_settings.cut;
        const auto [drop, measure] = m_settings.measuring;
        const bool skipsNothing = kind == Cut::Kind::Error && isWide(m_precision) && drop == 0.0 &&
                                  a.rows() * a.cols() <= fewOperations / b.cols();
        const bool isPlain = (m_isChain || !m_settings.needsReport) && measure == Measure::None &&
                             !m_settings.symmetric && m_settings.reorder != true &&
                             (isWide(m_precision) || m_precision == m_type);
        if (!isPlain || (kind != Cut::Kind::Threshold && !skipsNothing) || a.cols() != b.rows() ||
            !canDropUnscaled(drop)) {
            return std::nullopt;
        }

        const DevicePtr& device = m_settings.device;
        const Matrix left = a.onDevice(device, m_tile, ofEntries(m_precision), m_progress);
        const Matrix right =
            b.entries() == a.entries() ? left : b.onDevice(device, m_tile, ofEntries(m_precision), m_progress);
        const double threshold = skipsNothing ? 0.0 : value;
        DeviceResult product;
        device->multiply(left.resident()->tiles(), right.resident()->tiles(),
                         {.threshold = threshold, .drop = drop, .precision = m_precision}, product, m_progress);

        const ResultFigures figures = product.figures;
        const double ofA = left.resident()->figures().norm;
        const double ofB = right.resident()->figures().norm;
        const double mostRounding = static_cast<double>(a.cols()) * unitRoundoff(m_precision) * ofA * ofB;
        if (!isFarFromRangeEnds(m_precision, std::max(ofA, ofB), std::max({figures.norm, threshold, drop}),
                                figures.norm) ||
            (skipsNothing && 2 * mostRounding > value * figures.norm)) {
            return std::nullopt;
        }
        Answer answer{resultOf(
            std::make_shared<const ResidentSource>("the product", device, std::move(product), m_precision), a.order())};
        if (m_settings.needsReport) {
            answer.report.add({{"threshold", "", threshold},
                               {"valid_products", "", figures.validProducts},
                               {"norm_approx", "", figures.norm},
                               {"drop_error", "", figures.dropError},
                               {"stored_tiles", "", figures.storedTiles},
                               {"seconds", "", figures.seconds}});
        }
        return answer;
    }

    PreparedProduct prepare(bool needsTiles) const
    {
        const DevicePtr& device = m_settings.device;
        const Problem problem{m_operands.first.entries(), m_operands.second.entries(), m_tile, m_precision,
                              m_settings.symmetric};
        // A new order may gather scattered entries, so its room is checked only when the matrices are loaded.
        if (needsTiles && m_settings.reorder != true) {
            requireRoomForTiles(*device, problem);
        }
        const auto given = std::make_shared<const Analysis>(device, problem, m_progress);
        return {given,
                m_settings.reorder == true ? std::make_shared<const Reordering>(reorder(given, m_progress)) : nullptr};
    }

    PreparedProduct wideEnough(bool needsTiles, Report& report)
    {
        PreparedProduct prepared = prepare(needsTiles);
        // A chain stays in the precision that its caller has chosen for it.
        if (!m_settings.precision && !m_isChain && whyToWiden(*prepared.analysis(), m_settings.cut, m_progress)) {
            m_precision = Precision::Fp64;
            prepared = prepare(needsTiles);
        }
        reportProblem(*prepared.analysis(), m_settings.device->name(), report);
        return prepared;
    }

    Matrix resultOf(SourcePtr entries, OrderPtr order) const
    {
        const Matrix result(std::move(entries), widerType(m_type, m_precision), std::move(order));
        return m_isKept ? result.kept(m_settings.device, m_tile, m_progress) : result;
    }

    OneThreadIfSmall m_threads;
    const Settings& m_settings;
    const Progress& m_progress;
    bool m_isKept;
    bool m_isChain;
    TileSize m_tile;
    Precision m_type; ///< That holds the entries of both.
    Precision m_precision;
    std::pair<Matrix, Matrix> m_operands;
};

} // namespace

Answer multiply(const Matrix& a, const Matrix& b, const Settings& settings, const Progress& progress)
{
    return a.isComplex() || b.isComplex() ? complexProduct(a, b, settings, progress)
                                          : Multiplication(a, b, settings, progress).product();
}

std::optional<std::vector<std::string>> multiplyInPlace(const ArrayProduct& product, const Progress& progress)
{
    validate(Cut::threshold(product.threshold));
    validateDrop(product.drop);
    const GpuArray& c = product.c;
    const auto isBesideC = [&](const GpuArray& array) {
        return array.first && array.gpu == c.gpu && array.stream == c.stream;
    };
    const bool fit = product.a.cols == product.b.rows && c.rows == product.a.rows && c.cols == product.b.cols &&
                     std::min({c.rows, c.cols, product.a.cols}) > 0;
    if (!fit || !isBesideC(product.a) || !isBesideC(product.b) || !canDropUnscaled(product.drop)) {
        return std::nullopt;
    }
    const std::optional<FlushedEntries> flushed = multiplyGpuArrays(product, progress);
    if (!flushed) {
        return std::nullopt;
    }
    std::vector<std::string> warnings;
    for (const auto& [entries, name] : {std::pair(flushed->front(), "A"), std::pair(flushed->back(), "B")}) {
        if (entries > 0) {
            warnings.push_back(flushWarning(product.precision, entries, name));
        }
    }
    return warnings;
}

Answer analyze(const Matrix& a, const Matrix& b, const Settings& settings, const Progress& progress)
{
    return Multiplication(a, b, settings, progress).workload();
}

PreparedProduct prepare(const Matrix& a, const Matrix& b, const Settings& settings, const Progress& progress)
{
    return Multiplication(a, b, settings, progress).preparedAsGiven();
}

} // namespace spamm::engine
