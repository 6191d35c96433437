#include "compute/lab/findings_json.h"

#include "compute/lab/request_json.h"

#include <algorithm>

// Each function takes its struct apart, so that a new member does not compile until it is listed here.
#include <sstream>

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
    auto& [targetRatio, validRatio, seconds, speedup, skippingSpeedup, errorRelative, threshold, storedTiles, dropError,
           fastestSeconds, slowestSeconds] = point;
    transfer(json["target_ratio"], targetRatio);
    transfer(json["valid_ratio"], validRatio);
    transfer(json["seconds"], seconds);
    transfer(json["speedup"], speedup);
    transferIfThere(json["skipping_speedup"], skippingSpeedup);
    transfer(json["error_relative"], errorRelative);
    transferIfThere(json["threshold"], threshold);
    transferIfThere(json["stored_tiles"], storedTiles);
    transferIfThere(json["drop_error"], dropError);
    transferIfThere(json["fastest_seconds"], fastestSeconds);
    transferIfThere(json["slowest_seconds"], slowestSeconds);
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

void transfer(const JsonPlace& json, Candidate& candidate)
{
    auto& [tile, precision, reorder, symmetric, threshold, validRatio, seconds, errorRelative] = candidate;
    transfer(json["tile"], tile);
    transfer(json["precision"], precision);
    transfer(json["reorder"], reorder);
    transferIfThere(json["symmetric"], symmetric);
    transferIfThere(json["threshold"], threshold);
    transferIfThere(json["valid_ratio"], validRatio);
    transfer(json["seconds"], seconds);
    transfer(json["error_relative"], errorRelative);
}

void transfer(const JsonPlace& json, Advice& advice)
{
    auto& [aim, device, denseLibrary, candidates, reorderSeconds] = advice;
    transfer(json["error_aim"], aim);
    transfer(json["device"], device);
    transfer(json["dense_library"], denseLibrary);
    transfer(json["candidates"], candidates);
    transfer(json["reorder_seconds"], reorderSeconds);
    if (const auto dense = std::ranges::count_if(candidates, &Candidate::isDense);
        dense > 1 || dense == std::ssize(candidates)) {
        json["candidates"].refuse("a list with SpAMM in it, and at most one dense product");
    }
}

void transfer(const JsonPlace& json, ScalingPoint& point)
{
    auto& [source, n, threshold, validProducts, seconds, peakBytes, errorRelative, denseSeconds, denseBytes] = point;
    transfer(json["source"], source);
    transfer(json["n"], n);
    transfer(json["threshold"], threshold);
    transfer(json["valid_products"], validProducts);
    transfer(json["seconds"], seconds);
    transfer(json["peak_bytes"], peakBytes);
    transfer(json["error_relative"], errorRelative);
    transfer(json["dense_seconds"], denseSeconds);
    transfer(json["dense_bytes"], denseBytes);
}

void transfer(const JsonPlace& json, Scaling& scaling)
{
    auto& [aim, denseLibrary, points, failures] = scaling;
    transfer(json["error_aim"], aim);
    transfer(json["dense_library"], denseLibrary);
    transfer(json["points"], points);
    transferIfThere(json["failures"], failures);
}

void transfer(const JsonPlace& json, TruncationPoint& point)
{
    auto& [delta, a, b, nonzeroRatio, workRatio, product] = point;
    transfer(json["delta"], delta);
    transfer(json["kept_a"], a.kept);
    transfer(json["dropped_a"], a.dropped);
    transfer(json["kept_b"], b.kept);
    transfer(json["dropped_b"], b.dropped);
    transfer(json["nonzero_ratio"], nonzeroRatio);
    transfer(json["work_ratio"], workRatio);
    if (json["seconds"].holds(product.has_value())) {
        auto& [seconds, errorFrobenius, errorRelative] = product ? *product : product.emplace();
        transfer(json["seconds"], seconds);
        transfer(json["error_frobenius"], errorFrobenius);
        transfer(json["error_relative"], errorRelative);
    }
}

void transfer(const JsonPlace& json, TruncationStudy& study)
{
    auto& [library, points, spamm] = study;
    transfer(json["sparse_library"], library);
    transfer(json["truncation"], points);
    transfer(json["dense_library"], spamm.denseLibrary);
    transfer(json["dense_seconds"], spamm.denseSeconds);
    const std::vector<JsonPlace> ofSpamm = json["spamm"].elements(spamm.points.size());
    spamm.points.resize(ofSpamm.size());
    for (std::size_t index = 0; index < ofSpamm.size(); ++index) {
        transfer(ofSpamm[index]["target_ratio"], spamm.points[index].targetRatio);
        transfer(ofSpamm[index]["work_ratio"], spamm.points[index].validRatio);
        transfer(ofSpamm[index]["seconds"], spamm.points[index].seconds);
        transfer(ofSpamm[index]["error_relative"], spamm.points[index].errorRelative);
    }
}

void transfer(const JsonPlace& json, ThresholdPoint& point)
{
    auto& [threshold, precision, errorEstimate, seconds, steps, validProducts, storedTiles] = point;
    transfer(json["threshold"], threshold);
    transfer(json["precision"], precision);
    transfer(json["error_estimate"], errorEstimate);
    transfer(json["seconds"], seconds);
    transfer(json["steps"], steps);
    transfer(json["valid_products"], validProducts);
    transfer(json["stored_tiles"], storedTiles);
}

void transfer(const JsonPlace& json, FailedPoint& point)
{
    auto& [threshold, cause] = point;
    transfer(json["threshold"], threshold);
    transfer(json["cause"], cause);
}

void transfer(const JsonPlace& json, ThresholdSweep& sweep)
{
    auto& [points, failures, eigensolver, denseSeconds] = sweep;
    transfer(json["points"], points);
    transferIfThere(json["failed_points"], failures);
    if (json.isRead() && json["failures"].holds()) {
        // Sessions of version 1 have them as sentences: "at a threshold of 0.1, " and the cause.
        std::vector<std::string> sentences;
        transfer(json["failures"], sentences);
        for (const std::string& sentence : sentences) {
            std::istringstream words(sentence);
            words.ignore(std::ssize(std::string_view("at a threshold of ")));
            FailedPoint& failure = failures.emplace_back();
            words >> failure.threshold;
            std::getline(words.ignore(2), failure.cause);
        }
    }
    transfer(json["dense_library"], eigensolver);
    transfer(json["dense_seconds"], denseSeconds);
}

void transfer(const JsonPlace& json, std::shared_ptr<const Table>& table)
{
    if (!json.holds(table != nullptr)) {
        return;
    }
    std::string name = table ? table->name() : "";
    std::vector<std::string> keys;
    std::vector<std::vector<Value>> rows;
    if (table) {
        std::ranges::transform(table->columns(), std::back_inserter(keys), &Column::key);
        for (std::size_t index = 0; index < table->rows(); ++index) {
            rows.emplace_back(table->row(index).begin(), table->row(index).end());
        }
    }
    transfer(json["name"], name);
    transfer(json["columns"], keys);
    transfer(json["rows"], rows);
    if (keys.empty() || std::ranges::any_of(rows, [&](const auto& row) { return row.size() != keys.size(); })) {
        json["rows"].refuse("lists with a value for each column");
    }
    std::vector<Column> columns;
    std::ranges::transform(keys, std::back_inserter(columns), [](const std::string& key) { return Column{key}; });
    const auto whole = std::make_shared<Table>(name, columns);
    for (std::vector<Value>& row : rows) {
        whole->add(std::move(row));
    }
    table = whole;
}

} // namespace spamm
