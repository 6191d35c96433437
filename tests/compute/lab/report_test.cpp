#include "compute/lab/studies/advise/advice.h"
#include "compute/lab/studies/scale/scaling.h"
#include "compute/lab/studies/truncate/truncation.h"

#include <gmock/gmock.h>

namespace spamm::test {
namespace {

template <typename Result>
Record reportOf(const Result& result)
{
    Record record;
    report(result, record);
    return record;
}

template <typename Result>
Result readFrom(const std::string& text)
{
    Result result;
    JsonPlace::read(text, {}, [&](const JsonPlace& json) { transfer(json, result); });
    return result;
}

Scaling smallScaling()
{
    return {1e-6, "BLAS", {{"a.npz", 64, 0.5, 8, 0.002, 2 << 20, 1e-7, std::nullopt, 4 << 20}}, {"left out b.npz"}};
}

TEST(Reports, ShowTheLabelledMembersInTheirOrderAndUnits)
{
    const Record record = reportOf(smallScaling());
    EXPECT_EQ(record.text(),
              "aim for the relative error  1e-06\n"
              "fastest dense product       BLAS\n\n"
              "rows (n)  valid products  time  memory  relative error (estimate)  dense time  dense memory\n"
              "      64               8  2 ms   2 MiB                      1e-07           -         4 MiB\n");
}

TEST(Reports, LeaveOutWhatIsOnlySaved)
{
    Scaling scaling = smallScaling();
    const auto printed = readFrom<Scaling>(reportOf(scaling).json());
    EXPECT_EQ(printed.points.at(0).source, "a.npz");
    EXPECT_THAT(printed.failures, testing::IsEmpty());
    const std::string saved = JsonPlace::write({}, [&](const JsonPlace& json) { transfer(json, scaling); });
    EXPECT_EQ(readFrom<Scaling>(saved).failures, scaling.failures);
}

TEST(Reports, GiveTheDenseCandidateNoCutAndReadItBack)
{
    const Candidate sparse{
        .tile = TileSize::T64, .threshold = 0.25, .validRatio = 0.5, .seconds = 1.0, .errorRelative = 1e-4};
    const Candidate dense{.tile = std::nullopt, .seconds = 4.0, .errorRelative = std::nullopt};
    const Advice advice{1e-3, "device", "BLAS", {sparse, dense}, std::nullopt};
    const Table csv = csvOf(advice);
    const Value null;
    EXPECT_THAT(csv.row(0), testing::ElementsAreArray<Value>(
                                {"spamm", Index{64}, "fp32", false, false, 0.25, 0.5, 1.0, 4.0, 1e-4, 0.0, true}));
    EXPECT_THAT(csv.row(1), testing::ElementsAreArray<Value>(
                                {"dense", null, "fp32", false, false, null, null, 4.0, 1.0, null, null, true}));
    const auto read = readFrom<Advice>(reportOf(advice).json());
    EXPECT_EQ(read.denseSeconds(), 4.0);
    EXPECT_EQ(read.fastestSpamm().threshold, 0.25);
}

TEST(Reports, KeepATruncationThatRanOutOfMemory)
{
    TruncationStudy study;
    study.points = {{0.5, {1, 2}, {3, 4}, 0.25, 0.125}};
    const Record record = reportOf(study);
    const Table csv = csvOf(study);
    const Value null;
    EXPECT_THAT(csv.row(0), testing::ElementsAreArray<Value>({"truncation", "out_of_memory", 0.125, null, null, null,
                                                              0.5, Index{1}, Index{2}, Index{3}, Index{4}, 0.25}));
    EXPECT_THAT(record.json(), testing::HasSubstr(R"("seconds": null)"));
    EXPECT_THROW(csvOf(TruncationStudy()), InputError);
}

} // namespace
} // namespace spamm::test
