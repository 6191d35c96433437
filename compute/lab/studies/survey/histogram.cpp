#include "compute/lab/studies/survey/histogram.h"

namespace spamm {
namespace {

constexpr int histogramBins = 48;

/// The ends are exact.
std::vector<double> logSpaced(double low, double high, int count)
{
    std::vector<double> values(count);
    for (int index = 0; index < count; ++index) {
        values[index] = std::exp(std::lerp(std::log(low), std::log(high), index / (count - 1.0)));
    }
    values.front() = low;
    values.back() = high;
    return values;
}

} // namespace

Histogram histogramOf(const ProductIndex& products, const Progress& progress)
{
    Histogram histogram;
    if (products.positive() == 0) {
        return histogram;
    }
    const double widening = products.largest() < 1.01 * products.smallest() ? 2.0 : 1.0;
    const double pastLargest = justAbove(products.largest());
    histogram.edges = logSpaced(products.smallest() / widening, pastLargest * widening, histogramBins + 1);
    Index remaining = products.positive();
    for (int bin = 0; bin < histogramBins; ++bin) {
        progress.report("Counting products", static_cast<double>(bin) / histogramBins);
        const Index above = products.countValid(histogram.edges[bin + 1]);
        histogram.counts.push_back(remaining - above);
        remaining = above;
    }
    return histogram;
}

} // namespace spamm
