#include "compute/lab/studies/scale/scaling.h"
#include "compute/lab/studies/shared.h"
#include "compute/sources/generators/box_spec.h"
#include "compute/sources/generators/generator_spec.h"
#include "compute/sources/generators/kernel_spec.h"

#include <fmt/format.h>

#include <algorithm>

namespace spamm {
namespace {

void checkSizes(std::span<const double> sizes)
{
    for (const double& size : sizes) {
        soleCount({&size, 1});
    }
}

void checkSeries(const Request& request)
{
    requireErrorAim(request);
    const ProblemSettings& problem = request.problem;
    if (request.parameters.contains("sizes") ? problem.a.isFile() || !problem.series.empty() : problem.series.empty()) {
        throw InputError("give either one generator with --sizes, or several matrices");
    }
}

/// A cube or a square sheet grows along all its sides, and any other box along its first.
std::string resized(const std::string& generator, Index size)
{
    if (isBoxSpec(generator)) {
        BoxSpec box = parseBoxSpec(generator);
        if (box.isEquilateral()) {
            return toText(box.equilateral(size));
        }
        box.cells.front() = size;
        return toText(box);
    }
    if (isKernelSpec(generator)) {
        KernelSpec kernel = parseKernelSpec(generator);
        kernel.points = size;
        return toText(kernel);
    }
    GeneratorSpec spec = parseGeneratorSpec(generator);
    spec.rows = spec.cols = size;
    return toText(spec);
}

std::vector<std::string> sourcesOf(const Request& request)
{
    std::vector<double> sizes = request.numbers("sizes");
    std::ranges::sort(sizes);
    std::vector<std::string> sources = request.problem.series;
    if (sizes.empty()) {
        sources.insert(sources.begin(), request.problem.a.text);
    }
    for (const double size : sizes) {
        sources.push_back(resized(request.problem.a.text, static_cast<Index>(size)));
    }
    return sources;
}

void scale(Prepared& prepared, Record& record, const Progress& progress)
{
    const Request& request = record.request;
    const DevicePtr& device = prepared.analysis()->sharedDevice();
    Scaling scaling{request.cut.value_or(Cut{}).value, {}, {}, {}};
    const std::vector<std::string> sources = sourcesOf(request);
    for (std::size_t index = 0; index < sources.size(); ++index) {
        progress.report("Timing " + sources[index], static_cast<double>(index) / static_cast<double>(sources.size()));
        ProblemSettings settings = request.problem;
        settings.a.text = sources[index];
        settings.b.reset();
        try {
            Preparation own([&](BackendChoice) { return device; });
            addPoint(scaling, own.prepare(settings, Reach::NormMaps, progress.silent())->analysis(), progress.silent());
        } catch (const MemoryError& error) {
            scaling.failures.push_back(fmt::format("left out {}: {}", sources[index], error.what()));
        }
        if (record.listener) {
            record.listener(scaling);
        }
    }
    if (scaling.points.empty()) {
        throw MemoryError(scaling.failures.front());
    }
    record.add({{"tile", "tile", edgeOf(request.problem.tile)},
                {"precision", "precision", std::string(nameOf(request.problem.precision))},
                {"backend", "back end", std::string(nameOf(device->kind()))},
                {"device", "device", record.device}});
    noteOnBaseline(scaling.points.front().denseSeconds, record);
    record.warnings.insert(record.warnings.end(), scaling.failures.begin(), scaling.failures.end());
    report(scaling, record);
}

} // namespace

/// Finds a Scaling, which its listener hears as it grows.
StudyDefinition scaleStudy()
{
    return {.name = "scale",
            .summary = "Measure time and memory against size, at one relative error",
            .details = "The dense product is timed for as long as it takes under 10 s. Examples:\n"
                       "  spamm scale water:cells=4x1x1 --sizes 4,8,16,32,64 --error 1e-6\n"
                       "  spamm scale small.npz medium.npz large.npz --error 1e-6",
            .reach = Reach::NormMaps,
            .inputs = Inputs::Series,
            .cut = CutUse::Optional,
            .parameters = {{"sizes", "N,N,...", "Those of a generator: its rows, or for a box its cells along a side",
                            checkSizes}},
            .csvHelp = "Write the points, as CSV",
            .check = checkSeries,
            .run = scale};
}

} // namespace spamm
