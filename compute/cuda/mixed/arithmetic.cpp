#include "compute/cuda/mixed/arithmetic.h"

#include "compute/cuda/kernels/mixed/product.h"
#include "compute/cuda/kernels/mixed/tilewise.h"
#include "compute/cuda/mixed/sliced_factors.h"
#include "compute/device/mixed_limit.h"

#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <numeric>

namespace spamm::cuda::mixed {
namespace {

/// With mixed copies of those operands that are not, whose memory the next result in it reuses.
struct ResultMatrix final : BuiltMatrix {
    using BuiltMatrix::BuiltMatrix;

    Index bytes() const override
    {
        Index sum = BuiltMatrix::bytes() + overflowingPairs.bytes();
        for (const DeviceResult& copy : copies) {
            sum += copy.matrix ? gpuMatrix(*copy.matrix).bytes() : 0;
        }
        return sum;
    }

    /// A pair that finds no room is searched for by each tile, which takes far longer.
    Overflow overflowFor(const MixedMatrix& left)
    {
        constexpr Index mostPairs = 2048;
        // No row is taken to be more than so many times as long as the mean.
        constexpr Index unevenness = 4;
        const Index longest = std::min(
            {ceilDiv(left.shape.cols, patchEdge), mostPairs, 2 * unevenness * left.records / left.patchRows()});
        if (longest <= Overflow::pairsInSharedMemory) {
            return {};
        }
        const auto each = static_cast<int>(std::bit_ceil(static_cast<unsigned>(longest)));
        overflowingPairs.reserve(Index{each} * Overflow::openJobs * mostThreadBlocks());
        return {overflowingPairs.data(), each};
    }

    DeviceArray<int2> overflowingPairs;
    std::chrono::steady_clock::time_point began; ///< Building ends in a wait, so the GPU's clock would add nothing.
    std::array<DeviceResult, 3> copies;
};

struct PackedMatrix final : BuiltMatrix {
    using BuiltMatrix::BuiltMatrix;

    DeviceArray<double> partnerNorm{1};
};

bool canBeMixed(const MatrixLayout& layout)
{
    return layout.tile == tileSize && layout.precision == Precision::Fp64 &&
           layout.cols <= mostPatchesAcross * patchEdge;
}

Limits limitsFor(double threshold)
{
    return {mixedLimitOf(Precision::Fp16, threshold), mixedLimitOf(Precision::Fp32, threshold)};
}

Keeping keepingFor(const Combination& combination)
{
    const double threshold = combination.mixedThreshold.value_or(0.0);
    return {combination.isSymmetric, combination.drop, threshold > 0.0, limitsFor(threshold)};
}

const MixedMatrix& pack(const PatchMatrix& matrix, const Keeping& keeping, PackedMatrix& copy, const Progress& progress)
{
    copy.start(keeping, matrix.slots * (keeping.hasHeads ? 4 : 16) / (keeping.isSymmetric ? 2 : 1));
    copy.setJobs(matrix.patchCount);
    const auto launch = [&](const Target& target, unsigned threadBlocks) {
        launchPacking(matrix.view(), matrix.shape.precision, 0, target, threadBlocks, copy.stream().get());
    };
    copy.build(launch, progress.silent(), {});
    return copy;
}

PackedMatrix& copyFor(const DeviceMatrix& matrix, DeviceResult& copy)
{
    return reusedOrNew<PackedMatrix>(copy, matrix.layout(), gpuMatrix(matrix).device);
}

/// What a result is likely to need, from its operands.
struct Likely {
    Index jobs = 0;
    Index planes = 0;

