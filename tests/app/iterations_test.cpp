#include "tests/app/command_line.h"

#include "compute/io/open_source.h"
#include "tests/support/eigenproblems.h"
#include "tests/support/matrices.h"

#include <nlohmann/json.hpp>
#include <numbers>

namespace spamm::test {
namespace {

using cli::ExitStatus;
using nlohmann::json;
using testing::HasSubstr;

constexpr const char* fock = "water:cells=2x1x1";
constexpr const char* overlap = "water:cells=2x1x1,matrix=overlap";

Matrix matrixAt(const std::string& source)
{
    return readAll(*openSource(source, {}, {}).source);
}

struct IterationCommands : ScratchFolder {
    static json reportOf(Arguments arguments)
    {
        arguments.insert(arguments.end(), {"--backend", "cpu", "--json"});
        const Outcome outcome = runSpamm(arguments);
        EXPECT_EQ(outcome.status, ExitStatus::Done) << outcome.err;
        return json::parse(outcome.out);
    }
};

TEST_F(IterationCommands, AdviceOnADensityMatrixNamesTheFasterMethodInACommandThatRuns)
{
    const json advice = reportOf({"advise", fock, "--overlap", overlap, "--occupied", "256", "--error", "1e-5"});
    EXPECT_EQ(advice["rates"], "measured");
    const bool productsWin = advice["seconds"] < advice["expected_dense_seconds"];
    EXPECT_EQ(advice["method"], productsWin ? "spamm" : "dense");
    EXPECT_EQ(advice["break_even_rows"] <= advice["n"], productsWin);
    std::istringstream command(advice["command"].get<std::string>().substr(std::size("spamm")) + " --json");
    const Outcome run = runSpamm({std::istream_iterator<std::string>(command), {}});
    ASSERT_EQ(run.status, ExitStatus::Done) << run.err;
    EXPECT_EQ(json::parse(run.out)["method"], advice["method"]);
}

TEST_F(IterationCommands, DensityWritesItsResultInTheGivenOrder)
{
    // A chain whose sites are scattered.
    constexpr Index size = 512;
    const auto placeOf = [](Index site) { return site * (2 * site + 37) % size; };
    std::string text = "%%MatrixMarket matrix coordinate real symmetric\n512 512 511\n";
    for (Index site = 1; site < size; ++site) {
        text += std::to_string(placeOf(site) + 1) + ' ' + std::to_string(placeOf(site - 1) + 1) +
                (site % 2 == 0 ? " -0.5\n" : " -1.5\n");
    }
    const std::string chain = save("chain.mtx", text);
    const json report =
        reportOf({"density", chain, "--occupied", "256", "--error", "1e-7", "--output", pathOf("d.npz")});
    EXPECT_EQ(report["order"], "reordered");
    EXPECT_GT(report["total_seconds"], report["seconds"]);
    EXPECT_EQ(report["precision"], "mixed");
    EXPECT_NEAR(report["trace"].get<double>(), 256.0, 1e-4);
    EXPECT_LE(relativeDistance(matrixAt(pathOf("d.npz")), exactOrbitals(matrixAt(chain), nullptr, 256).density), 1e-7);

    const json kept = reportOf({"density", chain, "--occupied", "256", "--error", "1e-7", "--no-reorder", "--pattern",
                                chain, "--output", pathOf("p.mtx")});
    EXPECT_EQ(kept["order"], "given");
    const SparseGrid<double> onPattern = sparseOf(matrixAt(pathOf("p.mtx")));
    EXPECT_THAT(onPattern.columns(), testing::ElementsAreArray(sparseOf(matrixAt(chain)).columns()));
    EXPECT_NEAR(onPattern(0, placeOf(1)), matrixAt(pathOf("d.npz"))(0, placeOf(1)), 1e-5);
}

TEST_F(IterationCommands, AWarmDensityComesWithItsEnergyDensityByEitherMethod)
{
    const Matrix metric = matrixAt(overlap);
    const ExactFilling exact = exactFilling(matrixAt(fock), &metric, {256.5, 0.05});
    for (const Arguments& more :
         {Arguments{"--method", "dense"}, Arguments{"--tile", "32"}, Arguments{"--record", pathOf("r.spamm")}}) {
        Arguments arguments{"density",          fock,           "--overlap", overlap, "--occupied", "256.5",
                            "--temperature",    "0.05",         "--error",   "1e-5",  "--output",   pathOf("d.npz"),
                            "--energy-density", pathOf("w.npz")};
        arguments.insert(arguments.end(), more.begin(), more.end());
        const json report = reportOf(arguments);
        EXPECT_EQ(report["method"], more.front() == "--method" ? "dense" : "spamm");
        EXPECT_NEAR(report["chemical_potential"].get<double>(), exact.potential, 1e-4);
        EXPECT_NEAR(report["entropy"].get<double>(), exact.entropy, 1e-2);
        EXPECT_LE(relativeDistance(matrixAt(pathOf("d.npz")), exact.density), 1e-5);
        EXPECT_LE(relativeDistance(matrixAt(pathOf("w.npz")), exact.energyDensity), 1e-5);
    }
    EXPECT_NEAR(
        reportOf({"density", fock, "--overlap", overlap, "--chemical-potential", "-0.3", "--error", "1e-5"})["trace"]
            .get<double>(),
        256.0, 1e-3);
}

TEST_F(IterationCommands, TheZerosOfAPatternArePlacesToo)
{
    const std::string pattern =
        save("pattern.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 1\n2 1 0\n");
    reportOf({"inverse-root", save("s.csv", "2,1\n1,2\n"), "--error", "1e-9", "--pattern", pattern, "--output",
              pathOf("z.mtx")});
    const auto root = matrixAt(pathOf("z.mtx"));
    EXPECT_NEAR(root(0, 1), (1.0 / std::numbers::sqrt3 - 1.0) / 2, 1e-9);
    EXPECT_EQ(root(1, 0), root(0, 1));
    EXPECT_EQ(root(1, 1), 0.0);
}

TEST_F(IterationCommands, APatternNeedsItsShapeAndAnOutputThatIsNotItself)
{
    const std::string small = save("small.csv", "1,0\n0,1\n");
    const auto refusalOf = [&](const Arguments& more) {
        Arguments arguments{"inverse-root", overlap, "--error", "1e-3", "--pattern", small};
        arguments.insert(arguments.end(), more.begin(), more.end());
        const Outcome outcome = runSpamm(arguments);
        EXPECT_EQ(outcome.status, ExitStatus::BadInput);
        return outcome.err;
    };
    EXPECT_THAT(refusalOf({}), HasSubstr("needs --output"));
    EXPECT_THAT(refusalOf({"--output", pathOf("z.npz")}), HasSubstr("the pattern is 2×2"));
    EXPECT_THAT(refusalOf({"--output", small}), HasSubstr("small.csv"));
}

TEST_F(IterationCommands, ReportTheKeysOfTheManual)
{
    const json density =
        reportOf({"density", fock, "--overlap", overlap, "--occupied", "256", "--error", "1e-4", "--method", "spamm"});
    const json root = reportOf({"inverse-root", overlap, "--threshold", "1e-6", "--output", pathOf("z.npy")});
    for (const json& report : {density, root}) {
        for (const char* key : {"n", "error_estimate", "seconds", "peak_bytes", "stored_tiles"}) {
            EXPECT_GT(report.at(key).get<double>(), 0.0) << key;
        }
        for (const char* key : {"threshold", "valid_products", "stored_tiles", "residual", "seconds"}) {
            EXPECT_GT(report["steps"][0].at(key).get<double>(), 0.0) << key;
        }
    }
    EXPECT_EQ(density["steps"].back()["kind"], "density");
    EXPECT_NEAR(density["lumo"].get<double>() - density["homo"].get<double>(), 0.38, 0.06);
    EXPECT_LT(density["band_energy"].get<double>(), 0.0);
    EXPECT_LE(relativeDistance(matrixAt(pathOf("z.npy")), exactInverseRoot(matrixAt(overlap))), 1e-5);
}

TEST_F(IterationCommands, CompareThresholdsAndGoOnPastOneThatFails)
{
    const Outcome outcome = runSpamm({"density", fock, "--overlap", overlap, "--occupied", "256", "--thresholds",
                                      "100,1e-3,1e-9", "--backend", "cpu", "--json"});
    const json report = json::parse(outcome.out);
    ASSERT_EQ(report["points"].size(), 2U);
    EXPECT_GT(report["points"][0]["error_estimate"].get<double>(),
              1e3 * report["points"][1]["error_estimate"].get<double>());
    EXPECT_GT(report["dense_seconds"].get<double>(), 0.0);
    ASSERT_EQ(report["failed_points"].size(), 1U);
    EXPECT_EQ(report["failed_points"][0]["threshold"], 100.0);
    EXPECT_THAT(outcome.err, HasSubstr("at a threshold of 100"));
}

TEST_F(IterationCommands, NameWhatTheyRefuseAndWriteNothing)
{
    for (auto [arguments, cause] : std::vector<std::pair<Arguments, std::string>>{
             {{"density", fock, "--error", "1e-4"}, "--occupied"},
             {{"density", fock, "--occupied", "9"}, "give one of --error"},
             {{"density", fock, "--occupied", "2.5", "--error", "1e-4"}, "whole number"},
             {{"density", fock, "--occupied", "385", "--error", "1e-4"}, "cannot be occupied"},
             {{"density", fock, "--overlap", "water:cells=1", "--occupied", "9", "--error", "1e-4"}, "192"},
             {{"density", "ones:n=64", "--occupied", "9", "--error", "1e-4"}, "no gap"},
             {{"inverse-root", overlap, "--error", "1e-4", "--threshold", "0"}, "give one of --error"},
             {{"inverse-root", overlap, "--error", "2"}, "between 0 and 1"},
             {{"inverse-root", overlap, "--error", "1e-3", "--precision", "fp16"}, "fp32, mixed or fp64"},
             {{"inverse-root", overlap, "--thresholds", "1e-3"}, "keeps no result"},
             {{"inverse-root", fock, "--error", "1e-4"}, "not positive definite"},
             {{"inverse-root", "exp:n=64,noise=0.5", "--error", "1e-4"}, "not symmetric"},
             {{"inverse-root", "ones:rows=3,cols=4", "--error", "1e-4"}, "square"}}) {
        arguments.insert(arguments.end(), {"--output", pathOf("out.npz"), "--backend", "cpu"});
        const Outcome outcome = runSpamm(arguments);
        EXPECT_EQ(outcome.status, ExitStatus::BadInput) << cause;
        EXPECT_THAT(outcome.err, HasSubstr(cause));
        EXPECT_FALSE(std::filesystem::exists(pathOf("out.npz")));
    }
}

} // namespace
} // namespace spamm::test
