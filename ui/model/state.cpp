#include "ui/model/state.h"

#include <algorithm>
#include <cmath>
#include <new>

namespace spamm::ui {
namespace {

/// Of few enough for the GUI thread. Later ones weigh more, so that their order matters.
double meanLogarithm(std::span<const double> norms)
{
    const Index count = std::min<Index>(std::ssize(norms), 4096);
    double sum = 0.0;
    for (Index at = 0; at < count; ++at) {
        sum += static_cast<double>(count + at) * std::log(norms[at * std::ssize(norms) / count]);
    }
    return count > 0 ? sum / static_cast<double>(count * count) : 0.0;
}

} // namespace

MatrixTraits MatrixTraits::of(const Prepared& prepared)
{
    const Analysis& analysis = *prepared.analysis();
    return {analysis.problem().shape(), analysis.products().largest(),
            meanLogarithm(analysis.maps().a->norms.values()) + 2.0 * meanLogarithm(analysis.maps().b->norms.values())};
}

bool MatrixTraits::resembles(const MatrixTraits& other) const
{
    constexpr double tolerance = 1e-9;
    return shape == other.shape && std::abs(largestProduct - other.largestProduct) <= tolerance * largestProduct &&
           std::abs(normSample - other.normSample) <= tolerance;
}

bool Session::has(Study study) const
{
    if (iteration && study != Study::Reordering) {
        return false;
    }
    switch (study) {
    case Study::Convolution: return problem.layer.has_value();
    case Study::Reordering: return problem.reorder;
    case Study::Truncation: return studies.truncation;
    case Study::Scaling: return studies.scaling && !problem.layer;
    case Study::Devices: break;
    }
    return studies.devices.has_value();
}

Request Session::request() const
{
    Request request = productRequest(problem, cut, measuring);
    request.namesPrecision = namesPrecision;
    return request;
}

void Session::take(const Request& request)
{
    problem = request.problem;
    cut = request.cut.value_or(cut);
    measuring = request.measuring;
    namesPrecision = request.namesPrecision;
}

DenseTiming State::denseBaselineOf(const Curves& run) const
{
    const auto timingOf = [](const Curves& one) {
        return one.benchmark ? DenseTiming{one.benchmark->denseLibrary, one.benchmark->denseSeconds} : DenseTiming{};
    };
    DenseTiming fastest = timingOf(run);
    const auto consider = [&](const Curves& other) {
        if (DenseTiming timing = timingOf(other);
            timing.seconds && timing.seconds < fastest.seconds && other.sharesDenseCallWith(run)) {
            fastest = std::move(timing);
        }
    };
    std::ranges::for_each(session.pins, consider);
    if (results) {
        consider(results->curves);
    }
    return fastest;
}

const Prepared* State::prepared() const
{
    if (iteration) {
        return iteration->prepared.get();
    }
    return results ? results->prepared.get() : nullptr;
}

Notice Notice::of(const std::exception& error)
{
    if (const auto* needed = dynamic_cast<const ChoiceNeeded*>(&error)) {
        return {Kind::BadInput, error.what(), needed->choices()};
    }
    if (dynamic_cast<const InputError*>(&error)) {
        return {Kind::BadInput, error.what()};
    }
    if (dynamic_cast<const DeviceError*>(&error)) {
        return {Kind::Device, error.what()};
    }
    if (dynamic_cast<const MemoryError*>(&error)) {
        return {Kind::Memory, error.what()};
    }
    if (dynamic_cast<const std::bad_alloc*>(&error)) {
        return {Kind::Memory, "out of memory"};
    }
    return {Kind::Failure, error.what()};
}

} // namespace spamm::ui
