#include "app/cli/cli.h"
#include "app/cli/interrupt.h"
#include "compute/api/mpi/mpi_transport.h"

#include <unistd.h>

#include <csignal>
#include <iostream>
#include <sstream>
#include <vector>

int main(int argc, char** argv)
{
    using namespace spamm;

    // A write past the limit on file sizes then fails, and is reported and cleaned up like any other.
    std::signal(SIGXFSZ, SIG_IGN);

    int granted = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
    const cli::Interrupt interrupt;
    auto ranks = std::make_shared<mpi::Ranks>(mpi::transportOn(MPI_COMM_WORLD));
    // All ranks have the same to say.
    std::ostringstream unheard;
    const bool speaks = ranks->rank() == 0;
    cli::Console console(speaks ? std::cerr : unheard, speaks && isatty(STDERR_FILENO) != 0, interrupt.token());
    const cli::ExitStatus status =
        cli::run(std::vector<std::string>(argv + 1, argv + argc), speaks ? std::cout : unheard, console, ranks);
    ranks.reset();
    MPI_Finalize();
    interrupt.raiseIfCaught();
    return static_cast<int>(status);
}
