#include "app/explorer/arguments.h"

#include "ui/files/examples.h"
#include "ui/files/session_file.h"

#include <algorithm>
#include <iostream>

namespace spamm::explorer {
namespace {

/// A session's setting gives way only to an option that was really given. Each is tried at once on `trial`, so that a
/// bad value is refused with its option's name.
void addChanges(cli::Syntax& syntax, const RequestOptions& options, Request& trial, Arguments& arguments)
{
    for (const RequestOption& option : options) {
        syntax.options.push_back(
            {option.name, option.value, option.help, [&trial, &arguments, set = option.set](const std::string& text) {
                 set(trial, text);
                 arguments.changes.emplace_back([set, text](Request& request) { set(request, text); });
             }});
    }
}

void addIterationOptions(cli::Syntax& syntax, Request& request)
{
    for (const RequestOption& option : optionsOf(studyNamed("density"))) {
        const auto set = [&request, set = option.set](const std::string& text) { set(request, text); };
        if (option.name == "--precision") {
            cli::Option& shared = *std::ranges::find(syntax.options, option.name, &cli::Option::name);
            shared.set = [set, ofProduct = shared.set](const std::string& text) {
                ofProduct(text);
                set(text);
            };
        } else if (option.name == "--thresholds") {
            syntax.options.push_back(
                {option.name, option.value, "Iterations: also run once with each, to compare", set});
        } else if (option.name == "--overlap" || option.name == "--occupied" || option.name == "--chemical-potential" ||
                   option.name == "--temperature") {
            syntax.options.push_back({option.name, option.value, "Iterations: " + option.help, set});
        }
    }
    syntax.options.push_back({"--inverse-root", "",
                              "Iterate for the inverse root of A. With --occupied, it is the density matrix",
                              [&request](const std::string&) { request.study = "inverse-root"; }});
}

void takeIteration(const Request& given, const std::optional<Cut>& cut, ui::Session& session)
{
    const bool isRoot = given.study == "inverse-root";
    const std::size_t fillings = given.parameters.count("occupied") + given.parameters.count("chemical-potential");
    if (isRoot && (given.problem.b || fillings > 0 || given.parameters.contains("temperature"))) {
        throw InputError("--inverse-root takes none of --overlap, --occupied, --chemical-potential and --temperature");
    }
    if (fillings > 1) {
        throw InputError("give either --occupied N or --chemical-potential MU");
    }
    if (!session.iteration && !isRoot && fillings == 0) {
        if (given.problem.b || !given.parameters.empty()) {
            throw InputError("--overlap, --temperature and --thresholds need an iteration: give --occupied N, "
                             "--chemical-potential MU or --inverse-root");
        }
        return;
    }
    if (session.problem.layer) {
        throw InputError("a session of a layer has no matrix to iterate on");
    }
    if (cut && cut->kind != Cut::Kind::Threshold && cut->kind != Cut::Kind::Error) {
        throw InputError("an iteration takes either --error R or --threshold TAU");
    }
    ui::IterationSettings settings = session.iteration.value_or(ui::IterationSettings());
    if (isRoot || fillings > 0) {
        settings.job = isRoot ? ui::IterationSettings::Job::InverseRoot : ui::IterationSettings::Job::Density;
    }
    settings.takeFilling(given);
    settings.thresholds = given.numbers("thresholds", settings.thresholds);
    if (cut) {
        settings.aim.kind = cut->kind == Cut::Kind::Threshold ? Aim::Kind::Threshold : Aim::Kind::Error;
        settings.aim.value = cut->value;
    }
    if (given.stepPrecision) {
        settings.aim.precision = given.stepPrecision;
    }
    validate(settings.aim);
    session.iteration = settings;
}

} // namespace

std::optional<Arguments> parseArguments(std::span<const std::string> words)
{
    Arguments arguments;
    const auto addSource = [&arguments](const std::string& text) {
        arguments.sources << ui::shownSource(ui::sourceFrom(ui::shownSource(text)).text);
    };
    cli::Syntax syntax{
        "spamm-explorer",
        "Shows how much of a matrix product SpAMM can skip, at what error, for what gain.",
        cli::sourceHelp(),
        {{"A", "", "The left matrix, a session (.json) or a record (.spamm); by default an example", addSource},
         {"B...", "", "The right matrix (default: A), or more records", addSource}}};
    Request trial;
    trial.problem.b.emplace(); // Whether there is one shows only with the session.
    addChanges(syntax,
               joined({cutOptions(), measuringOptions(), computeOptions(), readOptions(), orderOptions(),
                       symmetryOptions(), transposeOptions()}),
               trial, arguments);
    addIterationOptions(syntax, arguments.iteration);
    syntax.options.push_back(
        {"--structure", "FILE", "Where the rows lie: XYZ, extended XYZ, or a table of points",
         [&arguments](const std::string& text) { arguments.structure = ui::sourceFrom(ui::shownSource(text)).text; }});
    syntax.options.push_back({"--export", "DIR", "Write the figures and their data there, with no window or display",
                              [&arguments](const std::string& text) { arguments.exportFolder = text; }});
    if (!cli::parseArguments(syntax, words, std::cout)) {
        return std::nullopt;
    }
    if (arguments.sources.size() > 1 && std::ranges::any_of(arguments.sources, ui::isSessionPath)) {
        throw InputError("a session holds its own matrices: give either a session or matrices");
    }
    if (!std::ranges::all_of(arguments.sources, ui::isRecordPath) &&
        (arguments.sources.size() > 2 || std::ranges::any_of(arguments.sources, ui::isRecordPath))) {
        throw InputError("give at most two matrices, or only records");
    }
    return arguments;
}

ui::Session sessionOf(const Arguments& arguments)
{
    ui::Session session;
    if (arguments.sources.isEmpty()) {
        session = ui::sessionOf(ui::examples().front());
    } else if (ui::isSessionPath(arguments.sources.front())) {
        session = ui::readSession(arguments.sources.front());
    } else if (ui::isRecordPath(arguments.sources.front())) {
        session.records = arguments.sources;
    } else {
        ui::setSources(session.problem, arguments.sources);
    }
    if (const std::optional<SourceSetting>& overlap = arguments.iteration.problem.b) {
        session.problem.b = {ui::sourceFrom(ui::shownSource(overlap->text)).text, session.problem.a.read};
    }
    Request request = session.request();
    request.cut.reset();
    for (const std::function<void(Request&)>& change : arguments.changes) {
        change(request);
    }
    if (!session.records.isEmpty()) {
        if (request.problem != session.problem || request.measuring != session.measuring ||
            (request.cut && request.cut->needsMatrices()) || !arguments.iteration.parameters.empty()) {
            throw InputError("a record has its own settings; it takes only --ratio, --threshold and --max-error");
        }
        if (ui::isRecordPath(arguments.sources.front())) {
            session.fromRecords = {.pins = true, .cut = !request.cut};
        }
    }
    session.take(request);
    session.structure = arguments.structure.value_or(session.structure);
    takeIteration(arguments.iteration, request.cut, session);
    return session;
}

} // namespace spamm::explorer
