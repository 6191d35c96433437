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

} // namespace

std::optional<Arguments> parseArguments(std::span<const std::string> words)
{
    Arguments arguments;
    const auto addSource = [&arguments](const std::string& text) {
        arguments.sources << ui::shownSource(ui::sourceFrom(ui::shownSource(text)).text);
    };
    cli::Syntax syntax{"spamm-explorer",
                       "Shows how much of a matrix product SpAMM can skip, at what error, for what gain.",
                       cli::sourceHelp(),
                       {{"A", "", "The left matrix, or a saved session (.json); by default an example", addSource},
                        {"B", "", "The right matrix (default: A)", addSource}}};
    Request trial;
    addChanges(syntax, joined({cutOptions(), measuringOptions(), computeOptions(), readOptions(), orderOptions()}),
               trial, arguments);
    syntax.options.push_back({"--export", "DIR", "Write the figures and their data there, with no window or display",
                              [&arguments](const std::string& text) { arguments.exportFolder = text; }});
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
    if (arguments.sources.isEmpty()) {
        session = ui::sessionOf(ui::examples().front());
    } else if (ui::isSessionPath(arguments.sources.front())) {
        session = ui::readSession(arguments.sources.front());
    } else {
        ui::setSources(session.problem, arguments.sources);
    }
    Request request = session.request();
    request.cut.reset();
    for (const std::function<void(Request&)>& change : arguments.changes) {
        change(request);
    }
    session.take(request);
    return session;
}

} // namespace spamm::explorer
