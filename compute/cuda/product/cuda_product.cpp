#include "compute/cuda/product/cuda_product.h"

#include "compute/core/norm.h"
#include "compute/cuda/kernels/finishing.h"
#include "compute/cuda/kernels/hopper/product.h"
#include "compute/cuda/kernels/norms.h"
#include "compute/cuda/kernels/portable/curve.h"
#include "compute/cuda/kernels/portable/product.h"
#include "compute/cuda/product/job_queue.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace spamm::cuda {
namespace {

MatrixLayout productLayout(const MatrixLayout& a, const MatrixLayout& b)
{
    return {a.rows, b.cols, a.tile, a.precision == Precision::Fp64 ? Precision::Fp64 : Precision::Fp32};
}

/// A result, with the work space that made it, so that the next product into it allocates nothing.
struct ProductMatrix final : PatchMatrix {
    ProductMatrix(const MatrixLayout& layout, int onDevice) : PatchMatrix(layout, onDevice), queue(onDevice)
    {
        queue.stream().clear(unevenFound.data(), 1);
    }

    Index bytes() const override { return queue.bytesHeld(*this); }

    JobQueue queue;
    Stopwatch stopwatch;
    DeviceArray<KeptTiles> keptInRows;
    DeviceArray<unsigned long long> validInSmall;
    DeviceArray<UnevenTiles> unevenFound{1}; ///< Known from the maps, but finding them belongs to a timed product.
};

Operands operandsOf(const PatchMatrix& a, const PatchMatrix& b, const PatchMatrix& c)
{
    return {a.view(), b.view(), c.view(), a.shape.tile, a.shape.precision};
}

void launchProduct(ProductKernel kernel, const Operands& operands, const Schedule& schedule, cudaStream_t stream)
{
    switch (kernel) {
    case ProductKernel::HopperHalf: hopper::launchHalfProduct(operands, schedule, stream); break;
    case ProductKernel::HopperTf32: hopper::launchTf32Product(operands, schedule, stream); break;
    case ProductKernel::HopperFp64: hopper::launchFp64Product(operands, schedule, stream); break;
    case ProductKernel::HopperSplit: hopper::launchSplitProduct(operands, schedule, stream); break;
    case ProductKernel::HopperCorrectedSplit:
        hopper::launchSplitProduct(operands, schedule, stream);
        hopper::launchCorrectionProduct(operands, hopper::launchCorrectionList(operands, schedule, stream), stream);
        break;
    case ProductKernel::HopperSmall: throw std::logic_error("a small product has no schedule");
    case ProductKernel::WideHalf:
    case ProductKernel::WideTf32: portable::launchWideProduct(operands, schedule, stream); break;
    case ProductKernel::Mma:
    case ProductKernel::Plain: portable::launchProduct(operands, schedule, kernel == ProductKernel::Mma, stream); break;
    }
}

/// Gives C its norms too.
void dropTiles(ProductMatrix& c, const ProductOptions& options, const Interval& patchRows)
{
    const Stream& stream = c.queue.stream();
    const auto [rows, cols, tile, precision] = c.shape;
    c.norms.reserve(c.patches.capacity() * tilesPerPatch(tile));
    c.keptInRows.reserve(patchRows.count);
    launchNorms({c.view()}, {}, tile, precision, stream.get());
    launchDropping(c.view(), patchRows, options.drop, tile, precision, c.keptInRows.data(), stream.get());
}

/// The dropping is timed only where C is not complete without it: if it changes any entries, or if a triangle is still
/// to be mirrored.
ResultFigures finish(ProductMatrix& c, const ProductOptions& options, const Interval& patchRows)
{
    const Stream& stream = c.queue.stream();
    dropTiles(c, options, patchRows);
    if (options.drop > 0.0 || options.upperTriangle) {
        c.stopwatch.stop(stream);
    }
    KeptTiles kept;
    for (const KeptTiles& row : stream.download(c.keptInRows.data(), patchRows.count)) {
        kept = {kept.count + row.count, kept.squaredNorm + row.squaredNorm, kept.squaredDropped + row.squaredDropped};
    }
    c.largestEntry = std::sqrt(kept.squaredNorm);
    return {kept.count, std::sqrt(kept.squaredNorm), std::sqrt(kept.squaredDropped), c.stopwatch.seconds(), {}};
}

Surroundings timing(const PatchMatrix& a, const PatchMatrix& b, const ProductOptions& options, const ProductMatrix& c)
{
    const auto start = [&] {
        c.stopwatch.start(c.queue.stream());
        if (options.renewNorms) {
            launchNorms({a.view(), 0, c.unevenFound.data()}, {b.view(), 0, c.unevenFound.data()}, a.shape.tile,
                        a.shape.precision, c.queue.stream().get());
        }
    };
    return {start, [&] { c.stopwatch.stop(c.queue.stream()); }};
}

JobRequest requestFor(ProductKernel kernel, const ProductOptions& options, Index allRows,
                      const Capabilities& capabilities)
{
    const Interval rows = options.rows.value_or(Interval{0, allRows});
    return {.layout = jobLayoutOf(kernel),
            .threshold = options.threshold,
            .patchRows = {rows.first / patchEdge, ceilDiv(rows.count, patchEdge)},
            .upperTriangle = options.upperTriangle,
            .isChained = capabilities.hopper && jobLayoutOf(kernel) != PortableJobs::layout,
            .mostBytes = options.mostBytes};
}

/// These three return the number of valid products.
Index multiplyScheduled(const PatchMatrix& a, const PatchMatrix& b, ProductKernel kernel, const JobRequest& request,
                        const Surroundings& surroundings, ProductMatrix& c, const Progress& progress)
{
    const Stream& stream = c.queue.stream();
    do {
        const Schedule& schedule = c.queue.prepare(request, c);
        const Operands operands = operandsOf(a, b, c);
        surroundings.before();
        c.queue.queueScheduling(operands);
        launchProduct(kernel, operands, schedule, stream.get());
        surroundings.after();
        c.queue.await(progress, "Multiplying");
    } while (!c.queue.hadRoom(request, c));
    return c.queue.validProducts();
}

Index multiplySmall(const PatchMatrix& a, const PatchMatrix& b, const ProductOptions& options,
                    const Interval& patchRows, const Surroundings& surroundings, ProductMatrix& c)
{
    const Stream& stream = c.queue.stream();
    const Index allRows = ceilDiv(c.shape.rows, patchEdge);
    const Index patches = patchRows.count * ceilDiv(c.shape.cols, patchEdge);
    requireRoom("the product", patches * (4 * c.slotBytes() + c.recordBytes()), options.mostBytes, "GPU");
    c.patchCount = patches;
    c.slots = 4 * patches;
    c.patchRows.reserve(allRows);
    c.patches.reserve(patches);
    c.entries.reserve(c.slots * c.slotBytes());
    c.validInSmall.reserve(1);
    stream.clear(c.validInSmall.data(), 1);
    constexpr int everyByteOfMinusOne = 0xff;
    check(cudaMemsetAsync(c.patches.data(), everyByteOfMinusOne, patches * sizeof(PatchRecord), stream.get()));
    if (patchRows.count < allRows) {
        stream.clear(c.patchRows.data(), allRows);
    }
    const Operands operands = operandsOf(a, b, c);
    surroundings.before();
    hopper::launchSmallProduct(operands,
                               {positiveThreshold(options.threshold), options.upperTriangle,
                                static_cast<int>(patchRows.first), c.validInSmall.data()},
                               stream.get());
    surroundings.after();
    return static_cast<Index>(stream.download(c.validInSmall.data(), 1).front());
}

Index multiplyWith(ProductKernel kernel, const PatchMatrix& a, const PatchMatrix& b, const ProductOptions& options,
                   const JobRequest& request, const Surroundings& surroundings, ProductMatrix& c,
                   const Progress& progress)
{
    return kernel == ProductKernel::HopperSmall ? multiplySmall(a, b, options, request.patchRows, surroundings, c)
                                                : multiplyScheduled(a, b, kernel, request, surroundings, c, progress);
}

/// Schedules every positive product of some rows, for the curve.
Schedule scheduleCurve(const PatchMatrix& a, const PatchMatrix& b, const Interval& patchRows, ProductMatrix& c,
                       const Progress& progress)
{
    const JobRequest request{.layout = PortableJobs::layout, .patchRows = patchRows, .storesEntries = false};
    Schedule schedule;
    do {
        schedule = c.queue.prepare(request, c);
        c.queue.queueScheduling(operandsOf(a, b, c));
        c.queue.await(progress.silent(), {});
    } while (!c.queue.hadRoom(request, c));
    return schedule;
}

} // namespace

