#include "compute/run/study_csv.h"

#include "compute/io/output_file.h"

#include <fmt/format.h>

namespace spamm {
namespace {

std::string cellOf(const std::optional<double>& figure)
{
    return figure ? fmt::to_string(*figure) : "";
}

std::string lineOf(std::string_view stage, const MeasuredError& error)
{
    return fmt::format("{},{},{},{},{},{},{},{}\n", stage, error.frobenius, cellOf(error.relative), error.max,
                       error.sum, error.mean, error.normExact, error.normApprox);
}

} // namespace

void writeConvCsv(const std::filesystem::path& path, const ConvErrors& errors)
{
    writeFile(path, "stage,error_frobenius,error_relative,error_max,error_sum,error_mean,norm_exact,norm_approx\n" +
                        lineOf("before_mrelu", errors.beforeMrelu) +
                        (errors.afterMrelu ? lineOf("after_mrelu", *errors.afterMrelu) : ""));
}

void writePermutationCsv(const std::filesystem::path& path, const Permutation& permutation)
{
    std::string text = "new_index,old_index\n";
    for (std::size_t place = 0; place < permutation.size(); ++place) {
        text += fmt::format("{},{}\n", place, permutation[place]);
    }
    writeFile(path, text);
}

void writeTruncationCsv(const std::filesystem::path& path, const TruncationStudy& study)
{
    std::string text = "method,status,work_ratio,seconds,error_relative,target_ratio,delta,kept_a,dropped_a,kept_b,"
                       "dropped_b,nonzero_ratio\n";
    for (const TruncationPoint& point : study.points) {
        const std::optional<TruncatedProduct>& product = point.product;
        text +=
            fmt::format("truncation,{},{},{},{},,{},{},{},{},{},{}\n", statusOf(point), point.workRatio,
                        product ? cellOf(product->seconds) : "", product ? cellOf(product->errorRelative) : "",
                        point.delta, point.a.kept, point.a.dropped, point.b.kept, point.b.dropped, point.nonzeroRatio);
    }
    for (const BenchPoint& point : study.spamm.points) {
        text += fmt::format("spamm,ok,{},{},{},{},,,,,,\n", point.validRatio, point.seconds,
                            cellOf(point.errorRelative), point.targetRatio);
    }
    writeFile(path, text);
}

void writeSplitCsv(const std::filesystem::path& path, std::span<const DeviceSplit> splits)
{
    std::string text = "split,device,predicted_load,predicted_imbalance,tile_rows\n";
    for (const DeviceSplit& split : splits) {
        for (Index device = 0; device < std::ssize(split.loads); ++device) {
            text += fmt::format("{},{},{},{},{}\n", nameOf(split.kind), device, split.loads[device], split.imbalance,
                                fmt::join(split.rowsOf(device), " "));
        }
    }
    writeFile(path, text);
}

} // namespace spamm
