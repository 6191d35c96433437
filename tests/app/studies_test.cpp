#include "tests/app/command_line.h"

#include "compute/io/numpy/npy.h"

#include <nlohmann/json.hpp>

namespace spamm::test {
namespace {

using cli::ExitStatus;
using nlohmann::json;
using testing::EndsWith;
using testing::HasSubstr;

struct Studies : ScratchFolder {
    static Outcome run(Arguments arguments)
    {
        arguments.insert(arguments.end(), {"--backend", "cpu", "--tile", "16", "--json"});
        return runSpamm(arguments);
    }

    static json reportOf(const Arguments& arguments)
    {
        const Outcome outcome = run(arguments);
        EXPECT_EQ(outcome.status, ExitStatus::Done) << outcome.err;
        return json::parse(outcome.out);
    }

    std::string saveTensor(std::string_view name, const Tensor& tensor) const
    {
        writeNpy(pathOf(name), tensor, {});
        return pathOf(name);
    }
};

TEST_F(Studies, ConvWritesItsOutputAndBothErrors)
{
    const Arguments layer{"conv",
                          "--input",
                          saveTensor("x.npy", {{2, 1, 1, 1}, {3, -4}}),
                          "--weights",
                          saveTensor("w.npy", {{2, 1, 1, 1}, {1, 0}}),
                          "--mrelu",
                          "0",
                          "--output",
                          pathOf("y.npy"),
                          "--csv",
                          pathOf("e.csv"),
                          "--threshold"};
    const auto at = [&](const char* threshold) {
        Arguments arguments = layer;
        arguments.emplace_back(threshold);
        return reportOf(arguments);
    };
    EXPECT_EQ(at("0")["output_shape"], "2x2x1x1");
    EXPECT_EQ(readNpy(pathOf("y.npy"), {}), (Tensor{{2, 2, 1, 1}, {3, 0, 0, 0}}));

    const json skipped = at("9");
    EXPECT_EQ(skipped["error_frobenius_before_mrelu"], 5);
    EXPECT_EQ(skipped["error_frobenius"], 3);
    EXPECT_THAT(contentsOf(pathOf("e.csv")),
                EndsWith("\nbefore_mrelu,5,1,4,7,1.75,5,0\nafter_mrelu,3,1,3,3,0.75,3,0\n"));
}

TEST_F(Studies, ConvOptionsOverrideAnExample)
{
    EXPECT_EQ(reportOf({"conv", "--stride", "4", "--example", "1x1", "--ratio", "0.5"})["output_shape"], "1x256x7x7");
}

TEST_F(Studies, ReorderReportsBothOrdersAndReturnsTheProductInTheGivenOne)
{
    // The even and the odd indices form two blocks.
    Tensor matrix{{32, 32}, {}};
    for (int at = 0; at < 32 * 32; ++at) {
        matrix.values.push_back(at / 32 % 2 == at % 2 ? at : 0);
    }
    const std::string a = saveTensor("a.npy", matrix);
    const json report =
        reportOf({"multiply", a, "--threshold", "0", "--permutation", pathOf("p.csv"), "--output", pathOf("c.csv")});
    EXPECT_EQ(report["order"], "reordered");
    EXPECT_EQ(report["given_valid_ratio"], 1);
    EXPECT_EQ(report["valid_ratio"], 0.25);
    EXPECT_THAT(contentsOf(pathOf("p.csv")), testing::StartsWith("new_index,old_index\n0,0\n1,2\n2,4\n"));
    reportOf({"multiply", a, "--threshold", "0", "--output", pathOf("plain.csv")});
    EXPECT_EQ(contentsOf(pathOf("c.csv")), contentsOf(pathOf("plain.csv")));
}

TEST_F(Studies, TruncateListsBothMethods)
{
    const json report =
        reportOf({"truncate", "exp:n=32,v=0.5", "--deltas", "1,0", "--ratios", "1", "--csv", pathOf("t.csv")});
    EXPECT_EQ(report["truncation"][0]["kept_a"], 32);
    EXPECT_EQ(report["truncation"][0]["dropped_a"], 992);
    EXPECT_LT(report["truncation"][1]["error_relative"], 1e-6);
    EXPECT_EQ(report["spamm"][0]["work_ratio"], 1);
    EXPECT_THAT(contentsOf(pathOf("t.csv")), HasSubstr("\nspamm,ok,1,"));
}

TEST_F(Studies, SplitPredictsTheLoads)
{
    const json report = reportOf({"split", "ones:n=48", "--ratio", "1", "--count", "2", "--csv", pathOf("s.csv")});
    EXPECT_EQ(report["splits"][1], (json{{"split", "cyclic"}, {"predicted_imbalance", 4.0 / 3}}));
    EXPECT_EQ(report["predicted_loads"][1]["bands"], 9);
    EXPECT_THAT(contentsOf(pathOf("s.csv")), HasSubstr("\ncyclic,0,18,1.3333333333333333,0 2\n"));
}

TEST_F(Studies, RefusalsNameTheirCause)
{
    const std::string x = saveTensor("x.npy", {{1, 1}, {1}});
    const std::vector<std::pair<Arguments, std::string>> cases{
        {{"conv"}, "--weights"},
        {{"conv", "--example", "7x7"}, "choose 1x1 or 3x3"},
        {{"conv", "--example", "1x1", "--input", x}, "four dimensions"},
        {{"conv", "--example", "1x1", "--input", x, "--output", x}, "input"},
        {{"conv", "--example", "1x1", "--output", pathOf("y.csv")}, ".npy"},
        {{"analyze", x, "--permutation", x}, "input"},
        {{"analyze", "ones:rows=2,cols=1", x, "--reorder"}, "square"},
        {{"multiply", x, "--devices", "0,1"}, "only device 0"},
        {{"multiply", x, "--split", "bands"}, "needs --devices"},
        {{"multiply", x, "--devices", "0,0", "--split", "cyclic"}, "balanced or bands"},
        {{"split", x, "--count", "17"}, "16"}};
    for (auto [arguments, cause] : cases) {
        arguments.insert(arguments.end(), {"--ratio", "1"});
        const Outcome outcome = run(arguments);
        EXPECT_EQ(outcome.status, ExitStatus::BadInput) << cause;
        EXPECT_THAT(outcome.err, HasSubstr(cause));
    }
}

} // namespace
} // namespace spamm::test
