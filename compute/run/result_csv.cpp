#include "compute/run/result_csv.h"

#include "compute/io/output_file.h"

#include <fmt/format.h>

namespace spamm {
namespace {

template <typename T>
void writeGrid(const std::filesystem::path& path, const Grid<T>& map)
{
    OutputFile file(path);
    for (Index row = 0; row < map.rows(); ++row) {
        file.write(fmt::format("{}\n", fmt::join(map.row(row), ",")));
    }
    file.commit();
}

} // namespace

void writeMapCsv(const std::filesystem::path& path, const Grid<double>& map)
{
    writeGrid(path, map);
}

void writeMapCsv(const std::filesystem::path& path, const Grid<std::int32_t>& map)
{
    writeGrid(path, map);
}

void writeSweepCsv(const std::filesystem::path& path, const Sweep& sweep)
{
    std::string text = "target_ratio,threshold,valid_products,valid_ratio,error_bound,skipping_error\n";
    for (const SweepPoint& point : sweep.points) {
        const CutSummary& cut = point.cut.summary;
        text += fmt::format("{},{},{},{},{},{}\n", point.cut.targetRatio, cut.threshold, cut.validProducts,
                            cut.validRatio, cut.errorBound, point.skippingError);
    }
    writeFile(path, text);
}

void writeBenchCsv(const std::filesystem::path& path, const Benchmark& benchmark)
{
    std::string text = "target_ratio,valid_ratio,seconds,speedup,skipping_speedup,error_relative\n";
    for (const BenchPoint& point : benchmark.points) {
        text += fmt::format("{},{},{},{},{},{}\n", point.targetRatio, point.validRatio, point.seconds, point.speedup,
                            point.skippingSpeedup, point.errorRelative ? fmt::to_string(*point.errorRelative) : "");
    }
    writeFile(path, text);
}

} // namespace spamm
