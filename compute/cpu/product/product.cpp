#include "compute/cpu/product/product.h"

#include "compute/core/norm.h"
#include "compute/cpu/measuring/product_counter.h"
#include "compute/cpu/product/coarse_products.h"
#include "compute/cpu/product/patches.h"
#include "compute/cpu/product/result_builder.h"
#include "compute/cpu/source_pass.h"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

namespace spamm::cpu {
namespace {

/// The cells of some rows that have a valid product with the largest norm of the other matrix. Finding the pattern of C
/// from these spares it most of the products that are skipped.
SparseGrid<double> usefulCells(const SparseGrid<double>& map, const Interval& rows, double largestOther, double floor)
{
    SparseGrid<double> part = restricted(map, {rows.first, 0, rows.count, map.cols()});
    std::ranges::replace_if(part.values(), [=](double norm) { return !(norm * largestOther >= floor); }, 0.0);
    part.eraseZeros();
    return part;
}

struct Pattern {
    SparseGrid<double> cells; ///< One for each tile that the result may keep.
    Index validProducts = 0;
};

/// Throws MemoryError if the tiles need more than `room`.
Pattern patternOf(const SparseGrid<double>& a, const SparseGrid<double>& b, const ProductOptions& options,
                  Index bytesPerTile, Index room, const Progress& progress)
{
    const auto requireRoomFor = [=](Index tiles) { requireRoom("the product", tiles * bytesPerTile, room, "host"); };
    SparseGrid<std::int32_t> workload =
        ProductCounter(a, b, options.upperTriangle)
            .count(options.threshold, CutMaps::Workload, room / bytesPerTile, requireRoomFor, progress.silent())
            .workload;
    if (options.upperTriangle) {
        workload.keepUpperTriangle();
    }
    return {{b.cols(),
             {workload.starts().begin(), workload.starts().end()},
             {workload.columns().begin(), workload.columns().end()},
             unfilledVector<double>(workload.count())},
            std::reduce(workload.values().begin(), workload.values().end(), Index{0})};
}

/// The smallest tiles take part in too few products to pay for their packing. Without it they are not lifted, which
/// does no harm where all that underflows lies far below the rounding of the smallest valid product.
template <typename Real>
bool canReadInPlace(const TileMatrix& a, const TileMatrix& b, double threshold)
{
    const Precision precision = a.layout().precision;
    const double mostLost = std::numeric_limits<Real>::min() * std::max({1.0, a.largestEntry(), b.largestEntry()});
    return a.layout().tile == TileSize::T16 && (precision == Precision::Fp32 || precision == Precision::Fp64) &&
           mostLost <= 0x1p-24 * std::numeric_limits<Real>::epsilon() * threshold;
}

template <typename Real>
DeviceResult multiplyAs(const TileMatrix& a, const TileMatrix& b, const ProductOptions& options, Given given,
                        HostBuffer storage, const Progress& progress)
{
    const MatrixLayout layout{a.layout().rows, b.layout().cols, a.layout().tile,
                              std::is_same_v<Real, float> ? Precision::Fp32 : Precision::Fp64};
    const bool mirrors = given == Given::UpperTriangle;
    const bool isOneFactor = &a == &b && mirrors;
    const SparseGrid<double> renewedA = options.renewNorms ? normsOf(a, progress.silent()) : SparseGrid<double>();
    const SparseGrid<double> renewedB =
        options.renewNorms && !isOneFactor ? normsOf(b, progress.silent()) : SparseGrid<double>();
    const SparseGrid<double>& normsA = options.renewNorms ? renewedA : a.norms();
    const SparseGrid<double>& ownOfB = options.renewNorms ? renewedB : b.norms();
    const SparseGrid<double>& normsB = isOneFactor ? normsA : ownOfB;

    const double floor = positiveThreshold(options.threshold);
    const Interval rows = tilesOver(options.rows.value_or(Interval{0, layout.rows}), layout.tile);
    const SparseGrid<double> usefulA = usefulCells(normsA, rows, normsB.largest(), floor);
    const SparseGrid<double> usefulB = usefulCells(normsB, {0, normsB.rows()}, usefulA.largest(), floor);
    Pattern pattern = patternOf(usefulA, usefulB, options, (mirrors ? 2 : 1) * TileMatrix::bytesPerTile(layout),
                                std::min(options.mostBytes, availableHostBytes() + storage.bytes()), progress);

    const bool inPlace = canReadInPlace<Real>(a, b, options.threshold);
    const Lift lift = inPlace ? Lift{} : liftOf(a, b, std::numeric_limits<Real>::digits + 8);
    const bool narrowToTf32 = a.layout().precision == Precision::Tf32;
    const PatchPlan plan(usefulA, usefulB, layout.tile, floor, sizeof(Real), progress);
    std::optional<CoarseProducts> coarse;
    if (options.precision == Precision::Mixed && CoarseProducts::areWorthTaking(a, b, options.threshold)) {
        coarse.emplace(a, normsA, b, normsB, options.threshold, lift, plan);
    }
    const double ownFloor = coarse ? coarse->ceiling() : floor;
    Workshops<Real> workshops({a, normsA, {a.edge(), std::ldexp(Real{1}, lift.a), narrowToTf32}, 1.0, inPlace},
                              {b, normsB, {b.edge(), std::ldexp(Real{1}, lift.b), narrowToTf32}, 1.0, inPlace},
                              {{&ownFloor, 1}}, plan);
    ResultBuilder<Real> result(layout, std::move(pattern.cells), std::move(storage),
                               {std::ldexp(Real{1}, -lift.a), std::ldexp(Real{1}, -lift.b)}, options.drop, given);
    parallelFor(plan.count(), progress, "Multiplying", [&](Index number) {
        const Block patch = plan[number];
        const Index first = std::max(patch.row, rows.first);
        const Block tiles{first, patch.col, std::min(patch.row + patch.rows, rows.end()) - first, patch.cols};
        if (options.upperTriangle && tiles.col + tiles.cols <= tiles.row) {
            return;
        }
        const PatchSums<Real>& sums = workshops.sumsOf(number, tiles, progress, options.upperTriangle);
        if constexpr (std::is_same_v<Real, double>) {
            if (coarse) {
                coarse->storeWith(sums, number, tiles, options.upperTriangle, result, progress);
                return;
            }
        }
        if (!sums.busyTiles().empty()) {
            result.store(tiles, [&](Index i, Index j) { return sums.bandsOf(sums.numberOf(i, j)).front(); });
        }
    });
    DeviceResult product = std::move(result).finish();
    product.figures.validProducts = pattern.validProducts;
    return product;
}

} // namespace

void multiplyValid(const TileMatrix& a, const TileMatrix& b, const ProductOptions& options, Given given,
                   DeviceResult& result, const Progress& progress)
{
    progress.throwIfStopped();
    const auto start = std::chrono::steady_clock::now();
    HostBuffer storage = takeStorage(result);

    const Precision precision = a.layout().precision;
    result = precision == Precision::Fp64 ? multiplyAs<double>(a, b, options, given, std::move(storage), progress)
                                          : multiplyAs<float>(a, b, options, given, std::move(storage), progress);
    result.figures.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    result.figures.arithmetic =
        fmt::format("{} inputs, {} arithmetic ({}, {} {})", nameOf(precision),
                    options.precision == Precision::Mixed ? "fp64 and fp32" : nameOf(result.matrix->layout().precision),
                    kernels().instructionSet, teamSize(), teamSize() == 1 ? "thread" : "threads");
}

} // namespace spamm::cpu
