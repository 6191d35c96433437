#include "compute/io/writers/matrix_writer.h"
#include "compute/lab/records/record_file.h"
#include "compute/sources/complex_source.h"
#include "tests/app/command_line.h"
#include "tests/support/eigenproblems.h"
#include "tests/support/thread_ranks.h"

#include <nlohmann/json.hpp>

namespace spamm::test {
namespace {

struct OnRanks : ScratchFolder {
    /// That of rank 0, after all have had the same status.
    static Outcome runOn(int count, const Arguments& arguments)
    {
        std::vector<Outcome> outcomes(count);
        onRanks(count, [&](const mpi::RanksPtr& ranks) {
            std::ostringstream out;
            std::ostringstream err;
            cli::Console console(err, false, {});
            const cli::ExitStatus status = cli::run(arguments, out, console, ranks);
            outcomes[ranks->rank()] = {status, out.str(), err.str()};
        });
        EXPECT_THAT(outcomes, testing::Each(testing::Field(&Outcome::status, outcomes.front().status)));
        return outcomes.front();
    }

    /// With no ranks, of spamm itself.
    static nlohmann::json reportOn(int count, Arguments arguments)
    {
        arguments.insert(arguments.end(), {"--backend", "cpu", "--json"});
        const Outcome outcome = count == 0 ? runSpamm(arguments) : runOn(count, arguments);
        EXPECT_EQ(outcome.status, cli::ExitStatus::Done) << outcome.err;
        return nlohmann::json::parse(outcome.out);
    }

    std::string saved(std::string_view name, const Matrix& matrix) const
    {
        writeMatrix(pathOf(name), *sparseSourceOf(matrix), {});
        return pathOf(name);
    }

