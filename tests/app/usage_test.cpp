#include "compute/lab/devices.h"
#include "tests/app/command_line.h"

namespace spamm::test {
namespace {

using cli::ExitStatus;
using testing::AllOf;
using testing::HasSubstr;

using Usage = ScratchFolder;

void expectRefusal(const Arguments& arguments, std::string_view cause)
{
    const Outcome outcome = runSpamm(arguments);
    EXPECT_EQ(outcome.status, ExitStatus::BadInput) << cause;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(outcome.out, "");
}

TEST_F(Usage, AProductThatUnderflowsInANamedPrecisionIsRefused)
{
    for (const char* matrix : {"exp:n=32,c=1e-25", "exp:n=32,c=1e-42", "exp:n=32,c=1e-60"}) {
        expectRefusal({"multiply", matrix, "--ratio", "1", "--precision", "fp32"}, "underflows in fp32");
    }
    expectRefusal({"multiply", "exp:n=32,c=1e-160", "exp:n=32,c=1e50", "--ratio", "1", "--precision", "fp64"},
                  "below 1e-150 counts as zero");
    expectRefusal({"advise", "exp:n=32,c=1e-160", "--error", "1e-3"}, "underflows");
}

TEST_F(Usage, HelpGoesToStandardOutput)
{
    const Outcome program = runSpamm({"--help"});
    EXPECT_EQ(program.status, ExitStatus::Done);
    EXPECT_THAT(program.out, AllOf(HasSubstr("convert"), HasSubstr("bench"), HasSubstr("Exit status")));
    EXPECT_THAT(runSpamm({"multiply", "--help"}).out,
                AllOf(HasSubstr("--max-error EPS"), HasSubstr("--output"), HasSubstr("signs=random")));
    EXPECT_THAT(runSpamm({"--version"}).out, testing::MatchesRegex("spamm [0-9.]+\n"));
}

TEST_F(Usage, MistakesInTheCommandAreNamed)
{
    expectRefusal({}, "no command");
    expectRefusal({"analyse"}, "unknown command 'analyse'");
    expectRefusal({"analyze", "--ratio", "1"}, "A is required");
    expectRefusal({"analyze", "ones:n=4"}, "--ratio R, --threshold TAU, --max-error EPS or --error R");
    expectRefusal({"analyze", "ones:n=4", "--ratio", "1", "--threshold", "1"}, "only one of");
    expectRefusal({"analyze", "ones:n=4", "--ratio", "1", "--fast"}, "--fast");
    expectRefusal({"sweep", "ones:n=4", "--ratios", "1", "--points", "2"}, "only one of");
    expectRefusal({"bench", "ones:n=4", "--ratios", "1", "--threshold", "2"}, "only one of");
}

TEST_F(Usage, MistakesInAValueAreNamed)
{
    expectRefusal({"analyze", "ones:n=4", "--ratio", "0,5"}, "--ratio: \"0,5\" is not a number");
    expectRefusal({"analyze", "ones:n=4", "--ratio", "7"}, "at most 1");
    expectRefusal({"analyze", "ones:n=4", "--threshold", "-1"}, "not negative");
    expectRefusal({"sweep", "ones:n=4", "--tile", "48"}, "--tile");
    expectRefusal({"sweep", "ones:n=4", "--precision", "fp8"}, "bf16");
    expectRefusal({"sweep", "ones:n=4", "--kernels", "best"}, "portable");
    expectRefusal({"sweep", "ones:n=4", "--header", "true"}, "auto, yes or no");
    expectRefusal({"sweep", "ones:n=4", "--points", "1025"}, "limit of 1024");
    std::string many = "1";
    while (many.size() < 2048) {
        many += ",1";
    }
    expectRefusal({"sweep", "ones:n=4", "--ratios", many}, "1025 ratios are more than the limit of 1024");
    expectRefusal({"truncate", "ones:n=4", "--deltas", many}, "1025 deltas are more than the limit of 1024");
    expectRefusal({"scale", "ones:n=4", "--error", "0.1", "--sizes", many}, "limit of 1024");
    expectRefusal({"inverse-root", "ones:n=4", "--thresholds", many}, "limit of 1024");
    expectRefusal({"sweep", "ones:n=4", "--points", "2.5"}, "whole number");
    expectRefusal({"multiply", "ones:n=4", "--ratio", "1", "--drop", "-1"}, "--drop: the drop tolerance");
    expectRefusal({"bench", "ones:n=4", "--measure", "guess"}, "probe");
    expectRefusal({"bench", "ones:n=4", "--ratios", "0.1,,1"}, "a value is missing");
}

TEST_F(Usage, UnusableMatricesAreBadInput)
{
    expectRefusal({"sweep", pathOf("absent.mtx")}, "absent.mtx");
    expectRefusal({"sweep", "ones:rows=4,cols=5"}, "B needs 5 rows");
    expectRefusal({"multiply", "exp:n=4,c=1e30", "--ratio", "1", "--output", pathOf("c.npy")}, "overflows");
    EXPECT_THAT(fileNames(), testing::IsEmpty());
}

TEST_F(Usage, MapsThatAreTooLargeAreRefused)
{
    expectRefusal({"analyze", "ones:n=20000000", "--ratio", "1"}, "map");
}

TEST_F(Usage, ANoteOfTheReaderComesEvenIfTheCommandThenFails)
{
    EXPECT_THAT(runSpamm({"analyze", save("a.csv", "x,y\n1,2\n"), "--ratio", "1"}).err,
                AllOf(HasSubstr("taken as a header"), HasSubstr("B needs 2 rows")));
}

TEST_F(Usage, AutoSaysWhyItPassedOverTheGpu)
{
    const Outcome outcome = runSpamm({"analyze", "ones:n=4", "--ratio", "1"});
    const std::optional<std::string> reason = whyNoGpu();
    EXPECT_EQ(outcome.err, reason ? "spamm: note: " + *reason + "; using the CPU\n" : "");
}

TEST_F(Usage, NoOutputReplacesAnInput)
{
    const std::string input = save("in.csv", "1");
    for (const Arguments& arguments : {Arguments{"convert", input, input},
                                       {"analyze", "ones:n=1", input, "--ratio", "1", "--norms-b", input},
                                       {"multiply", input, "--ratio", "1", "--output", input},
                                       {"sweep", input, "--csv", input},
                                       {"bench", input, "--csv", input}}) {
        expectRefusal(arguments, "one of the inputs");
    }
    EXPECT_EQ(contentsOf(input), "1");
}

TEST_F(Usage, OutputsAreCheckedBeforeAnyIsWritten)
{
    expectRefusal({"multiply", "ones:n=4", "--ratio", "1", "--workload", pathOf("w.csv"), "--output", pathOf("c.xlsx")},
                  ".npz");
    EXPECT_THAT(fileNames(), testing::IsEmpty());
}

TEST_F(Usage, AnExplicitGpuNeverFallsBackToTheCpu)
{
    const bool hasGpu = makeDevice(BackendChoice::Auto)->kind() == BackendChoice::Cuda;
    const Outcome outcome = runSpamm({"analyze", "ones:n=4", "--ratio", "1", "--backend", "cuda", "--json"});
    EXPECT_EQ(outcome.status, hasGpu ? ExitStatus::Done : ExitStatus::Failed);
    EXPECT_THAT(outcome.out, testing::Not(HasSubstr("\"cpu\"")));
}

TEST_F(Usage, ProgressShowsOnlyOnATerminalAndIsErased)
{
    const Arguments convert{"convert", "ones:n=4", pathOf("out.npy")};
    EXPECT_EQ(runSpamm(convert).err, "");
    EXPECT_THAT(runSpamm(convert, true).err, AllOf(HasSubstr("0% Writing out.npy"), testing::EndsWith("\r\x1b[K")));
}

TEST_F(Usage, ACancelledCommandPrintsNoResult)
{
    const std::stop_source stop;
    stop.request_stop();
    const Outcome outcome =
        runSpamm({"multiply", "ones:n=64", "--ratio", "1", "--backend", "cpu"}, false, stop.get_token());
    EXPECT_EQ(outcome.out, "");
    EXPECT_EQ(outcome.err, "spamm: note: cancelled\n");
}

TEST_F(Usage, ALostResultIsAFailure)
{
    std::ostream closed(nullptr);
    std::ostringstream err;
    cli::Console console(err, false, {});
    EXPECT_EQ(cli::run(Arguments{"analyze", "ones:n=4", "--ratio", "1"}, closed, console), ExitStatus::Failed);
    EXPECT_THAT(err.str(), HasSubstr("standard output"));
}

} // namespace
} // namespace spamm::test
