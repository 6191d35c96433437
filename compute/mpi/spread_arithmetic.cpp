#include "compute/mpi/spread_arithmetic.h"

#include "compute/mpi/needs.h"

#include <cmath>

namespace spamm::mpi {
namespace {

/// With `copies` of 2, for tiles whose mirror images go to other ranks.
void addOuterFigures(ResultFigures& figures, const ResultFigures& outer, int copies)
{
    figures.storedTiles += copies * outer.storedTiles;
    figures.norm = std::hypot(figures.norm, std::sqrt(copies) * outer.norm);
    figures.dropError = std::hypot(figures.dropError, std::sqrt(copies) * outer.dropError);
    figures.validProducts += outer.validProducts;
}

/// The inner square of the last result, whose memory serves the next.
DeviceResult takeInner(DeviceResult& result)
{
    const DeviceResult last = std::exchange(result, {});
    auto* spread = dynamic_cast<SpreadMatrix*>(last.matrix.get());
    return {spread ? spread->takeInner() : nullptr, {}};
}

/// For the inner square, which a rank without rows has only in name.
Combination onDiagonal(Combination combination, const OwnBand& band)
{
    for (Term* term : {&combination.first, &combination.second}) {
        term->matrix = term->matrix ? &SpreadMatrix::inPlace(*term->matrix).inner() : nullptr;
    }
    combination.identity = band.rows().count > 0 ? combination.identity : 0.0;
    return combination;
}

/// For the other tiles, with the terms as they are read.
Combination offDiagonal(Combination combination, const DeviceMatrix* first, const DeviceMatrix* second)
{
    combination.first = {first, combination.first.factor};
    combination.second = {second, combination.second.factor};
    combination.identity = 0.0;
    combination.isSymmetric = false;
    return combination;
}

/// As the term is read. There are none for a term without a matrix.
TileList outerTilesOf(const Crew& crew, const Term& term, TileSize tile)
{
    if (!term.matrix) {
        return {tile};
    }
    const SpreadMatrix& matrix = SpreadMatrix::inPlace(*term.matrix);
    if (term.reading == Reading::AsItIs) {
        return matrix.outer();
    }
    const bool mirrors = term.reading == Reading::UpperMirrored;
    const TileList given = matrix.outer().where([=](const PlacedTile& one) { return !mirrors || one.col > one.row; });
    TileList read = Shipment(crew, *matrix.band().bands, given, Shipment::Form::Transposed).arrived();
    if (mirrors) {
        read.add(given);
    }
    return read;
}

/// A rank's rows of A, and all that they need of B.
class BandProduct {
public:
    BandProduct(const Crew& crew, const SpreadMatrix& a, const SpreadMatrix& b, const ProductOptions& options,
                const Combination& combination, const Progress& progress)
        : m_device(crew.local),
          m_band(a.band()),
          m_options(options),
          m_combination(combination),
          m_progress(progress),
          m_a(a.tiles()),
          m_b(&a == &b ? m_a : b.tiles()),
          m_addend(outerTilesOf(crew, combination.second, m_a.tile)),
          m_depth(Numbering::ofPanels(a.outer(), m_band.tileRows()))
    {
        Needed needed = neededByEach(*crew.ranks, *m_band.bands, a.outer(), m_b, options);
        m_outerOfB =
            b.outer().with(Shipment(crew, m_b, std::move(needed.forOuter), Shipment::Form::AsTheyAre).arrived());
        m_forInner.emplace(crew, m_b, std::move(needed.forInner), Shipment::Form::AsTheyAre);
    }

    /// The tiles beside the inner square that this rank computes. Meanwhile the rest of B arrives.
    TileList outer(ResultFigures& figures)
    {
        TileList computed{m_a.tile, m_combination.precision};
        const Numbering columns = Numbering::ofColumns(m_outerOfB.with(m_addend));
        addOuter(RowBands::Duty::Always, columns, computed, figures);
        if (m_options.upperTriangle) {
            addOuter(RowBands::Duty::InOddPanels, columns, computed, figures);
        }
        m_b.add(
            std::move(m_forInner).value().arrived()); // NOLINT(bugprone-unchecked-optional-access): it is always made
        return computed;
    }

