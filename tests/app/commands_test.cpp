#include "tests/app/command_line.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace spamm::test {
namespace {

using cli::ExitStatus;
using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;

/// In tiles of 16, A has the norms [[4, 1], [0, 2]]. The products of A·A are 16, 4, 4 and 2, and four zeros.
struct Commands : ScratchFolder {
    const std::string a = save("a.mtx", "%%MatrixMarket matrix coordinate real general\n32 32 3\n"
                                        "1 1 4\n1 17 1\n17 17 2\n");

    static json resultOf(Arguments arguments)
    {
        arguments.insert(arguments.end(), {"--tile", "16", "--backend", "cpu", "--json"});
        const Outcome outcome = runSpamm(arguments);
        EXPECT_EQ(outcome.status, ExitStatus::Done) << outcome.err;
        return json::parse(outcome.out);
    }

    static void expectFields(const json& result, const json& expected)
    {
        for (const auto& [key, value] : expected.items()) {
            EXPECT_EQ(result.value(key, json("absent")), value) << key;
        }
    }
};

TEST_F(Commands, AnalyzeReportsTheCutAndWritesTheMaps)
{
    const json result = resultOf({"analyze", a, "--ratio", "0.25", "--workload", pathOf("w.csv"), "--norms-a",
                                  pathOf("na.csv"), "--norms-b", pathOf("nb.csv")});
    expectFields(result, R"({"m": 32, "k": 32, "n": 32, "tile": 16, "precision": "fp32", "backend": "cpu",
        "target_ratio": 0.25, "threshold": 4, "valid_products": 3, "total_products": 8, "valid_ratio": 0.375,
        "nonzero_ratio": 0.5, "error_bound": 2, "flushed_a": 0})"_json);
    EXPECT_EQ(contentsOf(pathOf("w.csv")), "1,1\n0,1\n");
    EXPECT_EQ(contentsOf(pathOf("na.csv")), "4,1\n0,2\n");
    EXPECT_EQ(contentsOf(pathOf("nb.csv")), "4,1\n0,2\n");
}

TEST_F(Commands, EachKindOfCutLeadsToItsThreshold)
{
    EXPECT_EQ(resultOf({"analyze", a, "--threshold", "5"})["valid_products"], 1);
    EXPECT_EQ(resultOf({"analyze", a, "--max-error", "2.5"})["threshold"], 4);
}

TEST_F(Commands, BIsTheRightOperand)
{
    expectFields(resultOf({"analyze", a, "ones:rows=32,cols=5", "--ratio", "1", "--norms-b", pathOf("nb.csv")}),
                 {{"m", 32}, {"n", 5}, {"a", a}});
    EXPECT_EQ(read(pathOf("nb.csv")).front().size(), 1);
}

TEST_F(Commands, MultiplyMeasuresAndWritesTheProduct)
{
    const json result = resultOf({"multiply", a, "--threshold", "4", "--output", pathOf("c.npy")});
    expectFields(result, {{"error_frobenius", 2}, {"error_max", 2}, {"error_sum", 2}, {"error_mean", 2.0 / 1024}});
    EXPECT_DOUBLE_EQ(result["norm_exact"], std::sqrt(308.0));
    EXPECT_DOUBLE_EQ(result["norm_approx"], std::sqrt(288.0));
    EXPECT_DOUBLE_EQ(result["error_relative"], 2 / std::sqrt(308.0));
    const Rows product = read(pathOf("c.npy"));
    EXPECT_EQ((std::vector{product[0][0], product[0][16], product[16][16]}), (std::vector{16.0, 4.0, 4.0}));
}

