#pragma once

#include "app/cli/cli.h"
#include "tests/compute/io/scratch_folder.h"

#include <sstream>

namespace spamm::test {

using Arguments = std::vector<std::string>;

struct Outcome {
    cli::ExitStatus status = cli::ExitStatus::Failed;
    std::string out;
    std::string err;
};

/// Runs `spamm` within the test's own process.
inline Outcome runSpamm(const Arguments& arguments, bool onTerminal = false, const std::stop_token& stop = {})
{
    std::ostringstream out;
    std::ostringstream err;
    cli::Console console(err, onTerminal, stop);
    const cli::ExitStatus status = cli::run(arguments, out, console);
    return {status, out.str(), err.str()};
}

} // namespace spamm::test
