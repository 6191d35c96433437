#include "app/explorer/arguments.h"

#include "ui/files/examples.h"
#include "ui/files/session_file.h"

#include <algorithm>
#include <iostream>

namespace spamm::explorer {
namespace {

/// A session's setting gives way only to an option that was really given.
template <typename Value>
void whenGiven(cli::Syntax& syntax, std::string_view name, const Value& parsed, std::optional<Value>& given)
{
    cli::Option& option = *std::ranges::find(syntax.options, name, &cli::Option::name);
    option.set = [parse = option.set, &parsed, &given](const std::string& text) {
        parse(text);
        given = parsed;
    };
}

} // namespace

std::optional<Arguments> parseArguments(std::span<const std::string> words)
{
    Arguments arguments;
    const auto addSource = [&arguments](const std::string& text) {
        arguments.sources << ui::SourceSetting::from(QString::fromStdString(text)).text;
    };
    cli::Syntax syntax{"spamm-explorer",
                       "Shows how much of a matrix product SpAMM can skip, at what error, for what gain.",
                       cli::sourceHelp(),
                       {{"A", "", "The left matrix, or a saved session (.json); by default an example", addSource},
                        {"B", "", "The right matrix (default: A)", addSource}}};
    cli::ComputeOptions compute;
    cli::addCutOptions(syntax, arguments.cut);
    cli::addComputeOptions(syntax, compute);
    whenGiven(syntax, "--tile", compute.tile, arguments.tile);
    whenGiven(syntax, "--precision", compute.precision, arguments.precision);
    whenGiven(syntax, "--backend", compute.backend, arguments.backend);
    syntax.options.push_back({"--export", "DIR", "Write the figures and their data there, with no window or display",
                              [&arguments](const std::string& text) { arguments.exportFolder = text; }});
    cli::addReadOptions(syntax, arguments.read);
    if (!cli::parseArguments(syntax, words, std::cout)) {
        return std::nullopt;
    }
    if (arguments.sources.size() > 1 && std::ranges::any_of(arguments.sources, ui::isSessionPath)) {
        throw InputError("a session holds its own matrices: give either a session or matrices");
    }
    return arguments;
}

ui::Session sessionOf(const Arguments& arguments)
{
    ui::Session session;
    ui::ProblemSettings& problem = session.problem;
    if (arguments.sources.isEmpty()) {
        session = ui::sessionOf(ui::examples().front());
    } else if (ui::isSessionPath(arguments.sources.front())) {
        session = ui::readSession(arguments.sources.front());
    } else {
        problem.setSources(arguments.sources);
        problem.a.read = arguments.read;
        if (problem.b) {
            problem.b->read = arguments.read;
        }
    }
    session.cut = arguments.cut.value_or(session.cut);
    problem.tile = arguments.tile.value_or(problem.tile);
    problem.precision = arguments.precision.value_or(problem.precision);
    problem.backend = arguments.backend.value_or(problem.backend);
    return session;
}

} // namespace spamm::explorer
