#include "compute/lab/studies/survey/decay.h"

#include "compute/sources/nonzero_rows.h"

#include <cmath>
#include <numbers>

namespace spamm {
namespace {

using Sampler = std::function<void(double distance, double magnitude)>;

/// `forEach` runs twice, since the bins follow from the furthest distance. None is narrower than `leastWidth`.
std::vector<DecayPoint> binned(const std::function<void(const Sampler&)>& forEach, double bins, double leastWidth)
{
    double furthest = 0.0;
    forEach([&](double distance, double) { furthest = std::max(furthest, distance); });
    const double width = leastWidth > 0.0 ? std::floor(furthest / bins) + leastWidth : furthest / bins;
    const auto binOf = [width](double distance) {
        return width > 0.0 ? static_cast<std::size_t>(distance / width) : 0;
    };
    std::vector<DecayPoint> points(binOf(furthest) + 1);
    std::vector<double> counts(points.size());
    forEach([&](double distance, double magnitude) {
        DecayPoint& point = points[binOf(distance)];
        point = {point.distance + distance, std::max(point.largest, magnitude), point.typical + std::log(magnitude)};
        ++counts[binOf(distance)];
    });
    for (std::size_t bin = 0; bin < points.size(); ++bin) {
        points[bin].distance /= counts[bin];
        points[bin].typical = std::exp(points[bin].typical / counts[bin]);
    }
    std::erase_if(points, [](const DecayPoint& point) { return point.largest == 0.0; });
    return points;
}

} // namespace

std::vector<DecayPoint> decayOf(const SparseGrid<double>& norms)
{
    const auto forEach = [&](const Sampler& sample) {
        for (Index row = 0; row < norms.rows(); ++row) {
            const SparseLine<double> line = norms.row(row);
            for (Index at = 0; at < line.size(); ++at) {
                sample(static_cast<double>(std::abs(line.cols[at] - row)), line.values[at]);
            }
        }
    };
    return binned(forEach, 200, 1.0);
}

std::vector<DecayPoint> decayOf(const MatrixSource& matrix, const Structure& structure, const Progress& progress)
{
    // A prime, so that the rows are not all the same orbital of their molecules.
    const Index samples = std::min<Index>(matrix.rows(), 251);
    const auto forEach = [&](const Sampler& sample) {
        for (Index number = 0; number < samples; ++number) {
            progress.throwIfStopped();
            visitNonzeroRows(matrix, {number * matrix.rows() / samples, 1}, [&](Index row, const SparseRow& entries) {
                const Index site = structure.siteOf(row);
                for (Index at = 0; at < entries.size(); ++at) {
                    if (const double distance = structure.distance(site, structure.siteOf(entries.cols[at]));
                        entries.values[at] != 0.0 && std::isfinite(distance)) {
                        sample(distance, std::abs(entries.values[at]));
                    }
                }
            });
        }
    };
    return binned(forEach, 48, 0.0);
}

std::optional<DecayFit> fitOf(std::span<const DecayPoint> points)
{
    double count = 0.0;
    double sumX = 0.0;
    double sumY = 0.0;
    double sumXX = 0.0;
    double sumXY = 0.0;
    double furthest = 0.0;
    for (const DecayPoint& point : points) {
        if (point.distance > 0.0 && point.largest > 1e-14 * points.front().largest) {
            ++count;
            sumX += point.distance;
            sumY += std::log(point.largest);
            sumXX += point.distance * point.distance;
            sumXY += point.distance * std::log(point.largest);
            furthest = point.distance;
        }
    }
    const double slope = (count * sumXY - sumX * sumY) / (count * sumXX - sumX * sumX);
    if (count < 3 || -slope * furthest < std::numbers::ln10) {
        return std::nullopt;
    }
    return DecayFit{std::exp((sumY - slope * sumX) / count), -1.0 / slope};
}

} // namespace spamm
