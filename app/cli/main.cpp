#include "app/cli/cli.h"
#include "app/cli/interrupt.h"

#include <unistd.h>

#include <csignal>
#include <iostream>
#include <vector>

int main(int argc, char** argv)
{
    using namespace spamm::cli;

    // A write past the limit on file sizes then fails, and is reported and cleaned up like any other.
    std::signal(SIGXFSZ, SIG_IGN);

    const Interrupt interrupt;
    Console console(std::cerr, isatty(STDERR_FILENO) != 0, interrupt.token());
    const ExitStatus status = run(std::vector<std::string>(argv + 1, argv + argc), std::cout, console);
    interrupt.raiseIfCaught();
    return static_cast<int>(status);
}
