#include "compute/api/gpu_products.h"

#include "compute/core/norm.h"
#include "compute/cuda/arrays/gpu_arrays.h"
#include "compute/lab/request.h"
#include "compute/matrix/guards/tiny_products.h"
#include "compute/matrix/measuring/reference.h"

namespace spamm::api {
namespace {

bool goTogether(const GpuArray& a, const GpuArray& b, const GpuArray& c)
{
    const auto isBesideC = [&](const GpuArray& array) {
        return array.first && array.gpu == c.gpu && array.stream == c.stream;
    };
    return isBesideC(a) && isBesideC(b) && a.cols == b.rows && c.rows == a.rows && c.cols == b.cols &&
           std::min({a.rows, a.cols, b.cols}) > 0;
}

} // namespace

std::optional<std::vector<std::string>> multiplyArrays(const GpuArray& a, const GpuArray& b, const GpuArray& c,
                                                       const ArrayOptions& options, const Progress& progress)
{
    validate(Cut::threshold(options.threshold));
    validateDrop(options.drop);
    ProblemSettings settings;
    settings.precision = parsePrecision(options.precision);
    if (!goTogether(a, b, c) || !gpuCanDrop(options.drop)) {
        return std::nullopt;
    }
    const std::optional<FlushedEntries> flushed = multiplyGpuArrays(
        {a, b, c, tileSizeOf(options.tile), settings.precision, options.threshold, options.drop}, progress);
    if (!flushed) {
        return std::nullopt;
    }
    std::vector<std::string> warnings;
    for (const auto& [entries, name] : {std::pair(flushed->front(), "A"), std::pair(flushed->back(), "B")}) {
        if (entries > 0) {
            warnings.push_back(flushWarning(settings.precision, entries, name));
        }
    }
    return warnings;
}

std::unique_ptr<DeviceMatrix> productOnDevice(const Analysis& analysis, double threshold, double drop,
                                              const Progress& progress)
{
    const Problem& problem = analysis.problem();
    const LoadedOperands operands = loadOperands(analysis.device(), problem, analysis.maps(), progress);
    Product product;
    analysis.device().multiply(*operands.a, *operands.b,
                               {.threshold = threshold, .drop = drop, .precision = problem.precision}, product,
                               progress);
    requireFinite(product.figures.norm, problem.precision);
    return std::move(product.matrix);
}

bool gpuCanDrop(double drop)
{
    return drop == 0.0 || drop >= smallestTileNorm;
}

} // namespace spamm::api
