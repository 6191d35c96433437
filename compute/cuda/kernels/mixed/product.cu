#include "compute/cuda/kernels/mixed/product.h"

#include "compute/cuda/kernels/mixed/job_ring.cuh"
#include "compute/cuda/kernels/mixed/tile_sums.cuh"
#include "compute/cuda/kernels/transfer/entries.h"

#include <cub/util_type.cuh>

#include <cmath>

namespace spamm::cuda::mixed {
namespace {

/// With more, the registers would not hold a product; with fewer, too few loads are under way.
constexpr int warps = 20;
constexpr int threads = warps * lanesPerWarp;
static_assert(warps >= JobRing::length && warps <= 2 * patchTiles);

/// Powers of two that keep the work in fp32 within its range.
struct Units {
    int ofSums = 0; ///< The exponent.
    double ofResult = 1.0;
    float factor = 1.0F;       ///< From the one to the other, times the formula's.
    double factorOfTerm = 1.0; ///< In the unit of the result.

    /// The norms of those tiles of the term, times its factor, that may be added in fp32.
    double leastTerm = 0.0;
    double mostTerm = 0.0;
};

Units unitsFor(const Formula& formula, const Keeping& keeping)
{
    int ofFactor = 0;
    const double fraction = std::frexp(formula.factor, &ofFactor);
    const int ofSums = std::ilogb(formula.threshold);
    const int ofResult = ofSums + ofFactor;
    return {ofSums,
            std::ldexp(1.0, ofResult),
            static_cast<float>(fraction),
            std::ldexp(formula.terms[0].factor, -ofResult),
            std::ldexp(1.0, ofResult - 24),
            keeping.hasHeads ? std::min(keeping.limits.exact, std::ldexp(1.0, ofResult + 24)) : 0.0};
}

struct Arguments {
    Formula formula;
    Units units;
    Target target;
    const Job* jobs = nullptr;
};

struct Shared {
    JobRing ring;
    Stock stocks[warps];
};

/// What a warp knows of its tile once the products of heads and tails are summed.
struct Summed {
    int products = 0;
    bool needsFp64 = false; ///< Some of the products are still to be added.
};

__device__ TileKeeper keeperFor(const Arguments& given, const OpenJob& open, Stock& stock)
{
    return {given.target, stock, open.number, open.job.row, open.job.col};
}

__device__ void report(const TileKeeper& keeper, int products, int tile, OpenJob& open)
{
    if (laneIndex() == 0) {
        open.tallies[tile] = keeper.record().tally;
        open.tallies[tile].validProducts = products;
        open.hadRoom[tile] = keeper.hadRoom();
    }
}

/// Not inlined, and given a copy of the sums, so that this rare case takes no registers from the usual one.
__device__ __noinline__ void finishInFp64(const Arguments& given, OpenJob& open, int tile, Stock& stock,
                                          const HalfSums halves, Summed summed)
{
    const Formula& formula = given.formula;
    double entries[ownEntries];
#pragma unroll
    for (int own = 0; own < ownEntries; ++own) {
        entries[own] = powerOfTwo(given.units.ofSums) * halves.sums[own];
    }
    if (summed.needsFp64) {
        open.forProductsOf(tile, formula, [&](const Tile& left, const Tile& right) {
            for (unsigned lanes = ballotOf(left.norm * right.norm >= formula.limits.exact); lanes != 0;
                 lanes &= lanes - 1) {
                addExactProduct(tileFromLane(left, lowestBitOf(lanes)), tileFromLane(right, lowestBitOf(lanes)),
                                entries);
            }
        });
    }
#pragma unroll
    for (double& entry : entries) {
        entry *= formula.factor;
    }
    if (open.terms[tile].norm != 0.0) {
        TileReader(open.terms[tile]).addTo(entries, formula.terms[0].factor);
    }
    TileKeeper keeper = keeperFor(given, open, stock);
    keeper.addIdentity(tile, formula.identity, entries);
    keeper.keep(tile, entries);
    report(keeper, summed.products, tile, open);
}

/// Nearly all tiles need no more than fp32, which spares a GPU with little fp64.
__device__ void finish(const Arguments& given, OpenJob& open, int tile, Stock& stock, HalfSums& halves, Summed summed)
{
    const Formula& formula = given.formula;
    const Units& units = given.units;
    const Tile term = open.terms[tile];
    const double size = fabs(formula.terms[0].factor) * term.norm;
    const bool termFits =
        term.norm == 0.0 || ((term.place & Tile::hasHead) != 0 && size >= units.leastTerm && size < units.mostTerm);
    TileKeeper keeper = keeperFor(given, open, stock);
    if (summed.needsFp64 || !termFits || keeper.isOnDiagonal(tile)) {
        finishInFp64(given, open, tile, stock, halves, summed);
        return;
    }
    if (summed.products == 0 && open.productsAhead == 0 && term.norm == 0.0) {
        keeper.keepNothing(tile);
    } else {
#pragma unroll
        for (float& sum : halves.sums) {
            sum *= units.factor;
        }
        if (term.norm != 0.0) {
            TileReader(term).addTo(halves.sums, units.factorOfTerm);
        }
        keeper.keep(tile, halves.sums, units.ofResult);
    }
    report(keeper, summed.products, tile, open);
}

__global__ void __launch_bounds__(threads, 1) multiplyTiles(const __grid_constant__ Arguments given)
{
    __shared__ cub::Uninitialized<Shared> shared;
    Stock* stocks = shared.Alias().stocks;
    if (threadIdx.x < warps) {
        stocks[threadIdx.x] = {};
    }
    const Formula& formula = given.formula;
    const unsigned places = pinned(Plane::placesOfLane());
    shared.Alias().ring.run(formula, given.jobs, given.target, [&](OpenJob& open, int tile) {
        HalfSums halves(places);
        if (open.productsAhead > 0) {
            halves.startFrom(formula.headStart.sumsOf(open.number, tile));
        }
        Summed summed;
        open.forProductsOf(tile, formula, [&](const Tile& left, const Tile& right) {
            const double product = left.norm * right.norm;
            const unsigned valid = ballotOf(product >= formula.threshold);
            const unsigned exact = ballotOf(product >= formula.limits.exact);
            summed = {summed.products + __popc(valid), summed.needsFp64 || exact != 0};
            halves.add(valid & ~exact, left, right, product >= formula.limits.tail, given.units.ofSums);
        });
        finish(given, open, tile, stocks[threadIdx.x / lanesPerWarp], halves, summed);
    });
}

} // namespace

void launchProduct(const Formula& formula, const Job* jobs, const Target& target, unsigned threadBlocks,
                   cudaStream_t stream)
{
    multiplyTiles<<<threadBlocks, threads, 0, stream>>>({formula, unitsFor(formula, target.keeping), target, jobs});
    check(cudaGetLastError());
}

} // namespace spamm::cuda::mixed
