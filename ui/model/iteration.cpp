#include "ui/model/iteration.h"

#include <fmt/format.h>

#include <cmath>

namespace spamm::ui {
namespace {

Request requestWithoutAim(const ProblemSettings& problem, const IterationSettings& settings)
{
    Request request{"density", problem};
    request.problem.precision = Precision::Fp64;
    request.problem.symmetric = false;
    request.problem.transposesB = false;
    request.stepPrecision = settings.aim.precision;
    if (settings.job == IterationSettings::Job::InverseRoot) {
        request.study = "inverse-root";
        request.problem.b.reset();
        return request;
    }
    if (settings.potential) {
        request.parameters["chemical-potential"] = {*settings.potential};
    } else if (settings.occupied) {
        request.parameters["occupied"] = {*settings.occupied};
    }
    if (settings.temperature != 0.0) {
        request.parameters["temperature"] = {settings.temperature};
    }
    return request;
}

} // namespace

void IterationSettings::fill(const BoxSpec& box)
{
    occupied = static_cast<double>(box.occupied());
    potential.reset();
    temperature = box.material.temperature;
}

void IterationSettings::takeFilling(const Request& request)
{
    for (const double count : request.numbers("occupied")) {
        occupied = count;
        potential.reset();
    }
    for (const double energy : request.numbers("chemical-potential")) {
        potential = energy;
        occupied.reset();
    }
    temperature = request.numbers("temperature", {temperature}).front();
}

Request iterationRequest(const ProblemSettings& problem, const IterationSettings& settings)
{
    Request request = requestWithoutAim(problem, settings);
    request.parameters[settings.aim.kind == Aim::Kind::Error ? "error" : "threshold"] = {settings.aim.value};
    request.wanted.stepMaps = true;
    return request;
}

Request thresholdsRequest(const ProblemSettings& problem, const IterationSettings& settings)
{
    Request request = requestWithoutAim(problem, settings);
    request.parameters["thresholds"] = settings.thresholds;
    return request;
}

std::vector<double> thresholdsAround(const Aim& aim)
{
    const double own = aim.kind == Aim::Kind::Error ? aim.value / 10 : aim.value;
    const auto loosest = static_cast<int>(std::clamp(std::round(std::log10(own)) + 3, -9.0, -3.0));
    std::vector<double> thresholds;
    for (int exponent = loosest; exponent > loosest - 6; --exponent) {
        thresholds.push_back(std::stod(fmt::format("1e{}", exponent)));
    }
    return thresholds;
}

StepMaps mapsOf(const Step& step, Index number, const Device& device, const Progress& progress)
{
    SparseGrid<std::int32_t> workload =
        device.instruments().workloadCounter(step.factors)->count(step.threshold, CutMaps::Workload, progress).workload;
    if (step.upperTriangle) {
        workload.keepUpperTriangle();
    }
    const TileMap left = normsOf(step.factors.a);
    return {number, left, step.factors.b == step.factors.a ? left : normsOf(step.factors.b),
            TileMap::of(std::move(workload))};
}

} // namespace spamm::ui