    /// After outer(). `isInPlace` where the result's memory is that of a factor, which the device cannot tell.
    void inner(bool isInPlace, DeviceResult& work, DeviceResult& result) const
    {
        const auto a = Frame{m_band.numbering(), m_depth}.matrixOf(*m_device, m_a);
        const auto b = Frame{m_depth, m_band.numbering()}.matrixOf(*m_device, m_b);
        const Combination sum = onDiagonal(m_combination, m_band);
        if (isInPlace && m_device->gpu()) {
            DeviceResult fresh;
            m_device->multiplyAdd(*a, *b, m_options, sum, work, fresh, m_progress);
            result = std::move(fresh);
        } else if (isInPlace) {
            m_device->Device::multiplyAdd(*a, *b, m_options, sum, work, result, m_progress);
        } else {
            m_device->multiplyAdd(*a, *b, m_options, sum, work, result, m_progress);
        }
    }

private:
    void addOuter(RowBands::Duty duty, const Numbering& columns, TileList& computed, ResultFigures& figures) const
    {
        const RowBands& bands = *m_band.bands;
        const Frame frame = Frame::square(m_band.numbering(), columns.where([&, own = m_band.tileRows()](Index col) {
            return !own.contains(col) && dutyIn(m_options, bands, m_band.rank, col) == duty;
        }));
        if (frame.cols.tiles() == 0) {
            return;
        }
        const auto inRows = [&](Index row) { return duty == RowBands::Duty::Always || bands.isInOddPanel(row); };
        const auto a = Frame{frame.rows, m_depth, frame.height}.matrixOf(*m_device, m_a, inRows);
        const auto b = Frame{m_depth, frame.cols, m_depth.side(), frame.width}.matrixOf(*m_device, m_outerOfB);
        const auto second = m_combination.second.matrix ? frame.matrixOf(*m_device, m_addend, inRows) : nullptr;
        ProductOptions options = m_options;
        options.upperTriangle = false;
        DeviceResult work;
        DeviceResult sum;
        m_device->multiplyAdd(*a, *b, options, offDiagonal(m_combination, nullptr, second.get()), work, sum,
                              m_progress);
        addOuterFigures(figures, sum.figures, m_options.upperTriangle ? 2 : 1);
        computed.add(frame.takeTiles(m_device, sum));
    }