TEST_F(Commands, DroppedTilesCountInTheErrorAndAreNotWritten)
{
    // The tiles of the product have the norms 16, 6 and 4.
    const json result = resultOf({"multiply", a, "--ratio", "1", "--drop", "5", "--output", pathOf("c.mtx")});
    expectFields(result, {{"measure", "exact"}, {"drop_error", 4}, {"stored_tiles", 2}, {"error_frobenius", 4}});
    EXPECT_GT(result["seconds"], 0.0);
    EXPECT_GE(result["peak_bytes"], 5 * 16 * 16 * 4);
    EXPECT_THAT(contentsOf(pathOf("c.mtx")), testing::EndsWith("\n32 32 2\n1 1 16\n1 17 6\n"));
}

TEST_F(Commands, AProbeIsLabelledAnEstimateAndNoMeasureLeavesEveryErrorNull)
{
    const json probed = resultOf({"multiply", a, "--threshold", "4", "--measure", "probe"});
    expectFields(probed, R"({"measure": "probe", "error_max": null, "error_sum": null, "error_mean": null})"_json);
    EXPECT_NEAR(probed["error_frobenius"], 2, 1);
    EXPECT_THAT(runSpamm({"multiply", a, "--threshold", "4", "--measure", "probe"}).out,
                HasSubstr("error, relative (estimate)"));

    const json bare = resultOf({"multiply", a, "--threshold", "4", "--measure", "none"});
    expectFields(bare, R"({"error_frobenius": null, "error_relative": null, "error_max": null, "error_sum": null,
        "error_mean": null, "norm_exact": null, "stored_tiles": 3})"_json);
    EXPECT_NEAR(bare["norm_approx"], std::sqrt(288.0), 1e-5);
}

TEST_F(Commands, ResultsAndMapsCanStaySparse)
{
    const std::string vast = save("vast.mtx", "%%MatrixMarket matrix coordinate real general\n"
                                              "1000000 1000000 2\n1 1000000 3\n1000000 17 2\n");
    resultOf({"multiply", vast, "--ratio", "1", "--output", pathOf("c.npz"), "--workload", pathOf("w.mtx"), "--norms-a",
              pathOf("na.mtx")});
    EXPECT_THAT(contentsOf(pathOf("w.mtx")), testing::EndsWith("\n62500 62500 1\n1 2 1\n"));
    EXPECT_THAT(contentsOf(pathOf("na.mtx")), testing::EndsWith("\n1 62500 3\n62500 2 2\n"));
    EXPECT_EQ(runSpamm({"convert", pathOf("c.npz"), pathOf("c.mtx")}).status, ExitStatus::Done);
    EXPECT_THAT(contentsOf(pathOf("c.mtx")), testing::EndsWith("\n1000000 1000000 1\n1 17 6\n"));
}

TEST_F(Commands, BenchTakesAnyCutAndADrop)
{
    const json result = resultOf({"bench", a, "--max-error", "2.5", "--drop", "5", "--csv", pathOf("bench.csv")});
    ASSERT_EQ(result["points"].size(), 1);
    expectFields(result["points"][0], {{"threshold", 4}, {"valid_ratio", 0.375}, {"stored_tiles", 1}});
    EXPECT_THAT(contentsOf(pathOf("bench.csv")),
                testing::StartsWith("target_ratio,valid_ratio,seconds,speedup,skipping_speedup,error_relative\n"));
    EXPECT_TRUE(resultOf({"bench", a, "--ratio", "1", "--measure", "none"})["points"][0]["error_relative"].is_null());
}

TEST_F(Commands, BenchHasNoSpeedUpWhereTheDenseProductCannotFit)
{
    const std::string vast =
        save("vast.mtx", "%%MatrixMarket matrix coordinate real general\n2000000 2000000 1\n1 1 3\n");
    const Outcome outcome = runSpamm({"bench", vast, "--ratio", "1", "--backend", "cpu", "--json"});
    const json result = json::parse(outcome.out);
    EXPECT_TRUE(result.at("dense_seconds").is_null());
    EXPECT_TRUE(result["points"][0].at("speedup").is_null());
    EXPECT_THAT(outcome.err, HasSubstr("the dense product does not fit"));
}

