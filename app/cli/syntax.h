#pragma once

#include <functional>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace spamm::cli {

struct Option {
    std::string name;  ///< Such as "--tile", or "A" for an argument that is known by its place.
    std::string value; ///< What the help calls the value of a named option. Empty for a flag.
    std::string help;
    std::function<void(const std::string& text)> set; ///< Throws InputError for a value that it cannot use.
    bool required = false;
};

/// What a program or one of its commands accepts. Describing it as data keeps CLI11, which is slow to compile, in one
/// source file.
struct Syntax {
    std::string name;
    std::string summary;
    std::string footer; ///< Ends the help.
    std::vector<Option> options;
};

/// Hands the arguments, without the program's own name, to the options. Returns false if it has answered --help or
/// --version on `out` instead. Throws InputError.
bool parseArguments(const Syntax& program, std::span<const std::string> arguments, std::ostream& out);

/// As above, for a program whose first argument is one of the commands. Returns which.
std::optional<std::size_t> parseCommand(const Syntax& program, std::span<const Syntax> commands,
                                        std::span<const std::string> arguments, std::ostream& out);

} // namespace spamm::cli