    Matrix matrixIn(std::string_view name) const { return readAll(*openSource(pathOf(name), {}, {}).source); }
};

TEST_F(OnRanks, EveryCutGivesTheThresholdAndTheBitsOfOneProcess)
{
    const std::string a = saved("a.npz", decaying(300, 450, 25.0, 1));
    const std::string b = saved("b.mtx", decaying(450, 170, 25.0, 2));
    for (const Arguments& cut : {Arguments{"--ratio", "0.2"},
                                 {"--threshold", "1e-4", "--drop", "1e-3"},
                                 {"--max-error", "1e-2"},
                                 {"--ratio", "0.4", "--precision", "mixed", "--tile", "16"}}) {
        const auto reportOf = [&](int ranks, std::string_view output) {
            Arguments arguments{"multiply", a, b, "--output", pathOf(output)};
            arguments.insert(arguments.end(), cut.begin(), cut.end());
            return reportOn(ranks, arguments);
        };
        const nlohmann::json alone = reportOf(0, "alone.npz");
        const nlohmann::json spread = reportOf(3, "spread.npz");
        for (const char* key : {"threshold", "valid_products", "total_products", "stored_tiles", "precision"}) {
            EXPECT_EQ(spread[key], alone[key]) << key;
        }
        EXPECT_NEAR(spread["error_bound"].get<double>() / alone["error_bound"].get<double>(), 1.0, 1e-12);
        EXPECT_NEAR(spread["error_relative"].get<double>() / alone["error_relative"].get<double>(), 1.0, 0.3);
        EXPECT_TRUE(matrixIn("spread.npz") == matrixIn("alone.npz"));
    }
}

TEST_F(OnRanks, SeveralDevicesGiveTheFilesAndTheExactErrorOfOne)
{
    const std::string a = saved("a.npz", decaying(700, 450, 25.0, 1));
    const std::string b = saved("b.npy", decaying(450, 170, 25.0, 2));
    for (const char* precision : {"fp32", "mixed", "fp64"}) {
        const auto reportOf = [&](const std::string& devices) {
            return reportOn(0, {"multiply", a, b, "--ratio", "0.2", "--precision", precision, "--devices", devices,
                                "--output", pathOf(devices + ".npy"), "--workload", pathOf(devices + "w.csv"),
                                "--norms-b", pathOf(devices + "b.csv")});
        };
        const nlohmann::json one = reportOf("0");
        const nlohmann::json several = reportOf("0,0,0");
        EXPECT_EQ(several["ranks"], 3);
        for (const auto& [key, value] : one.items()) {
            EXPECT_TRUE(several.contains(key)) << key;
        }
        for (const char* key : {"error_frobenius", "error_max", "error_mean", "norm_exact"}) {
            EXPECT_NEAR(several[key].get<double>() / one[key].get<double>(), 1.0, 1e-9) << key;
        }
        for (const std::string file : {".npy", "w.csv", "b.csv"}) {
            EXPECT_TRUE(matrixIn("0,0,0" + file) == matrixIn("0" + file)) << precision << file;
        }
    }
}

TEST_F(OnRanks, DevicesShareTheWorkloadUnlessEqualBandsAreAskedFor)
{
    Matrix a = decaying(2048, 2048, 1000.0, 1);
    for (Index row = 0; row < 512; ++row) {
        std::ranges::fill(a.row(row).first(512), 1.0);
    }
    const std::string file = saved("a.npz", a);
    const auto rowsOfFirst = [&](const char* split) {
        return reportOn(0, {"multiply", file, "--threshold", "1e-3", "--devices", "0,0", "--split", split})
            .at("rank_shares")
            .at(0)["rows"]
            .get<Index>();
    };
    EXPECT_EQ(rowsOfFirst("bands"), 1024);
    EXPECT_LT(rowsOfFirst("balanced"), 512);
}

TEST_F(OnRanks, WhatDevicesCannotShareRunsOnTheFirstAndSaysSo)
{
    for (Arguments arguments : {Arguments{"multiply", "--ratio", "0.5", "--precision", "bf16"},
                                {"multiply", "--ratio", "1", "exp:n=64,c=1e-100"},
                                {"sweep"}}) {
        arguments.insert(arguments.end(), {"exp:n=64", "--devices", "0,0", "--backend", "cpu"});
        const Outcome outcome = runSpamm(arguments);
        EXPECT_EQ(outcome.status, cli::ExitStatus::Done);
        EXPECT_THAT(outcome.err, testing::HasSubstr("on device 0 alone"));
    }
}

TEST_F(OnRanks, AnIterationOnSeveralDevicesTakesARankForEach)
{
    std::vector<double> levels(300, 1.0);
    std::fill_n(levels.begin(), 150, -1.0);
    const Matrix h = withEigenvalues(levels, 3, 1);
    const Arguments density{"density", saved("f.npz", h), "--occupied", "150", "--devices", "0,0,0"};
    const auto with = [&](const Arguments& more) {
        Arguments all = density;
        all.insert(all.end(), more.begin(), more.end());
        return all;
    };
    EXPECT_EQ(reportOn(0, with({"--error", "1e-6", "--output", pathOf("d.npz")}))["ranks"], 3);
    EXPECT_LE(relativeDistance(matrixIn("d.npz"), exactOrbitals(h, nullptr, 150).density), 1e-6);

    const Outcome refused = runSpamm(with({"--error", "1e-20", "--backend", "cpu", "--output", pathOf("no.npz")}));
    EXPECT_EQ(refused.status, cli::ExitStatus::BadInput);
    EXPECT_FALSE(std::filesystem::exists(pathOf("no.npz")));
}

TEST_F(OnRanks, AnErrorIsMetWithATransposedB)
{
    const std::string a = saved("a.npy", decaying(400, 250, 25.0, 1));
    reportOn(0,
             {"multiply", a, "--transpose-b", "--ratio", "1", "--precision", "fp64", "--output", pathOf("exact.npy")});
    reportOn(4, {"multiply", a, "--transpose-b", "--error", "1e-4", "--output", pathOf("c.csv")});
    EXPECT_THAT(relativeDistance(matrixIn("c.csv"), matrixIn("exact.npy")),
                testing::AllOf(testing::Le(1e-4), testing::Gt(1e-5)));
}

TEST_F(OnRanks, AProductThatIsTrulyZeroIsNotTakenForUnderflow)
{
    Matrix corner(100, 100);
    corner(0, 99) = 1.0;
    for (const Matrix& a : {corner, Matrix(100, 100)}) {
        EXPECT_EQ(reportOn(2, {"multiply", saved("a.npz", a), "--ratio", "1"})["stored_tiles"], 0);
    }
}

TEST_F(OnRanks, AProductTooSmallForFp32IsWidened)
{
    EXPECT_EQ(reportOn(2, {"multiply", "exp:n=100,c=1e-30", "--ratio", "1"})["precision"], "fp64");
}

TEST_F(OnRanks, OneTriangleOfAFileIsMirroredAcrossTheRanks)
{
    std::string text = "%%MatrixMarket matrix coordinate real symmetric\n100 100 199\n1 1 4\n";
    for (int row = 2; row <= 100; ++row) {
        text += std::to_string(row) + ' ' + std::to_string(row) + " 4\n" + std::to_string(row) + ' ' +
                std::to_string(row / 2) + " 1\n";
    }
    reportOn(3, {"inverse-root", save("s.mtx", text), "--error", "1e-9", "--output", pathOf("z.mtx")});
    EXPECT_LE(relativeDistance(matrixIn("z.mtx"), exactInverseRoot(matrixIn("s.mtx"))), 1e-9);
}

TEST_F(OnRanks, AComplexResultPassesThroughTheFirst)
{
    std::string text = "%%MatrixMarket matrix coordinate complex hermitian\n100 100 199\n1 1 4 0\n";
    for (int row = 2; row <= 100; ++row) {
        text += std::to_string(row) + ' ' + std::to_string(row) + " 4 0\n" + std::to_string(row) + ' ' +
                std::to_string(row / 2) + " 0.5 0.5\n";
    }
    const auto pairsOn = [&](int ranks, const std::string& output) {
        reportOn(ranks, {"inverse-root", save("s.mtx", text), "--error", "1e-9", "--output", pathOf(output)});
        return readAll(*asComplex(*openSource(pathOf(output), {}, {}).source)->pairs());
    };
    const Matrix alone = pairsOn(0, "z.npy");
    EXPECT_LE(relativeDistance(pairsOn(3, "z.npz"), alone), 2e-9);
    EXPECT_LE(relativeDistance(pairsOn(3, "z.mtx"), alone), 2e-9);
}

TEST_F(OnRanks, ARecordHoldsTheWholeMapsAndEachRanksShare)
{
    const Arguments density{"density",    "water:cells=1", "--overlap", "water:cells=1,matrix=overlap",
                            "--occupied", "128",           "--error",   "1e-5",
                            "--record"};
    const auto recordOn = [&](int ranks) {
        Arguments arguments = density;
        arguments.push_back(pathOf("run.spamm"));
        reportOn(ranks, arguments);
        return readRecord(pathOf("run.spamm"), {}).front();
    };
    const RecordedRun alone = recordOn(0);
    const RecordedRun spread = recordOn(3);
    EXPECT_EQ(spread.maps.a->norms, alone.maps.a->norms);
    EXPECT_EQ(spread.maps.b->norms, alone.maps.b->norms);
    EXPECT_THAT(spread.ranks, testing::AllOf(testing::SizeIs(3),
                                             testing::Each(testing::Field(&RankShare::sentBytes, testing::Gt(0)))));
    EXPECT_NE(spread.space, nullptr);
}

TEST_F(OnRanks, WhatTheyCannotDoIsRefusedByName)
{
    const std::string cut = save("cut.mtx", "%%MatrixMarket matrix coordinate real general\n90 90 2\n1 1 1\n");
    for (const auto& [arguments, cause] : std::vector<std::pair<Arguments, std::string>>{
             {{"multiply", cut, "--ratio", "1"}, "ends after 1 of the 2"},
             {{"multiply", pathOf("absent.npy"), "--ratio", "1"}, "absent.npy"},
             {{"multiply", "exp:n=64", "--ratio", "1", "--output", pathOf("nowhere/c.npz")}, "nowhere"},
             {{"multiply", "exp:n=64", "--ratio", "1", "--precision", "fp16"}, "not in fp16"},
             {{"multiply", "exp:n=64,c=1e-160", "exp:n=64,c=1e50", "--ratio", "1", "--precision", "fp64"}, "underflow"},
             {{"multiply", "exp:n=64,c=1e-200", "--ratio", "1", "--precision", "fp32"}, "underflow"},
             {{"multiply", "exp:n=64,noise=1", "--ratio", "1", "--symmetric"}, "not symmetric"},
             {{"multiply", "exp:n=64,noise=1", "--error", "1e-12"}, "choose mixed or fp64"},
             {{"density", "exp:n=64", "--occupied", "3", "--error", "1e-3", "--method", "dense"}, "several ranks"}}) {
        const Outcome outcome = runOn(3, arguments);
        EXPECT_EQ(outcome.status, cli::ExitStatus::BadInput) << cause;
        EXPECT_THAT(outcome.err, testing::HasSubstr(cause));
    }
    EXPECT_THAT(fileNames(), testing::ElementsAre("cut.mtx"));
}

TEST_F(OnRanks, ThePredictedTrafficIsThatOfARun)
{
    const Arguments problem{"exp:n=1500,v=0.8", "--threshold", "1e-12"};
    Arguments split{"split", "--bandwidth", "2", "--rate", "0.5", "--ranks", "4"};
    Arguments multiply{"multiply", "--measure", "none"};
    split.insert(split.end(), problem.begin(), problem.end());
    multiply.insert(multiply.end(), problem.begin(), problem.end());
    const nlohmann::json predicted = reportOn(0, split)["predicted_times"].at(0);
    double bytes = 0.0;
    double products = 0.0;
    for (const nlohmann::json report = reportOn(4, multiply); const nlohmann::json& share : report["rank_shares"]) {
        bytes = std::max(bytes, share["received_bytes"].get<double>());
        products = std::max(products, share["valid_products"].get<double>());
    }
    EXPECT_EQ(predicted["valid_products"], products);
    // The run also sends the norms.
    EXPECT_NEAR(predicted["bytes"].get<double>() / bytes, 1.0, 0.2);
    EXPECT_DOUBLE_EQ(predicted["seconds"], products * 65536 / 0.5e12 + predicted["bytes"].get<double>() / 2e9);
}

} // namespace

} // namespace spamm::test
