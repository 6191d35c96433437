#include "compute/mpi/spread_device.h"

#include "compute/core/norm.h"
#include "compute/mpi/needs.h"
#include "compute/mpi/row_exchange.h"
#include "compute/mpi/spread_arithmetic.h"
#include "compute/mpi/spread_vectors.h"
#include "compute/sources/tile_pattern.h"

#include <chrono>
#include <fmt/format.h>

namespace spamm::mpi {

SpreadDevice::SpreadDevice(RanksPtr ranks, DevicePtr local, bool balances)
    : m_crew(std::make_shared<Crew>(std::move(ranks), std::move(local))),
      m_name(fmt::format("{} {} of {}", m_crew->ranks->size(), m_crew->ranks->size() == 1 ? "rank" : "ranks",
                         m_crew->local->name())),
      m_balances(balances),
      m_loads(m_crew->ranks->size())
{
}

void SpreadDevice::balance(Index rows, std::span<const double> ownLoads) const
{
    if (const RowBands dealt = bandsFor(rows).dealtFor(ranks().joined(ownLoads));
        m_balances && dealt != bandsFor(rows)) {
        m_crew->bands[rows] = std::make_shared<const RowBands>(dealt);
    }
    std::ranges::fill(m_loads, 0.0);
}

NormMaps SpreadDevice::mapsOfBand(const DeviceMatrix& a, const DeviceMatrix& b) const
{
    const SpreadMatrix& left = SpreadMatrix::inPlace(a);
    const TileList ofA = left.tiles();
    TileList ofB = SpreadMatrix::inPlace(b).tiles();
    std::vector<PlacedTile> ofOthers;
    const Needed needed = neededByEach(ranks(), *left.band().bands, ofA, ofB, {});
    for (const auto* toEach : {&needed.forInner, &needed.forOuter}) {
        for (const std::vector<Parcel>& parcels : ranks().exchanged(*toEach)) {
            std::ranges::transform(parcels, std::back_inserter(ofOthers), &Parcel::tile);
        }
    }
    ofB.add(TileList::of(ofB.tile, ofB.precision, ofOthers, nullptr));
    const Numbering depth = Numbering::ofColumns(ofA);
    const auto mapOf = [](const Frame& frame, const TileList& list) {
        return std::make_shared<const NormMap>(NormMap{frame.arranged(list).norms});
    };
    return {mapOf({left.band().numbering(), depth}, ofA), mapOf({depth, Numbering::ofColumns(ofB)}, ofB)};
}

ErrorSums SpreadDevice::compareWithExact(const DeviceMatrix& approx, const DeviceMatrix& a, const DeviceMatrix& b,
                                         double threshold, const Progress& progress) const
{
    ErrorSums sums;
    ranks().step([&] {
        const NormMaps maps = mapsOfBand(a, b);
        const std::vector<Index> cells = productCellsInRows(maps.a->norms, maps.b->norms, threshold, progress.silent());
        const Index edge = edgeOf(a.layout().tile);
        const Index bytes = std::reduce(cells.begin(), cells.end()) * edge * edge * Index{sizeof(double)};
        constexpr Index enough = Index{1} << 30;
        constexpr Index copies = 8; // For the tiles of B and for the comparison.
        const Index room = std::min(enough, roomForResults(a.layout().tile) / (copies * ranks().size()));
        const Index slices =
            std::ranges::max(ranks().gathered(std::min(1 + bytes / (1 + room), 1 + std::ssize(cells))));
        for (const ErrorSums& ofBand :
             ranks().gathered(compareBands(m_crew, approx, a, b, threshold, slices, progress))) {
            sums.add(ofBand);
        }
    });
    return sums;
}

Storage SpreadDevice::storage(TileSize tile) const
{
    // A share may touch many more tiles than its rank will hold, so only the loading can tell what fits.
    Storage own = m_crew->local->storage(tile);
    own.room = std::numeric_limits<Index>::max();
    return own;
}

Index SpreadDevice::roomForResults(TileSize tile) const
{
    const std::vector<int> gpus = ranks().gathered(gpu().value_or(-1));
    Index sharers = 0;
    for (int peer = 0; peer < ranks().size(); ++peer) {
        sharers += ranks().sharesMachineWith(peer) && gpus[peer] == gpus[ranks().rank()] ? 1 : 0;
    }
    // A rank holds the tiles that it needs of others too.
    return std::ranges::min(ranks().gathered(m_crew->local->roomForResults(tile) / sharers)) * ranks().size() / 2;
}

NormMap SpreadDevice::normMap(const MatrixSource& source, TileSize tile, Precision precision,
                              const Progress& progress) const
{
    return m_crew->local->normMap(*ownRowsOf(source, tile, progress), tile, precision, progress);
}

std::unique_ptr<DeviceMatrix> SpreadDevice::load(const MatrixSource& source, const NormMap& /*map*/, TileSize tile,
                                                 Precision precision, const Progress& progress) const
{
    return loadWhole(source, tile, precision, [](const NormMap&) {}, progress).matrix;
}

DeviceResult SpreadDevice::loadWhole(const MatrixSource& source, TileSize tile, Precision precision,
                                     const std::function<void(const NormMap&)>& check, const Progress& progress) const
{
    DeviceResult whole;
    compute(whole, [&] {
        whole = m_crew->local->loadWhole(*ownRowsOf(source, tile, progress), tile,
                                         gpu() ? precision : ofEntries(precision), check, progress);
        const Numbering all({0, source.rows()}, tile);
        const TileList tiles = Frame{all, all}.takeTiles(m_crew->local, whole);
        whole.matrix =
            std::make_unique<SpreadMatrix>(m_crew, OwnBand{m_crew->bands.at(source.rows()), ranks().rank()}, tiles);
    });
    return whole;
}

void SpreadDevice::multiply(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options,
                            DeviceResult& result, const Progress& progress) const
{
    ProductOptions keepingAll = options;
    keepingAll.drop = 0.0;
    DeviceResult work;
    multiplyAdd(
        a, b, keepingAll,
        {.first = {},
         .drop = options.drop,
         .precision = a.layout().precision,
         .mixedThreshold = options.precision == Precision::Mixed ? std::optional(options.threshold) : std::nullopt,
         .isSymmetric = options.upperTriangle},
        work, result, progress);
}

void SpreadDevice::combine(const Combination& combination, DeviceResult& result, const Progress& progress) const
{
    compute(result, [&] { combineBands(m_crew, combination, result, progress); });
}

void SpreadDevice::multiplyAdd(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options,
                               Combination combination, DeviceResult& work, DeviceResult& result,
                               const Progress& progress) const
{
    learnFrom(result,
              compute(result, [&] { multiplyAddBands(m_crew, a, b, options, combination, work, result, progress); }));
}

double SpreadDevice::innerProduct(const DeviceMatrix& a, const DeviceMatrix& b, const Progress& progress) const
{
    double sum = 0.0;
    ranks().step([&] { sum = ranks().sum(innerProductOfBands(*m_crew, a, b, progress)); });
    return sum;
}

std::unique_ptr<DeviceVectors> SpreadDevice::vectors(Index rows) const
{
    std::unique_ptr<DeviceVectors> made;
    ranks().step([&] { made = makeSpreadVectors(m_crew, rows); });
    return made;
}

Eigenvectors SpreadDevice::diagonalise(const DeviceMatrix& /*matrix*/, const DeviceMatrix* /*metric*/) const
{
    throw DeviceError("the eigensolver does not run on several ranks");
}

std::vector<Index> SpreadDevice::compute(DeviceResult& result, const std::function<void()>& work) const
{
    struct OfBand {
        Index storedTiles = 0;
        Index validProducts = 0;
        double norm = 0.0;
        double dropError = 0.0;
        double trace = 0.0;
    };
    const auto start = std::chrono::steady_clock::now();
    std::vector<Index> validProducts;
    ranks().step([&] {
        work();
        const ResultFigures own = std::exchange(result.figures, {.arithmetic = result.figures.arithmetic});
        ResultFigures& whole = result.figures;
        for (const OfBand& band :
             ranks().gathered(OfBand{own.storedTiles, own.validProducts, own.norm, own.dropError, own.trace})) {
            whole.storedTiles += band.storedTiles;
            whole.validProducts += validProducts.emplace_back(band.validProducts);
            whole.norm = std::hypot(whole.norm, band.norm);
            whole.dropError = std::hypot(whole.dropError, band.dropError);
            whole.trace += band.trace;
        }
    });
    result.figures.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return validProducts;
}

SourcePtr SpreadDevice::ownRowsOf(const MatrixSource& source, TileSize tile, const Progress& progress) const
{
    std::shared_ptr<const RowBands>& bands = m_crew->bands[source.rows()];
    if (!bands || bands->tile() != tile) {
        bands = std::make_shared<const RowBands>(source.rows(), tile, ranks().size());
    }
    return routed(ranks(), {SourcePtr(), &source}, [&](Index row) { return bands->ownerOfRow(row); }, progress);
}

void SpreadDevice::learnFrom(const DeviceResult& product, std::span<const Index> validProducts) const
{
    m_validProducts += validProducts[ranks().rank()];
    std::ranges::transform(m_loads, validProducts, m_loads.begin(),
                           [](double load, Index more) { return load + static_cast<double>(more); });
    // The steps of an iteration resemble each other. Moving its matrices takes as long as about so many products a
    // tile.
    constexpr double productsForMoving = 10.0;
    const double all = std::accumulate(m_loads.begin(), m_loads.end(), 0.0);
    const double idle = std::ranges::max(m_loads) * ranks().size() - all;
    if (idle <= std::max(all / 10, productsForMoving * static_cast<double>(product.figures.storedTiles))) {
        return;
    }
    ranks().step([&] {
        const SpreadMatrix& matrix = SpreadMatrix::inPlace(*product.matrix);
        const Interval own = matrix.band().tileRows();
        std::vector<double> loads(own.count, 1.0);
        matrix.tiles().forEachTile([&](const PlacedTile& tile) { ++loads[tile.row - own.first]; });
        // A row's products go with the square of its tiles.
        const double share =
            m_loads[ranks().rank()] / std::transform_reduce(loads.begin(), loads.end(), loads.begin(), 0.0);
        std::ranges::transform(loads, loads.begin(), [=](double tiles) { return share * tiles * tiles; });
        balance(matrix.layout().rows, loads);
    });
}

} // namespace spamm::mpi
