#include "compute/lab/studies/conv/tensor_source.h"

#include "compute/core/parallel.h"
#include "compute/io/numpy/npy.h"
#include "compute/io/read_limits.h"
#include "compute/io/text/number_text.h"
#include "compute/sources/generators/generator_formula.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace spamm {
namespace {

struct TensorSpec {
    bool rectified = false;
    std::vector<Index> shape;
    double decay = 1.0;
    std::uint64_t seed = 0;
};

TensorSpec parseTensorSpec(std::string_view text)
{
    const auto refusal = [text](std::string_view cause) { return InputError(fmt::format("{}: {}", text, cause)); };
    const std::vector<std::string_view> parts = partsOf(text.substr(text.find(':') + 1), ',');
    TensorSpec spec{text.starts_with("relu:"), {}};
    for (const std::string_view size : partsOf(parts.front(), 'x')) {
        spec.shape.push_back(parseWholeNumber(size).value_or(0));
    }
    if (spec.shape.size() != 4 || std::ranges::min(spec.shape) < 1) {
        throw refusal("the shape must be four positive whole numbers, such as 1x128x28x28");
    }
    for (const std::string_view setting : std::span(parts).subspan(1)) {
        const std::string_view value = setting.substr(setting.find('=') + 1);
        if (const double decay = parseNumber(value).value_or(0.0);
            setting.starts_with("decay=") && decay > 0.0 && decay <= 1.0) {
            spec.decay = decay;
        } else if (const Index seed = parseWholeNumber(value).value_or(-1); setting.starts_with("seed=") && seed >= 0) {
            spec.seed = seed;
        } else {
            throw refusal(fmt::format("{} is neither decay=X, above 0 and at most 1, nor seed=N", excerpt(setting)));
        }
    }
    return spec;
}

Tensor generate(std::string_view text, const Progress& progress)
{
    const TensorSpec spec = parseTensorSpec(text);
    requireRoomToRead(text,
                      std::accumulate(spec.shape.begin(), spec.shape.end(), double{sizeof(double)},
                                      [](double bytes, Index size) { return bytes * static_cast<double>(size); }));
    const Index planes = spec.shape[0] * spec.shape[1];
    const Index area = spec.shape[2] * spec.shape[3];
    const Scatter scatter(1.0, true, spec.seed);
    Tensor tensor{spec.shape, std::vector<double>(planes * area)};
    parallelFor(planes, progress, "Generating a tensor", [&](Index plane) {
        const double scale = std::pow(spec.decay, static_cast<double>(plane % spec.shape[1]));
        const std::uint64_t key = scatter.rowKey(plane);
        for (Index at = 0; at < area; ++at) {
            const double entry = scatter.apply(scale, key, at);
            tensor.values[plane * area + at] = spec.rectified ? std::max(entry, 0.0) : entry;
        }
    });
    return tensor;
}

} // namespace

bool isTensorSpec(std::string_view text)
{
    return text.starts_with("random:") || text.starts_with("relu:");
}

NamedTensor openTensor(std::string_view specOrPath, const Progress& progress)
{
    Tensor tensor = isTensorSpec(specOrPath) ? generate(specOrPath, progress) : readNpy(specOrPath, progress);
    if (tensor.shape.size() != 4 || tensor.values.empty()) {
        throw InputError(fmt::format("{} has the shape ({}); a convolution needs four dimensions, none of them empty: "
                                     "NCHW for the input and OIHW for the weights",
                                     specOrPath, fmt::join(tensor.shape, ", ")));
    }
    return {std::string(specOrPath), std::make_shared<const Tensor>(std::move(tensor))};
}

} // namespace spamm
