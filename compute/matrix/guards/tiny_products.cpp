#include "compute/matrix/guards/tiny_products.h"

#include "compute/core/underflow.h"
#include "compute/sources/sparse_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace spamm {
namespace {

class ScaledSource final : public MatrixSource {
public:
    ScaledSource(const SourcePtr& source, int exponent)
        : MatrixSource(source->name(), source->rows(), source->cols()),
          m_source(onHost(source, {})),
          m_factor(std::ldexp(1.0, exponent))
    {
    }

    void read(const Block& block, double* out, Index stride) const override
    {
        m_source->read(block, out, stride);
        for (Index row = 0; row < block.rows; ++row) {
            for (double& entry : std::span(out + row * stride, block.cols)) {
                entry *= m_factor;
            }
        }
    }

    std::vector<Interval> occupiedTiles(Index tileRow, TileSize tile, Precision precision) const override
    {
        return m_source->occupiedTiles(tileRow, tile, precision);
    }

    bool isSparse() const override { return m_source->isSparse(); }

private:
    SourcePtr m_source;
    double m_factor;
};

/// Brings the largest norm up to about 1.
int exponentFor(const NormMap& map)
{
    return std::max(0, -std::ilogb(map.norms.largest()));
}

std::string underflowText(std::string_view subject, Precision precision)
{
    return isWide(precision)
               ? fmt::format("{}, so the result underflows: a tile whose norm is below {:g} counts as zero; scale the "
                             "matrices up",
                             subject, smallestTileNorm)
               : fmt::format("{}, so the result underflows in {}; use fp64, or scale the matrices up", subject,
                             nameOf(precision));
}

std::string tinyEntriesText(std::string_view matrixName, double largestEntry, Precision precision)
{
    return underflowText(fmt::format("the entries of {} are at most {:.2g}", matrixName, largestEntry), precision);
}

std::string lostEntriesText(std::string_view matrixName, Precision precision)
{
    return underflowText(fmt::format("{} has entries that matter to the product but are too small", matrixName),
                         precision);
}

bool isTiny(double magnitude, double smallestWhole)
{
    return magnitude > 0.0 && magnitude < smallestWhole;
}

struct Factor {
    const SourcePtr& source;
    const NormMap& map;
};

/// Those of A and B from which underflow, if it has struck, may take more than the rounding of the largest product.
std::vector<Factor> factorsAtRisk(const Analysis& analysis)
{
    const Problem& problem = analysis.problem();
    const std::array factors{Factor{problem.a, *analysis.maps().a}, Factor{problem.b, *analysis.maps().b}};
    std::vector<Factor> atRisk;
    for (const std::size_t side : {0, 1}) {
        // A generator does not visit the entries that round to zero, so they may all be unknown.
        const NormMap& other = factors[1 - side].map;
        const double ofOther =
            std::max(other.largestEntry, other.flushedEntries > 0 ? underflowLoss(problem.precision) : 0.0);
        if (ofOther > 0.0 && analysis.products().largest() / ofOther < smallestWholeEntry(problem.precision)) {
            atRisk.push_back(factors[side]);
        }
    }
    return atRisk;
}

bool hasTilesWithoutNorm(const Factor& factor, const Analysis& analysis, const Progress& progress)
{
    // Gives even the smallest double a norm, and leaves the largest entry that is allowed finite.
    constexpr int lift = 600;
    const NormMap lifted = analysis.device().normMap(ScaledSource(factor.source, lift), analysis.problem().tile,
                                                     Precision::Fp64, progress);
    return lifted.norms.count() > factor.map.norms.count();
}

} // namespace

std::string flushWarning(Precision precision, Index entries, std::string_view matrixName)
{
    return fmt::format("{} rounds {} non-zero {} of {} to zero", nameOf(precision), entries,
                       entries == 1 ? "entry" : "entries", matrixName);
}