TEST_F(Commands, SweepListsItsPointsInTheOrderGiven)
{
    const json result = resultOf({"sweep", a, "--ratios", "1,0.25", "--csv", pathOf("sweep.csv")});
    EXPECT_EQ(result["points"][1], R"({"target_ratio": 0.25, "threshold": 4, "valid_products": 3, "valid_ratio": 0.375,
        "error_bound": 2, "skipping_error": 2})"_json);
    EXPECT_GT(result["seconds"], 0.0);
    EXPECT_EQ(contentsOf(pathOf("sweep.csv")),
              "target_ratio,threshold,valid_products,valid_ratio,error_bound,skipping_error\n"
              "1,2,4,0.5,0,0\n0.25,4,3,0.375,2,2\n");
    EXPECT_EQ(resultOf({"sweep", a, "--points", "5"})["points"].size(), 5);
}

TEST_F(Commands, BenchGivesEachSpeedUpWithItsError)
{
    const json result = resultOf({"bench", a, "--ratios", "0.25", "--csv", pathOf("bench.csv")});
    const json& point = result["points"].at(0);
    const double seconds = point["seconds"];
    EXPECT_DOUBLE_EQ(point["speedup"], result["dense_seconds"].get<double>() / seconds);
    EXPECT_DOUBLE_EQ(point["skipping_speedup"], result["full_seconds"].get<double>() / seconds);
    EXPECT_DOUBLE_EQ(point["error_relative"], 2 / std::sqrt(308.0));
    EXPECT_THAT(result["dense_library"].get<std::string>(),
                testing::AnyOf(HasSubstr("OpenBLAS"), "our own dense product"));
    EXPECT_EQ(read(pathOf("bench.csv")).at(0).at(2), seconds);
}

TEST_F(Commands, TablesNameTheBackEndThatRan)
{
    const Outcome outcome = runSpamm({"sweep", a, "--tile", "16", "--ratios", "0.25"});
    EXPECT_THAT(outcome.out, ContainsRegex("back end +(cpu|cuda)\n"));
    EXPECT_THAT(outcome.out, ContainsRegex("\n +25% +4 +3 +37.5% +2 +2\n"));
}

TEST_F(Commands, ConvertPassesOnTheReadersNotesAndOptions)
{
    const std::string table = save("table.csv", "x,y\n1,2\n3,4\n");
    EXPECT_THAT(runSpamm({"convert", table, pathOf("out.csv")}).err, HasSubstr("line 1 was taken as a header"));
    EXPECT_EQ(contentsOf(pathOf("out.csv")), "1,2\n3,4\n");
    runSpamm({"convert", table, pathOf("out.csv"), "--skip-lines", "2", "--row-labels", "yes", "--separator", "comma"});
    EXPECT_EQ(contentsOf(pathOf("out.csv")), "4\n");
}

TEST_F(Commands, ATinyProductInFp64HasTheErrorOfAnyOther)
{
    for (const char* measure : {"exact", "probe"}) {
        const auto productOf = [&](const std::string& matrix) {
            return resultOf({"multiply", matrix, "--precision", "fp64", "--ratio", "0.2", "--measure", measure,
                             "--output", pathOf("c.npy")});
        };
        const json ordinary = productOf("exp:n=64");
        const double corner = read(pathOf("c.npy"))[0][0];
        const json tiny = productOf("exp:n=64,c=1e-78");
        ASSERT_GT(ordinary["error_relative"].get<double>(), 0.01);
        EXPECT_NEAR(tiny["error_relative"].get<double>(), ordinary["error_relative"].get<double>(), 1e-12);
        EXPECT_NEAR(tiny["error_frobenius"].get<double>() * 1e156, ordinary["error_frobenius"].get<double>(), 1e-10);
        EXPECT_NEAR(read(pathOf("c.npy"))[0][0] * 1e156, corner, 1e-12);
    }
}

