#include "compute/run/run.h"

#include <fmt/core.h>

#include <algorithm>

namespace spamm {
namespace {

void validateProblem(const ProblemSettings& problem, bool needsLayer)
{
    if (problem.layer ? problem.layer->input.empty() || problem.layer->weights.empty() : needsLayer) {
        throw InputError("give both --input and --weights, or an --example");
    }
    if (problem.layer && problem.reorder) {
        throw InputError("a layer cannot be reordered");
    }
    if (!problem.devices.empty()) {
        requireDeviceCount(std::ssize(problem.devices));
    } else if (problem.split) {
        throw InputError("--split needs --devices");
    }
}

void addProblem(const Prepared& prepared, Record& record)
{
    const Analysis& analysis = *prepared.analysis();
    const Problem& problem = analysis.problem();
    const Shape shape = problem.shape();
    record.add({{"a", "A", problem.a->name()},
                {"b", "B", problem.b->name()},
                {"m", "rows of A (m)", shape.m},
                {"k", "columns of A (k)", shape.k},
                {"n", "columns of B (n)", shape.n},
                {"tile", "tile", edgeOf(problem.tile)},
                {"precision", "precision", std::string(nameOf(problem.precision))},
                {"backend", "back end", std::string(nameOf(analysis.device().kind()))},
                {"device", "device", record.device},
                {"flushed_a", "", record.norms.a->flushedEntries},
                {"flushed_b", "", record.norms.b->flushedEntries},
                {"total_products", "tile products", analysis.products().total()},
                {"nonzero_ratio", "non-zero ratio", analysis.nonzeroRatio(), Unit::Percent}});

    const auto warnOfFlushed = [&](const NormMap& map, const MatrixSource& source) {
        if (map.flushedEntries > 0) {
            record.warnings.push_back(fmt::format("{} rounds {} non-zero {} of {} to zero", nameOf(problem.precision),
                                                  map.flushedEntries, map.flushedEntries == 1 ? "entry" : "entries",
                                                  source.name()));
        }
    };
    warnOfFlushed(*record.norms.a, *problem.a);
    if (problem.b != problem.a) {
        warnOfFlushed(*record.norms.b, *problem.b);
    }
}

void addSystem(const Prepared& prepared, Inputs inputs, Record& record)
{
    const Analysis& analysis = *prepared.analysis();
    const Problem& problem = analysis.problem();
    record.add(
        {inputs == Inputs::Overlap ? Field{"overlap", "S", problem.a->name()} : Field{"fock", "F", problem.a->name()}});
    if (record.request.problem.b) {
        record.add({{"overlap", "S", problem.b->name()}});
    }
    record.add({{"n", "rows (n)", problem.a->rows()},
                {"tile", "tile", edgeOf(problem.tile)},
                {"backend", "back end", std::string(nameOf(analysis.device().kind()))},
                {"device", "device", record.device}});
}

void addCut(const Cut& cut, Record& record)
{
    if (cut.kind == Cut::Kind::Ratio) {
        record.add({{"target_ratio", "target ratio", cut.value, Unit::Percent}});
    } else if (cut.kind == Cut::Kind::MaxError) {
        record.add({{"max_error", "maximum skipping error", cut.value}});
    }
    const CutSummary& summary = record.cut.summary;
    record.add({{"threshold", "threshold", summary.threshold},
                {"valid_products", "valid products", summary.validProducts},
                {"valid_ratio", "valid ratio", summary.validRatio, Unit::Percent},
                {"error_bound", "skipping-error bound", summary.errorBound}});
}

/// In what the cut leaves open: the bound for a ratio, the work for a maximum error, and both for a threshold.
bool isBetter(const CutSummary& one, const CutSummary& other, Cut::Kind kind)
{
    const bool lessError = one.errorBound < other.errorBound;
    const bool lessWork = one.validProducts < other.validProducts;
    switch (kind) {
    case Cut::Kind::Ratio: return lessError;
    case Cut::Kind::MaxError:
    case Cut::Kind::Error: return lessWork;
    case Cut::Kind::Threshold: break;
    }
    return (lessError || lessWork) && one.errorBound <= other.errorBound && one.validProducts <= other.validProducts;
}

void addOrder(const Reordering& reordering, Record& record)
{
    record.add({{"order", "order", std::string(reordering.changesOrder() ? "reordered" : "given")}});
    const std::optional<Cut>& cut = record.request.cut;
    const std::optional<CutSummary>& given = record.cut.inGivenOrder;
    if (!cut || !given) {
        return;
    }
    record.add({{"given_valid_ratio", "valid ratio, given order", given->validRatio, Unit::Percent},
                {"given_error_bound", "bound, given order", given->errorBound}});
    if (isBetter(*given, record.cut.summary, cut->kind)) {
        record.notes.emplace_back("the new order is better over the whole range of ratios, but at this cut the given "
                                  "one is; leave out --reorder to use it");
    }
}

} // namespace

void validate(const Request& request)
{
    const StudyDefinition& study = studyNamed(request.study);
    if (request.cut) {
        validate(*request.cut);
    } else if (study.cut == CutUse::Required) {
        throw InputError("say how much to keep, with --ratio R, --threshold TAU or --max-error EPS");
    }
    validateProblem(request.problem, study.needsLayer());
    validateDrop(request.measuring.drop);
    for (const auto& [name, numbers] : request.parameters) {
        const auto parameter = std::ranges::find(study.parameters, name, &Parameter::name);
        if (parameter == study.parameters.end()) {
            throw InputError(fmt::format("{} has no parameter '{}'", study.name, name));
        }
        if (numbers.empty()) {
            throw InputError(fmt::format("the parameter '{}' has no value", name));
        }
        parameter->check(numbers);
    }
    if (study.check) {
        study.check(request);
    }
}

Record run(const Request& request, Preparation& preparation, const Progress& progress, const Listener& listener)
{
    validate(request);
    const StudyDefinition& study = studyNamed(request.study);
    ProblemSettings problem = request.problem;
    if (study.iterates()) {
        problem.precision = Precision::Fp64;
    }
    return run(request, *preparation.prepare(problem, study.reach, progress), progress, listener);
}

Record run(const Request& request, Prepared& prepared, const Progress& progress, const Listener& listener)
{
    validate(request);
    const StudyDefinition& study = studyNamed(request.study);
    if (study.reach == Reach::Matrices) {
        // What does not fit is refused before the search for a threshold.
        prepared.measurement(progress);
    }
    Record record;
    record.request = request;
    record.listener = listener;
    record.device = prepared.devices().name;
    record.notes = notesOf(prepared);
    record.norms = prepared.analysis()->maps();
    record.reordering = prepared.reordering();
    if (study.iterates()) {
        addSystem(prepared, study.inputs, record);
    } else {
        addProblem(prepared, record);
    }
    if (request.cut && study.cut == CutUse::Required) {
        record.cut = prepared.evaluate(*request.cut, request.wanted.cutMaps, progress);
        addCut(*request.cut, record);
    }
    if (record.reordering) {
        addOrder(*record.reordering, record);
    }
    study.run(prepared, record, progress);
    return record;
}

} // namespace spamm