    void allowFor(const MixedMatrix& operand, const Keeping& keeping)
    {
        const Index stored = operand.tally.keptTiles / (keeping.isSymmetric ? 2 : 1);
        jobs = std::max(jobs, stored / 4);
        planes = std::max(planes, std::isinf(keeping.drop) ? 0 : stored * (keeping.hasHeads ? 1 : exactPlanes));
    }
};

void buildSum(Formula formula, const Keeping& keeping, const Likely& likely, BuiltMatrix& sum, const Progress& progress)
{
    formula.patchRows = {0, sum.patchRows()};
    sum.start(keeping, likely.planes);
    const Job* jobs = sum.listJobs(formula, likely.jobs);
    const auto launch = [&](const Target& target, unsigned threadBlocks) {
        launchSum(formula, jobs, target, threadBlocks, sum.stream().get());
    };
    sum.build(launch, progress.silent(), {});
}

/// Gives every tile of a factor the parts that its largest product needs.
const MixedMatrix& asFactor(const DeviceMatrix& matrix, const DeviceMatrix& partner, Keeping keeping,
                            DeviceResult& copy, const Progress& progress)
{
    if (const MixedMatrix* tiles = asMixed(&matrix); tiles && tiles->hasHeads) {
        return *tiles;
    }
    PackedMatrix& packed = copyFor(matrix, copy);
    double* partnerNorm = packed.partnerNorm.data();
    const Stream& stream = packed.stream();
    if (const MixedMatrix* tiles = asMixed(&partner)) {
        check(cudaMemcpyAsync(partnerNorm, &tiles->tally.largestNorm, sizeof(double), cudaMemcpyHostToDevice,
                              stream.get()));
    } else {
        stream.clear(partnerNorm, 1);
        launchLargestNorm(gpuMatrix(partner).readable().quarters, partnerNorm, stream.get());
    }
    keeping.partnerNorm = partnerNorm;
    if (const MixedMatrix* exact = asMixed(&matrix)) {
        keeping.isSymmetric = keeping.isSymmetric || exact->isSymmetric;
        Formula copied;
        copied.terms[0].rows = exact->rows;
        buildSum(copied, keeping, {exact->records, exact->tally.keptTiles / (keeping.isSymmetric ? 2 : 1)}, packed,
                 progress);
        return packed;
    }
    return pack(*unpackedIfMixed(matrix), keeping, packed, progress);
}

TermRows rowsOf(const Term& term, const Keeping& keeping, DeviceResult& copy, Likely& likely, const Progress& progress)
{
    if (!term.matrix) {
        return {};
    }
    const MixedMatrix* given = asMixed(term.matrix);
    const MixedMatrix& tiles =
        given ? *given : pack(*unpackedIfMixed(*term.matrix), {}, copyFor(*term.matrix, copy), progress);
    likely.allowFor(tiles, keeping);
    return {term.reading == Reading::Transposed ? tiles.transposed : tiles.rows, term.factor};
}

ResultFigures figuresOf(const ResultMatrix& c)
{
    return {.storedTiles = c.tally.keptTiles,
            .norm = std::sqrt(c.tally.squaredNorm),
            .dropError = std::sqrt(c.tally.squaredDropped),
            .seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - c.began).count(),
            .validProducts = c.tally.validProducts,
            .trace = c.tally.trace};
}

} // namespace

bool canMultiply(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options)
{
    return options.precision == Precision::Mixed && std::isnormal(options.threshold) && canBeMixed(a.layout()) &&
           canBeMixed(b.layout());
}

bool canCombine(const Combination& combination)
{
    const bool isMixed = combination.mixedThreshold.value_or(0.0) > 0.0;
    const auto takes = [&](const Term& term) {
        return !term.matrix || (canBeMixed(term.matrix->layout()) && term.reading != Reading::UpperMirrored &&
                                (isMixed || asMixed(term.matrix)));
    };
    return combination.precision == Precision::Fp64 && takes(combination.first) && takes(combination.second);
}

