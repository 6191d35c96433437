#include "app/cli/syntax.h"

#include "compute/core/errors.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace spamm::cli {
namespace {

void describe(CLI::App& app, const Syntax& syntax)
{
    app.footer(syntax.footer);
    for (const Option& option : syntax.options) {
        const bool named = option.name.starts_with('-');
        const auto set = [&option, named](const std::string& text) {
            try {
                option.set(text);
            } catch (const InputError& error) {
                throw InputError(named ? fmt::format("{}: {}", option.name, error.what()) : error.what());
            }
        };
        if (named && option.value.empty()) {
            app.add_flag_callback(option.name, [set] { set(""); }, option.help);
        } else if (option.name.ends_with("...")) {
            const auto setEach = [set](const std::vector<std::string>& texts) { std::ranges::for_each(texts, set); };
            app.add_option_function<std::vector<std::string>>(option.name.substr(0, option.name.find('.')), setEach,
                                                              option.help)
                ->type_name("")
                ->delimiter('\0');
        } else {
            app.add_option_function<std::string>(option.name, set, option.help)
                ->type_name(option.value)
                ->required(option.required);
        }
    }
}

bool parse(CLI::App& app, const Syntax& program, std::span<const std::string> arguments, std::ostream& out)
{
    app.set_version_flag("--version", program.name + " " SPAMM_VERSION, "Print the version and exit");
    describe(app, program);
    try {
        app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::Success& answer) {
        app.exit(answer, out, out);
        return false;
    } catch (const CLI::ParseError& error) {
        const std::vector<CLI::App*> chosen = app.get_subcommands();
        throw InputError(fmt::format("{}; see '{}{} --help'", error.what(), program.name,
                                     chosen.empty() ? "" : " " + chosen.front()->get_name()));
    }
    return true;
}

} // namespace

bool parseArguments(const Syntax& program, std::span<const std::string> arguments, std::ostream& out)
{
    CLI::App app(program.summary, program.name);
    return parse(app, program, arguments, out);
}

std::optional<std::size_t> parseCommand(const Syntax& program, std::span<const Syntax> commands,
                                        std::span<const std::string> arguments, std::ostream& out)
{
    CLI::App app(program.summary, program.name);
    std::string names;
    for (const Syntax& command : commands) {
        describe(*app.add_subcommand(command.name, command.summary), command);
        names += (names.empty() ? "" : ", ") + command.name;
    }
    const std::string first = arguments.empty() ? "" : arguments.front();
    const auto chosen = std::ranges::find(commands, first, &Syntax::name);
    if (chosen == commands.end() && !first.starts_with('-')) {
        throw InputError(fmt::format("{}: choose one of {}; see '{} --help'",
                                     first.empty() ? "no command" : "unknown command '" + first + "'", names,
                                     program.name));
    }
    app.require_subcommand(1);
    if (!parse(app, program, arguments, out)) {
        return std::nullopt;
    }
    return std::ranges::find(commands, app.get_subcommands().front()->get_name(), &Syntax::name) - commands.begin();
}

} // namespace spamm::cli