std::optional<std::string> underflowWarning(const Analysis& analysis)
{
    const Precision precision = analysis.problem().precision;
    for (const auto& [source, map] : factorsAtRisk(analysis)) {
        // In fp64, an entry is whole as long as its tile has a norm.
        if (isTiny(map.largestEntry, isWide(precision) ? smallestTileNorm : smallestWholeEntry(precision))) {
            return tinyEntriesText(source->name(), map.largestEntry, precision);
        }
        if (map.flushedEntries > 0) {
            return lostEntriesText(source->name(), precision);
        }
    }
    const double largest = analysis.products().largest();
    if (!isWide(precision) && isTiny(largest, smallestWholeSum(precision))) {
        return underflowText(fmt::format("the tile products are at most {:.2g}", largest), precision);
    }
    return std::nullopt;
}

void requireNoUnderflow(const Analysis& analysis, const Progress& progress)
{
    if (const std::optional<std::string> cause = underflowWarning(analysis)) {
        throw InputError(*cause);
    }
    if (!isWide(analysis.problem().precision)) {
        return;
    }
    for (const Factor& factor : factorsAtRisk(analysis)) {
        if (hasTilesWithoutNorm(factor, analysis, progress)) {
            throw InputError(lostEntriesText(factor.source->name(), Precision::Fp64));
        }
    }
}

void requireWholeEntries(Precision precision, double largestEntry, std::string_view matrixName)
{
    if (isTiny(largestEntry, smallestWholeEntry(precision))) {
        throw InputError(tinyEntriesText(matrixName, largestEntry, precision));
    }
}

void requireWholeSums(Precision precision, double largestTerm)
{
    if (isTiny(largestTerm, smallestWholeSum(precision))) {
        throw InputError(underflowText(fmt::format("the terms are at most {:.2g}", largestTerm), precision));
    }
}

ProductScale::ProductScale(std::shared_ptr<const Analysis> given, const Progress& progress)
    : m_analysis(std::move(given))
{
    // This leaves room for an error that is 1e-50 of the product.
    constexpr double smallestUnscaled = 1e-100;
    const double largest = m_analysis->products().largest();
    Problem problem = m_analysis->problem();
    if (!isWide(problem.precision) || largest == 0.0 || largest >= smallestUnscaled) {
        return;
    }
    const int ofA = exponentFor(*m_analysis->maps().a);
    const int ofB = exponentFor(*m_analysis->maps().b);
    const bool isSquare = problem.b == problem.a;
    problem.a = std::make_shared<ScaledSource>(problem.a, ofA);
    problem.b = isSquare ? problem.a : std::make_shared<ScaledSource>(problem.b, ofB);
    m_exponent = ofA + ofB;
    m_analysis = std::make_shared<const Analysis>(m_analysis->sharedDevice(), std::move(problem), progress);
}

double ProductScale::up(double value) const
{
    return std::isinf(value) ? value : std::min(std::ldexp(value, m_exponent), std::numeric_limits<double>::max());
}

MultiplyOptions ProductScale::up(MultiplyOptions options) const
{
    options.threshold = up(options.threshold);
    options.drop = up(options.drop);
    return options;
}

double ProductScale::down(double value) const
{
    return std::ldexp(value, -m_exponent);
}

MeasuredError ProductScale::down(MeasuredError error) const
{
    return m_exponent == 0 ? std::move(error) : scaled(std::move(error), -m_exponent);
}

ProductOutcome ProductScale::down(ProductOutcome outcome) const
{
    outcome.figures.norm = down(outcome.figures.norm);
    outcome.figures.dropError = down(outcome.figures.dropError);
    if (outcome.error) {
        outcome.error = down(std::move(*outcome.error));
    }
    if (outcome.result && m_exponent != 0) {
        outcome.result = std::make_shared<ScaledSource>(outcome.result, -m_exponent);
    }
    return outcome;
}

} // namespace spamm