    DevicePtr m_device;
    OwnBand m_band;
    const ProductOptions& m_options;
    const Combination& m_combination;
    const Progress& m_progress;
    TileList m_a;
    TileList m_b;
    TileList m_outerOfB; ///< Its tiles in the columns of other ranks.
    TileList m_addend;
    Numbering m_depth; ///< The columns of A, and the rows of B.
    std::optional<Shipment> m_forInner;
};

} // namespace

void multiplyAddBands(const std::shared_ptr<Crew>& crew, const DeviceMatrix& a, const DeviceMatrix& b,
                      const ProductOptions& options, const Combination& combination, DeviceResult& work,
                      DeviceResult& result, const Progress& progress)
{
    const SpreadMatrix& left = SpreadMatrix::inPlace(a);
    const SpreadMatrix& right = SpreadMatrix::inPlace(b);
    const OwnBand band = left.band();
    if (crew->ranks->size() == 1) {
        // Listing the tiles would take a GPU far longer than the product.
        const DeviceMatrix& ofLeft = left.inner();
        const DeviceMatrix& ofRight = right.inner();
        const Combination sum = onDiagonal(combination, band);
        DeviceResult all = takeInner(result);
        crew->local->multiplyAdd(ofLeft, ofRight, options, sum, work, all, progress);
        const TileList none{all.matrix->layout().tile, combination.precision};
        result = {std::make_unique<SpreadMatrix>(crew, band, std::move(all.matrix), none), all.figures};
        return;
    }
    BandProduct product(*crew, left, right, options, combination, progress);
    const bool isInPlace = result.matrix.get() == &a || result.matrix.get() == &b;
    DeviceResult inner = takeInner(result);

    ResultFigures ofOuter;
    TileList outer = product.outer(ofOuter);
    std::optional<Shipment> mirrorImages;
    if (options.upperTriangle) {
        mirrorImages.emplace(*crew, *band.bands, outer, Shipment::Form::Transposed);
    }
    product.inner(isInPlace, work, inner);
    if (mirrorImages) {
        outer.add(std::move(*mirrorImages).arrived());
    }
    addOuterFigures(inner.figures, ofOuter, 1);
    result = {std::make_unique<SpreadMatrix>(crew, band, std::move(inner.matrix), std::move(outer)), inner.figures};
}

void combineBands(const std::shared_ptr<Crew>& crew, const Combination& combination, DeviceResult& result,
                  const Progress& progress)
{
    const Device& device = *crew->local;
    const OwnBand band = SpreadMatrix::inPlace(*combination.first.matrix).band();
    const TileList first = outerTilesOf(*crew, combination.first, band.bands->tile());
    const TileList second = outerTilesOf(*crew, combination.second, band.bands->tile());
    DeviceResult inner = takeInner(result);
    device.combine(onDiagonal(combination, band), inner, progress);

    const Frame frame = Frame::square(band.numbering(), Numbering::ofColumns(first.with(second)));
    const auto one = frame.matrixOf(device, first);
    const auto other = combination.second.matrix ? frame.matrixOf(device, second) : nullptr;
    DeviceResult outer;
    device.combine(offDiagonal(combination, one.get(), other.get()), outer, progress);
    addOuterFigures(inner.figures, outer.figures, 1);
    result = {std::make_unique<SpreadMatrix>(crew, band, std::move(inner.matrix), frame.takeTiles(crew->local, outer)),
              inner.figures};
}

double innerProductOfBands(const Crew& crew, const DeviceMatrix& a, const DeviceMatrix& b, const Progress& progress)
{
    const Device& device = *crew.local;
    const SpreadMatrix& one = SpreadMatrix::inPlace(a);
    const SpreadMatrix& other = SpreadMatrix::inPlace(b);
    const Frame frame = Frame::square(one.band().numbering(), Numbering::ofColumns(one.outer()));
    return device.innerProduct(one.inner(), other.inner(), progress) +
           device.innerProduct(*frame.matrixOf(device, one.outer()), *frame.matrixOf(device, other.outer()), progress);
}

ErrorSums compareBands(const std::shared_ptr<Crew>& crew, const DeviceMatrix& approx, const DeviceMatrix& a,
                       const DeviceMatrix& b, double threshold, Index slices, const Progress& progress)
{
    const Device& device = *crew->local;
    const SpreadMatrix& left = SpreadMatrix::inPlace(a);
    const TileList ofA = left.tiles();
    const TileList computed = SpreadMatrix::inPlace(approx).tiles();
    const Interval own = left.band().tileRows();
    const Index edge = edgeOf(ofA.tile);
    ErrorSums sums;
    for (Index slice = 0; slice < slices; ++slice) {
        progress.report("Measuring the error", static_cast<double>(slice) / static_cast<double>(slices));
        const Interval part = evenPart(own.count, 1, slice, slices);
        const Interval rows{own.first + part.first, part.count};
        const auto inSlice = [=](const PlacedTile& tile) { return rows.contains(tile.row); };
        DeviceResult work;
        DeviceResult product;
        multiplyAddBands(crew, SpreadMatrix(crew, left.band(), ofA.where(inSlice)), b, {.threshold = threshold},
                         {.first = {}, .precision = Precision::Fp64}, work, product, progress.silent());
        const TileList exact = SpreadMatrix::inPlace(*product.matrix).tiles();
        const Frame frame{{{rows.first * edge, rows.count * edge}, ofA.tile},
                          Numbering::ofColumns(computed.where(inSlice).with(exact))};
        sums.add(device.instruments().compare(*frame.matrixOf(device, computed), *frame.matrixOf(device, exact),
                                              {0, 0, frame.height, frame.width}, {}, progress.silent()));
    }
    return sums;
}

} // namespace spamm::mpi