void multiplyValid(const PatchMatrix& a, const PatchMatrix& b, const ProductOptions& options,
                   const Capabilities& capabilities, DeviceResult& result, const Progress& progress)
{
    progress.throwIfStopped();
    check(cudaSetDevice(a.device));
    auto& c = reusedOrNew<ProductMatrix>(result, productLayout(a.shape, b.shape), a.device);
    const ProductKernel kernel = chooseProductKernel(a, b, capabilities);
    const JobRequest request = requestFor(kernel, options, a.shape.rows, capabilities);
    const Index validProducts = multiplyWith(kernel, a, b, options, request, timing(a, b, options, c), c, progress);
    result.figures = finish(c, options, request.patchRows);
    result.figures.validProducts = validProducts;
    result.figures.arithmetic = arithmeticOf(kernel, a.shape.precision);
}

void multiplyEmbedded(const PatchMatrix& a, const PatchMatrix& b, const ProductOptions& options,
                      const Capabilities& capabilities, const Embedding& embedding, DeviceResult& result,
                      const Progress& progress)
{
    progress.throwIfStopped();
    auto& c = reusedOrNew<ProductMatrix>(result, productLayout(a.shape, b.shape), a.device);
    c.queue.workOn(embedding.stream);
    c.borrowed = embedding.c;
    JobRequest request = requestFor(embedding.kernel, options, a.shape.rows, capabilities);
    request.premise = embedding.premise;
    request.fillsEveryTile = c.borrowed.has_value();
    request.storesEntries = !c.borrowed;
    multiplyWith(embedding.kernel, a, b, options, request, embedding.surroundings, c, progress);
    if (options.drop > 0.0) {
        dropTiles(c, options, request.patchRows);
    }
}

