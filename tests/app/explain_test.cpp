#include "compute/io/text/number_text.h"
#include "compute/lab/studies/explain/findings.h"
#include "tests/app/command_line.h"

#include <nlohmann/json.hpp>

namespace spamm::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

/// Of a product that takes 10 ms with the usual settings, and 20 ms dense.
Advice adviceWith(const Candidate& best)
{
    Advice advice;
    advice.aim = 1e-6;
    advice.denseLibrary = "BLAS";
    advice.candidates = {best, {.tile = std::nullopt, .seconds = 0.02, .errorRelative = 0.0}};
    std::ranges::sort(advice.candidates, {}, &Candidate::seconds);
    advice.reorderSeconds = 0.5;
    return advice;
}

std::vector<Finding> suggestionsFor(const Advice& advice, double seconds = 0.01)
{
    return suggestionsOf(advice, {.a = {"a.mtx", {}}, .b = {}, .layer = {}}, seconds, 0.02);
}

TEST(Explain, NamesTheChangeThatGainsMostAndWhenItPaysOff)
{
    Advice advice = adviceWith({TileSize::T16, Precision::Fp32, true, true, 1e-7, 0.004, 0.001, 1e-6, 0.04});
    advice.gainOfOrder = 4.0;
    const std::vector<Finding> findings = suggestionsFor(advice);
    ASSERT_EQ(findings.size(), 2);
    EXPECT_EQ(findings[0].kind, "reorder");
    EXPECT_THAT(findings[0].text,
                HasSubstr("10× as fast at an equal relative error of 1e-6, with 0.4% of the products"));
    EXPECT_THAT(findings[1].text, HasSubstr("pays off after 60 products"));
    EXPECT_THAT(advice.verdict(), HasSubstr("a single product is 0.04x as fast, and it pays off from product 29 on"));
    advice.gainOfOrder = 1.2;
    EXPECT_EQ(suggestionsFor(advice).front().kind, "tile");
}

TEST(Explain, SaysSoWhereADenseOrASparseProductWins)
{
    Advice advice = adviceWith({TileSize::T32, Precision::Fp32, false, false, 1e-7, 1.0, 0.03, 1e-6});
    EXPECT_EQ(suggestionsFor(advice, 0.03).front().kind, "dense");
    advice.sparse = {"Eigen", 0.001};
    EXPECT_EQ(suggestionsFor(advice, 0.03).front().kind, "csr");
    EXPECT_THAT(advice.verdict(), HasSubstr("Sparse wins"));
}

TEST(Explain, SaysSoWhereTheEigensolverWouldBeFaster)
{
    EXPECT_THAT(eigensolverFinding({0.5, 4000, true}, 2.0).text, HasSubstr("faster here: about 500 ms, against 2 s"));
    EXPECT_THAT(eigensolverFinding({6.0, 900, true}, 2.0).text, HasSubstr("3.0× as long"));
}

TEST(Explain, GivesACommandThatKeepsFarLessOfShuffledPoints)
{
    const Outcome outcome =
        runSpamm({"explain", "kernel:n=1536,length=0.3", "--error", "1e-5", "--backend", "cpu", "--json"});
    const json report = json::parse(outcome.out);
    const json& findings = report["findings"];
    EXPECT_GT(report["valid_ratio"], 0.9);
    EXPECT_TRUE(
        std::ranges::is_sorted(findings, std::greater(), [](const json& one) { return one["weight"].get<double>(); }));
    // Which settings are suggested depends on the timings, but all of them reorder.
    for (const json& finding : findings) {
        const auto command = finding["command"].get<std::string>();
        if (command.starts_with("spamm multiply")) {
            const std::vector<std::string_view> words = wordsOf(command);
            Arguments arguments(words.begin() + 1, words.end());
            arguments.emplace_back("--json");
            EXPECT_LT(json::parse(runSpamm(arguments).out)["valid_ratio"], 0.1);
        }
    }
}

TEST(Explain, TimingsWhoseRepeatsDisagreeAreTakenAgainOrMarked)
{
    int runs = 0;
    // After the warm-up come three runs, of which the first two are disturbed.
    const Timing retaken = timingOf([&] { return ++runs / 2 == 1 ? 0.5 : 0.1; });
    EXPECT_EQ(retaken.median, 0.1);
    runs = 0;
    EXPECT_FALSE(timingOf([&] { return runs++ % 3 == 0 ? 0.1 : 0.5; }).isSteady());
}

} // namespace
} // namespace spamm::test
