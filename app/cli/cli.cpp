#include "app/cli/cli.h"

#include "app/cli/command.h"
#include "app/cli/options.h"
#include "compute/lab/ranks/run_on_ranks.h"

#include <new>
#include <ostream>

namespace spamm::cli {
namespace {

Syntax programSyntax()
{
    return {"spamm",
            "How much of a matrix product can be skipped, at what error, and for what gain in time?",
            sourceHelp() + R"(

Examples:
  spamm analyze exp:n=4096,v=0.95 --ratio 0.05
  spamm multiply density.mtx overlap.mtx --max-error 1e-4 --output product.npz
  spamm sweep density.mtx --points 32 --csv curve.csv

'spamm COMMAND --help' lists the options of a command.
Exit status: 0 done, 2 bad input or usage, 1 any other failure.)",
            {}};
}

Syntax syntaxOnRanks()
{
    return {"spamm-mpi",
            "Products, inverse roots and density matrices, spread over the ranks of MPI",
            R"(Example:
  mpirun -n 4 spamm-mpi density fock.npz --overlap overlap.npz --occupied 640 --error 1e-5 --output density.npz

'spamm-mpi COMMAND --help' lists the options of a command.
Exit status: 0 done, 2 bad input or usage, 1 any other failure.)",
            {}};
}

void dispatch(std::span<const std::string> arguments, std::ostream& out, Console& console, const mpi::RanksPtr& ranks)
{
    std::vector<std::unique_ptr<Command>> commands;
    if (!ranks) {
        commands.push_back(makeConvert());
    }
    for (const StudyDefinition& study : studies()) {
        if (!ranks || runsOnRanks(study)) {
            commands.push_back(makeStudyCommand(study, ranks));
        }
    }
    bool json = false;
    std::vector<Syntax> syntaxes;
    for (const std::unique_ptr<Command>& command : commands) {
        Syntax& syntax = syntaxes.emplace_back(command->syntax());
        syntax.options.push_back(
            {"--json", "", "Print the result as one JSON object", [&](const std::string&) { json = true; }});
    }
    if (const std::optional<std::size_t> chosen =
            parseCommand(ranks ? syntaxOnRanks() : programSyntax(), syntaxes, arguments, out)) {
        const auto start = std::chrono::steady_clock::now();
        Record record = commands.at(*chosen)->run(console);
        record.add({totalSecondsSince(start)});
        console.clearProgress();
        out << (json ? record.json() : record.text());
    }
    if (!out.flush()) {
        throw std::runtime_error("cannot write to standard output");
    }
}

} // namespace

ExitStatus run(std::span<const std::string> arguments, std::ostream& out, Console& console, const mpi::RanksPtr& ranks)
{
    try {
        const auto work = [&] { dispatch(arguments, out, console, ranks); };
        ranks ? ranks->call(work) : work();
        return ExitStatus::Done;
    } catch (const InputError& error) {
        console.error(error.what());
        return ExitStatus::BadInput;
    } catch (const Cancelled&) {
        console.note("cancelled");
    } catch (const std::bad_alloc&) {
        console.error("out of memory");
    } catch (const std::exception& error) {
        console.error(error.what());
    }
    return ExitStatus::Failed;
}

} // namespace spamm::cli