std::vector<double> skippingErrorsOf(const PatchMatrix& a, const PatchMatrix& b, std::span<const double> thresholds,
                                     const Capabilities& capabilities, const Progress& progress)
{
    constexpr Index mostScratchBytes = Index{256} << 20;
    progress.throwIfStopped();
    const Index points = std::ssize(thresholds);
    std::vector<double> errors(points);
    if (points == 0) {
        return errors;
    }
    check(cudaSetDevice(a.device));
    ProductMatrix c(productLayout(a.shape, b.shape), a.device);
    const Stream& stream = c.queue.stream();
    const DeviceArray<double> deviceThresholds = stream.upload(thresholds);
    const DeviceArray<double> squares(points);
    DeviceArray<double> scratch;

    const Index patchRows = ceilDiv(a.shape.rows, patchEdge);
    Schedule schedule = scheduleCurve(a, b, {0, patchRows}, c, progress);
    const Index height = ceilDiv(patchRows, c.patchCount * points * Index{sizeof(double)} / mostScratchBytes + 1);
    for (Index first = 0; first < patchRows; first += height) {
        const Index rows = std::min(height, patchRows - first);
        if (rows < patchRows) {
            schedule = scheduleCurve(a, b, {first, rows}, c, progress);
        }
        if (c.queue.jobCount() == 0) {
            continue;
        }
        scratch.reserve(points * c.patchCount);
        stream.clear(scratch.data(), points * c.patchCount);
        portable::launchCurve(
            operandsOf(a, b, c), {deviceThresholds.data(), static_cast<int>(points), scratch.data(), squares.data()},
            schedule, c.queue.jobCount(), hasTensorCores(a.shape.precision, capabilities), stream.get());
        c.queue.await(progress.part(static_cast<double>(first) / static_cast<double>(patchRows),
                                    static_cast<double>(first + rows) / static_cast<double>(patchRows)),
                      "Tracing the error curve");
        std::ranges::transform(errors, stream.download(squares.data(), points), errors.begin(), std::plus());
    }
    std::ranges::transform(errors, errors.begin(), [](double square) { return std::sqrt(square); });
    return errors;
}

} // namespace spamm::cuda
