#include "tests/app/command_line.h"

#include "compute/io/open_source.h"
#include "compute/sources/complex_source.h"

#include <nlohmann/json.hpp>

namespace spamm::test {
namespace {

/// H = [[5, −4i], [4i, 5]] has the eigenvalues 1 and 9.
struct ComplexCommands : ScratchFolder {
    std::string h =
        save("h.mtx", "%%MatrixMarket matrix coordinate complex hermitian\n2 2 3\n1 1 5 0\n2 1 0 4\n2 2 5 0\n");

    /// Also holds what it writes against [[diagonal, −i·below], [i·below, diagonal]].
    nlohmann::json reportOf(Arguments arguments, double diagonal, double below) const
    {
        arguments.insert(arguments.end(),
                         {"--error", "1e-6", "--output", pathOf("out.npz"), "--backend", "cpu", "--json"});
        const Outcome outcome = runSpamm(arguments);
        EXPECT_EQ(outcome.status, cli::ExitStatus::Done) << outcome.err;
        const SourcePtr written = openSource(pathOf("out.npz"), {}, {}).source;
        const Grid<double> pairs = readAll(*dynamic_cast<const ComplexSource&>(*written).pairs());
        const std::vector<double> expected{diagonal, 0, 0, -below, 0, below, diagonal, 0};
        EXPECT_THAT(std::vector(pairs.cells().begin(), pairs.cells().end()),
                    testing::Pointwise(testing::DoubleNear(2e-6 * diagonal), expected));
        return nlohmann::json::parse(outcome.out);
    }
};

TEST_F(ComplexCommands, GiveTheResultsAndTheFiguresOfTheComplexProblem)
{
    const nlohmann::json product = reportOf({"multiply", h}, 41, 40);
    EXPECT_EQ(product["k"], 2);
    EXPECT_NEAR(product["norm_exact"], std::hypot(1, 81), 1e-6);
    EXPECT_TRUE(product["error_max"].is_null());
    EXPECT_EQ(reportOf({"inverse-root", h}, 2.0 / 3, -1.0 / 3)["n"], 2);
    for (const char* method : {"spamm", "dense"}) {
        const nlohmann::json density = reportOf({"density", h, "--occupied", "1", "--method", method}, 0.5, -0.5);
        EXPECT_EQ(density["occupied"], 1);
        EXPECT_NEAR(density["trace"], 1.0, 1e-5);
        EXPECT_NEAR(density["band_energy"], 1.0, 1e-5);
    }
}

TEST_F(ComplexCommands, AreRefusedWhereAFigureWouldBeThatOfTheRealForm)
{
    const std::vector<Arguments> commands{{"analyze", h, "--ratio", "1"},
                                          {"sweep", h},
                                          {"advise", h, "--error", "1e-3"},
                                          {"multiply", h, "--ratio", "1", "--workload", pathOf("w.csv")},
                                          {"density", h, "--occupied", "1", "--thresholds", "1e-6"},
                                          {"inverse-root", h, "--error", "1e-6", "--record", pathOf("r.json")},
                                          {"convert", h, pathOf("h.csv")}};
    for (const Arguments& command : commands) {
        const Outcome outcome = runSpamm(command);
        EXPECT_EQ(outcome.status, cli::ExitStatus::BadInput) << command.front();
        EXPECT_THAT(outcome.err, testing::HasSubstr("complex"));
    }
    EXPECT_THAT(runSpamm({"density", h, "--occupied", "0.5", "--error", "1e-6"}).err,
                testing::HasSubstr("whole number"));
    EXPECT_THAT(runSpamm({"multiply", h, "--ratio", "1", "--permutation", pathOf("p.csv")}).err,
                testing::HasSubstr("for real matrices"));
    EXPECT_THAT(fileNames(), testing::ElementsAre("h.mtx"));
}

} // namespace
} // namespace spamm::test
