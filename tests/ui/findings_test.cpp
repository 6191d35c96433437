#include "compute/lab/records/record_file.h"
#include "compute/lab/run.h"
#include "tests/ui/window_fixture.h"
#include "ui/text/answer.h"

namespace spamm::ui::test {
namespace {

using Findings = WindowTest;

constexpr const char* shuffledKernel = "kernel:n=1536,length=0.5";

TEST_F(Findings, SplitTheSavedWorkAtOnceAndFollowTheCut)
{
    start({"exp:n=320,v=0.1"}, Cut::ratio(0.01));
    const double ofZeros = 1.0 / results().curves.nonzeroRatio;
    EXPECT_THAT(textOf("finding0"), says(QString::number(ofZeros, 'f', 1) + "× from tiles that are zero"));
    EXPECT_THAT(textOf("nextStep"), says("Drag the slider"));
    type("ratio", "100");
    settle();
    EXPECT_THAT(textOf("finding0"), says("1.0× from skipping"));
    EXPECT_EQ(textOf("gain"), "–");
}

TEST_F(Findings, LeadFromShuffledPointsToTheirOrderInOneClick)
{
    start({shuffledKernel}, Cut::error(1e-6));
    EXPECT_GT(cut().validRatio, 0.9);
    EXPECT_THAT(textOf("nextStep"), says("Reorder the rows"));
    click("applyBest");
    settle();
    EXPECT_LT(cut().validRatio, 0.1);
    EXPECT_LE(results().currentRelativeError(), 1e-6);
    EXPECT_FALSE(isShown("applyBest"));
}

TEST_F(Findings, AndTheGainComeUnaskedAndNeedNoSaving)
{
    exploration->setUnasked(Unasked::Findings);
    start();
    EXPECT_THAT(textOf("gain"), says("×"));
    EXPECT_TRUE(view(keys::time).figure().isExportable());
    EXPECT_THAT(findingsOf(state()), testing::Contains(testing::Field(&Finding::kind, "time")));
    EXPECT_FALSE(window->documents().hasUnsavedMeasurements());
    EXPECT_THAT(copiedCommand(), testing::Not(says("bench")));
}

TEST_F(Findings, AreTimedOnRequestAndThoseOfACutGoWithIt)
{
    start();
    const auto hasTimes = [this] { return std::ranges::count(findingsOf(state()), "time", &Finding::kind) > 0; };
    EXPECT_FALSE(hasTimes());
    click("explain");
    settle();
    EXPECT_TRUE(hasTimes());
    EXPECT_THAT(textOf("gain"), says("×"));
    type("ratio", "40");
    settle();
    EXPECT_FALSE(hasTimes());
    EXPECT_TRUE(isShown("explain"));
}

TEST_F(Findings, ComeHomeInARecord)
{
    Request request{"explain", {.a = {smallMatrix, {}}, .b = {}, .layer = {}}, Cut::error(1e-3)};
    request.wanted.forRecord = true;
    Preparation preparation;
    writeRecord(pathOf("run.spamm").toStdString(), run(request, preparation, {}));
    window->documents().open({pathOf("run.spamm")});
    settle();
    EXPECT_THAT(findingsOf(state()), testing::Contains(testing::Field(&Finding::kind, "time")));
    EXPECT_THAT(textOf("gain"), says("×"));
    EXPECT_THAT(textOf("answerError"), says("e-4"));
}

TEST_F(Findings, OfAnIterationNameItsPhases)
{
    start();
    choose("job", "Inverse");
    settle();
    EXPECT_THAT(findingsOf(state()),
                testing::Contains(testing::Field(&Finding::text, testing::HasSubstr("root of S"))));
}

TEST_F(Findings, OfADensityMatrixHoldItAgainstTheEigensolver)
{
    start({"water:cells=1"});
    choose("job", "Density");
    settle();
    EXPECT_THAT(findingsOf(state()),
                testing::Contains(testing::Field(&Finding::text, testing::HasSubstr("products win from about"))));
    EXPECT_EQ(answerOf(state()).back().label, "expected gain over dense");
    exploration->setUnasked(Unasked::Gain);
    settle();
    EXPECT_EQ(answerOf(state()).back().label, "gain over dense");
}

TEST_F(Findings, AnOwnFileAfterAnExampleOfAnIterationOpensAsAProduct)
{
    start();
    choose("job", "Inverse");
    settle();
    window->documents().open({writeText("own.csv", "2,1\n1,2\n")});
    waitFor([this] { return state().results.has_value(); });
    EXPECT_FALSE(state().session.iteration);
}

} // namespace
} // namespace spamm::ui::test