TEST_F(Commands, AProductThatUnderflowsInTheDefaultPrecisionIsWidened)
{
    for (const std::string entry : {"1e-25", "1e-42", "1e-60"}) {
        const std::string matrix = "exp:n=32,v=1,c=" + entry;
        EXPECT_EQ(resultOf({"multiply", matrix, "--ratio", "1", "--output", pathOf("c.npy")})["precision"], "fp64");
        EXPECT_NEAR(read(pathOf("c.npy"))[0][0] / std::stod(entry) / std::stod(entry), 32, 1e-12);
    }
    EXPECT_EQ(resultOf({"multiply", "exp:n=32,c=1e-12", "--ratio", "1"})["precision"], "fp32");
}

TEST_F(Commands, AMaximumErrorBelowTheRoundingOfTheDefaultPrecisionWidensIt)
{
    const json found = resultOf({"multiply", "exp:n=256,v=0.7", "--max-error", "1e-9"});
    EXPECT_EQ(found["precision"], "fp64");
    EXPECT_LE(found["error_frobenius"].get<double>(), 1e-9);
    EXPECT_EQ(resultOf({"multiply", "exp:n=256,v=0.7", "--max-error", "1e-3"})["precision"], "fp32");
    EXPECT_EQ(resultOf({"analyze", "exp:n=256,v=0.7", "--max-error", "1e-9", "--precision", "fp32"})["precision"],
              "fp32");
}

TEST_F(Commands, TheSweepOfAMatrixOfRankOneStaysWithinTheBound)
{
    std::string column = "2\n";
    for (int row = 1; row < 4096; ++row) {
        column += "1\n";
    }
    for (const std::string entry : {"0.1", "0.3", "0.7"}) {
        const json sweep =
            resultOf({"sweep", "exp:rows=16,cols=4096,v=1,c=" + entry, save("b.csv", column), "--ratios", "0.001"});
        const json& point = sweep["points"][0];
        const double share = point["skipping_error"].get<double>() / point["error_bound"].get<double>();
        EXPECT_LE(share, 1.0 + 0x1p-22) << entry;
        EXPECT_GT(share, 0.999) << entry;
    }
}

TEST_F(Commands, ATableIsCompressedIfItsNameSaysSo)
{
    resultOf({"sweep", a, "--ratios", "0.25", "--csv", pathOf("sweep.csv.gz")});
    EXPECT_THAT(contentsOf(pathOf("sweep.csv.gz")), testing::StartsWith("\x1F\x8B"));
    EXPECT_EQ(read(pathOf("sweep.csv.gz"))[0][0], 0.25);
}

TEST_F(Commands, FlushedEntriesAreCounted)
{
    const Outcome outcome =
        runSpamm({"analyze", save("tiny.csv", "1,1e-9\n1e-9,0\n"), "--ratio", "1", "--precision", "fp16", "--json"});
    EXPECT_THAT(outcome.err, HasSubstr("fp16 rounds 2 non-zero entries"));
    EXPECT_EQ(json::parse(outcome.out)["flushed_a"], 2);
}

TEST_F(Commands, AMaximumErrorBelowTheRoundingFloorIsWarnedOf)
{
    for (const char* command : {"analyze", "multiply"}) {
        const auto warningIn = [&](const char* precision) {
            return runSpamm({command, "exp:n=64", "--max-error", "1e-6", "--precision", precision, "--backend", "cpu"})
                .err;
        };
        EXPECT_THAT(warningIn("fp16"), HasSubstr("below the rounding floor of fp16"));
        EXPECT_EQ(warningIn("fp64"), "");
    }
}

TEST_F(Commands, JsonSurvivesAnyFileName)
{
    EXPECT_THAT(resultOf({"analyze", save("\"\xE4\n.csv", "1"), "--ratio", "1"})["a"].get<std::string>(),
                testing::EndsWith("\"\uFFFD\n.csv"));
}

} // namespace
} // namespace spamm::test
