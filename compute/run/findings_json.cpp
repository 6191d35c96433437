#include "compute/run/findings_json.h"

// Each function takes its struct apart, so that a new member does not compile until it is listed here.
namespace spamm {

void transfer(const JsonPlace& json, RatioPoint& point)
{
    auto& [targetRatio, summary] = point;
    auto& [threshold, validProducts, validRatio, errorBound] = summary;
    transfer(json["target_ratio"], targetRatio);
    transfer(json["threshold"], threshold);
    transfer(json["valid_products"], validProducts);
    transfer(json["valid_ratio"], validRatio);
    transfer(json["error_bound"], errorBound);
}

void transfer(const JsonPlace& json, BenchPoint& point)
{
    auto& [targetRatio, validRatio, seconds, speedup, skippingSpeedup, errorRelative, threshold, storedTiles,
           dropError] = point;
    transfer(json["target_ratio"], targetRatio);
    transfer(json["valid_ratio"], validRatio);
    transfer(json["seconds"], seconds);
    transfer(json["speedup"], speedup);
    transferIfThere(json["skipping_speedup"], skippingSpeedup);
    transfer(json["error_relative"], errorRelative);
    transferIfThere(json["threshold"], threshold);
    transferIfThere(json["stored_tiles"], storedTiles);
    transferIfThere(json["drop_error"], dropError);
}

void transfer(const JsonPlace& json, Benchmark& benchmark)
{
    auto& [device, arithmetic, denseLibrary, denseSeconds, fullSeconds, points] = benchmark;
    transfer(json["device"], device);
    transferIfThere(json["arithmetic"], arithmetic);
    transfer(json["dense_library"], denseLibrary);
    transfer(json["dense_seconds"], denseSeconds);
    transferIfThere(json["full_seconds"], fullSeconds);
    transfer(json["points"], points);
}

} // namespace spamm
