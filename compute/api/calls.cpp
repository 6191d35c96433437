#include "compute/api/calls.h"

#include "compute/matrix/multiply.h"
#include "compute/matrix/ranks/on_ranks.h"
#include "compute/solvers/populations.h"
#include "compute/sources/host_arrays.h"
#include "spamm/spamm.h"

#include <fmt/format.h>

#include <chrono>

namespace spamm::api {
namespace {

std::vector<Cut> cutsIn(const Options& options)
{
    std::vector<Cut> cuts;
    const auto add = [&cuts](Cut::Kind kind, const std::optional<double>& value) {
        if (value) {
            cuts.push_back({kind, *value});
        }
    };
    add(Cut::Kind::Error, options.error);
    add(Cut::Kind::Threshold, options.threshold);
    add(Cut::Kind::Ratio, options.ratio);
    add(Cut::Kind::MaxError, options.maxError);
    return cuts;
}

engine::Answer timed(const std::function<engine::Answer()>& call)
{
    const auto start = std::chrono::steady_clock::now();
    engine::Answer answer = call();
    answer.report.add({totalSecondsSince(start)});
    return answer;
}

engine::Copies copiesFor(const engine::Matrix& first, const std::optional<engine::Matrix>& pattern)
{
    if (pattern) {
        first.requirePattern(*pattern);
    }
    return first.entries()->isSparse() && !pattern ? engine::Copies::Sparse : engine::Copies::Whole;
}

engine::Matrix returned(const engine::Matrix& result, const std::optional<engine::Matrix>& pattern)
{
    return result.isKept() && !pattern ? result : result.onHost(pattern, {});
}

} // namespace

engine::Settings placementFrom(const Options& options, const engine::Matrix* first, const mpi::RanksPtr& ranks)
{
    if (first) {
        requireShape(first->name(), first->rows(), first->cols());
    }
    const BackendChoice backend = parseBackendChoice(options.backend);
    return {.device =
                ranks ? spreadDeviceFor(ranks, backend, options.gpu) : engine::deviceFor(backend, options.gpu, first),
            .tile = options.tile ? std::optional(tileSizeOf(*options.tile)) : std::nullopt,
            .precision = options.precision ? std::optional(parsePrecision(*options.precision)) : std::nullopt,
            .reorder = options.reorder};
}

engine::Settings productSettingsFrom(const Options& options, const engine::Matrix& first)
{
    const std::vector<Cut> cuts = cutsIn(options);
    if (cuts.size() != 1) {
        throw InputError("say how much to keep with exactly one of error, threshold, ratio and max_error");
    }
    if (options.pattern) {
        throw InputError("a pattern is for the result of an iteration");
    }
    if (parseMethod(options.method) != Method::Auto) {
        throw InputError("a method is for a density matrix");
    }
    engine::Settings settings = placementFrom(options, &first);
    settings.cut = cuts.front();
    settings.measuring = {options.drop, parseMeasure(options.measure)};
    settings.symmetric = options.symmetric;
    return settings;
}

engine::Settings iterationSettingsFrom(const Options& options, const engine::Matrix* first, const mpi::RanksPtr& ranks)
{
    const std::vector<Cut> cuts = cutsIn(options);
    if (cuts.size() != 1 || options.ratio || options.maxError) {
        throw InputError("an iteration takes exactly one of error and threshold");
    }
    if (options.drop != 0.0 || parseMeasure(options.measure) != Measure::None) {
        throw InputError("drop and measure are for products: an iteration chooses what to drop, and checks itself");
    }
    if (options.symmetric) {
        throw InputError("symmetric is for products: an iteration uses symmetry by itself");
    }
    engine::Settings settings = placementFrom(options, first, ranks);
    settings.cut = cuts.front();
    return settings;
}

engine::Matrix keep(const engine::Matrix& matrix, const Options& options, const Progress& progress)
{
    const engine::Settings settings = placementFrom(options, &matrix);
    const Precision type = settings.precision.value_or(matrix.type());
    if (type != Precision::Fp32 && type != Precision::Fp64) {
        throw InputError(fmt::format("a Matrix is kept in fp32 or fp64, not in '{}'", nameOf(type)));
    }
    const OneThreadIfSmall threads(matrix.rows() * matrix.cols());
    const engine::Matrix ordered =
        engine::inWorkingOrder(matrix, matrix, settings, engine::Work::Product, progress).first;
    return engine::Matrix(ordered.entries(), type, ordered.order())
        .kept(settings.device, settings.tileFor(matrix), progress);
}

engine::Answer analyze(const engine::Matrix& a, const engine::Matrix& b, const Options& options)
{
    return timed([&] { return engine::analyze(a, b, productSettingsFrom(options, a), {}); });
}

engine::Answer multiply(const engine::Matrix& a, const engine::Matrix& b, const Options& options)
{
    return timed([&] {
        engine::Answer answer = engine::multiply(a, b, productSettingsFrom(options, a), {});
        answer.matrix = a.isKept() ? answer.matrix : answer.matrix.onHost({});
        return answer;
    });
}

engine::Answer inverseRoot(const engine::Matrix& overlap, const std::optional<engine::Matrix>& pattern,
                           const Options& options)
{
    if (parseMethod(options.method) == Method::Dense) {
        throw InputError("the dense method is for a density matrix");
    }
    return timed([&] {
        engine::Answer answer =
            engine::inverseRootOf(overlap, iterationSettingsFrom(options, &overlap), copiesFor(overlap, pattern), {});
        answer.matrix = returned(answer.matrix, pattern);
        return answer;
    });
}

Filling fillingOf(std::optional<double> occupied, std::optional<double> potential, double temperature)
{
    if (occupied.has_value() == potential.has_value()) {
        throw InputError("give exactly one of the occupied orbitals and the chemical potential");
    }
    return {occupied.value_or(0.0), temperature, potential};
}

engine::Solver solverFrom(const Options& options, const std::optional<engine::Matrix>& overlap,
                          const engine::Matrix* first)
{
    return {overlap, iterationSettingsFrom(options, first), parseMethod(options.method)};
}

DensityWithMore density(const std::function<engine::Solver()>& solver, const engine::Matrix& fock,
                        const Filling& filling, const std::optional<engine::Matrix>& pattern)
{
    const engine::Copies copies = copiesFor(fock, pattern);
    const engine::Answer answer = timed([&]() -> engine::Answer {
        engine::Answer found = solver().density(fock, filling, false, copies, {});
        found.matrix = returned(found.matrix, pattern);
        return found;
    });
    const auto energyDensity = [=] {
        return returned(solver().density(fock, filling, true, copies, {}).energyDensity.value_or(fock), pattern);
    };
    const auto populations = [=] {
        const std::string json = jsonOf(answer.report);
        return engine::populationsOf(answer.matrix, solver().overlap(), figureIn(json, "trace"),
                                     figureIn(json, "error_estimate"), {});
    };
    return {answer, energyDensity, populations};
}

} // namespace spamm::api