void multiplyAdd(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options,
                 const Combination& combination, DeviceResult& result, const Progress& progress)
{
    progress.throwIfStopped();
    const int device = gpuMatrix(a).device;
    check(cudaSetDevice(device));
    auto& c = reusedOrNew<ResultMatrix>(result, {a.layout().rows, b.layout().cols, tileSize, Precision::Fp64}, device);
    c.began = std::chrono::steady_clock::now();

    const Keeping ofFactors{.isSymmetric = &a == &b && combination.isSymmetric,
                            .drop = options.threshold,
                            .hasHeads = true,
                            .limits = limitsFor(options.threshold)};
    const bool isOneFactor = &a == &b && (!options.renewNorms || ofFactors.isSymmetric);
    const MixedMatrix& left = asFactor(a, b, ofFactors, c.copies[0], progress);
    const MixedMatrix& right = isOneFactor ? left : asFactor(b, a, ofFactors, c.copies[1], progress);

    Keeping keeping = keepingFor(combination);
    keeping.isSymmetric = options.upperTriangle;
    Likely likely;
    likely.allowFor(left, keeping);
    likely.allowFor(right, keeping);
    const Interval rows = options.rows.value_or(Interval{0, c.shape.rows});
    const Formula formula{.left = left.rows,
                          .right = right.rows,
                          .rightTransposed = right.transposed,
                          .threshold = options.threshold,
                          .limits = ofFactors.limits,
                          .factor = combination.first.factor,
                          .terms = {rowsOf(combination.second, keeping, c.copies[2], likely, progress)},
                          .identity = combination.identity,
                          .patchRows = {rows.first / patchEdge, ceilDiv(rows.count, patchEdge)},
                          .headStart = {},
                          .overflow = c.overflowFor(left)};
    const Index panels = c.patchRows() / formula.patchRows.count;
    c.start(keeping, likely.planes / panels, options.mostBytes);
    const Job* jobs = c.listJobs(formula, likely.jobs / panels);
    const auto buildJobs = [&](const Interval& part, const Formula& rest) {
        const auto launch = [&](const Target& target, unsigned threadBlocks) {
            launchProduct(rest, jobs, target, threadBlocks, c.stream().get());
        };
        c.buildPart(part, launch, progress, "Multiplying");
    };
    std::optional<SlicedFactors> sliced;
    if (options.mayAddMore) {
        const Index toCome = std::max<Index>(3 * likely.planes * planeBytes - c.bytes(), 0);
        sliced = SlicedFactors::ifWorthIt(left, right, {formula, {}, {}, keeping.isSymmetric, jobs}, c.records, toCome,
                                          c.stream());
    }
    if (!sliced) {
        buildJobs({0, c.records}, formula);
    }
    for (Index first = 0; sliced && first < c.records; first += sliced->jobsAtOnce()) {
        const Interval part{first, std::min(sliced->jobsAtOnce(), c.records - first)};
        buildJobs(part, sliced->launchHeadStart(part, c.stream()));
    }
    result.figures = figuresOf(c);
    result.figures.arithmetic = sliced
                                    ? "fp16, pairs of fp16 and fp64 on tensor cores (wgmma and mma.sync), by the norms"
                                    : "fp16, pairs of fp16 and fp64 on tensor cores (mma.sync), by the norms";
}

void combine(const Combination& combination, DeviceResult& result, const Progress& progress)
{
    progress.throwIfStopped();
    const int device = gpuMatrix(*combination.first.matrix).device;
    check(cudaSetDevice(device));
    auto& c = reusedOrNew<ResultMatrix>(result, combination.layout(), device);
    c.began = std::chrono::steady_clock::now();

    const Keeping keeping = keepingFor(combination);
    Likely likely;
    std::array<DeviceResult, 2> copies;
    Formula formula;
    formula.terms[0] = rowsOf(combination.first, keeping, copies[0], likely, progress);
    formula.terms[1] = rowsOf(combination.second, keeping, copies[1], likely, progress);
    formula.identity = combination.identity;
    // It may drop nearly all, so a large one starts with a part and grows.
    if (constexpr Index planesOfSmall = Index{1} << 16; keeping.drop > 0.0) {
        likely.planes = std::min(likely.planes, std::max(planesOfSmall, likely.planes / 16));
    }
    buildSum(formula, keeping, likely, c, progress);
    result.figures = figuresOf(c);
}

std::unique_ptr<MixedMatrix> exactTilesOf(const PatchMatrix& matrix)
{
    auto copy = std::make_unique<PackedMatrix>(matrix.shape, matrix.device);
    pack(matrix, {}, *copy, {});
    return copy;
}

double innerProductOf(const MixedMatrix& a, const MixedMatrix& b)
{
    const Stream stream(a.device);
    const Index count = a.patchRows() * partsOfInnerProduct;
    const DeviceArray<double> parts(count);
    launchInnerProducts(a.rows, b.rows, a.isSymmetric && b.isSymmetric, a.patchRows(), parts.data(), stream.get());
    const std::vector<double> sums = stream.download(parts.data(), count);
    return std::reduce(sums.begin(), sums.end());
}

void halveIfSymmetric(DeviceResult& whole, const Progress& progress)
{
    const DeviceMatrix* matrix = whole.matrix.get();
    DeviceResult part;
    combine({.first = {matrix}, .second = {matrix, -1.0, Reading::Transposed}, .drop = INFINITY}, part, progress);
    if (part.figures.dropError == 0.0) {
        DeviceResult half; // The small slab of the other would grow by steps, and overshoot.
        combine({.first = {matrix}, .isSymmetric = true}, half, progress);
        whole = std::move(half);
    }
}

} // namespace spamm::cuda::mixed
