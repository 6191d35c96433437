#include "compute/lab/run.h"
#include "tests/compute/io/scratch_folder.h"

#include <fmt/format.h>

#include <set>

namespace spamm::test {
namespace {

using testing::HasSubstr;

struct Preparing : ScratchFolder {
    Preparing() { problem.backend = BackendChoice::Cpu; }

    std::shared_ptr<Prepared> prepare() { return preparation.prepare(problem, Reach::NormMaps, {}); }

    int devicesStarted = 0;
    Preparation preparation{[this](BackendChoice choice) {
        ++devicesStarted;
        return makeDevice(choice);
    }};
    ProblemSettings problem{{"exp:n=64", {}}, {}, {}};
};

TEST_F(Preparing, MakesAnewOnlyWhatHasChanged)
{
    const auto first = prepare();
    EXPECT_EQ(prepare(), first);

    problem.reorder = true;
    EXPECT_EQ(prepare()->given(), first->analysis());
    EXPECT_NE(prepare()->reordering(), nullptr);

    problem.tile = TileSize::T16;
    EXPECT_NE(prepare()->given(), first->analysis());
    EXPECT_EQ(prepare()->operands().a.source, first->operands().a.source);

    problem.b = std::exchange(problem.a, {"ones:n=64", {}});
    problem.reorder = false;
    EXPECT_EQ(prepare()->operands().a.source->name(), "ones:n=64");
    EXPECT_EQ(prepare()->operands().b.source, first->operands().a.source);
    EXPECT_EQ(devicesStarted, 1);

    problem.devices = {0};
    prepare();
    EXPECT_EQ(devicesStarted, 2);
}

TEST_F(Preparing, AFileIsReadAgainOnceItHasChanged)
{
    problem.a.text = save("a.csv", "3");
    const auto first = prepare();
    EXPECT_EQ(prepare(), first);
    const auto later = std::filesystem::last_write_time(problem.a.text) + std::chrono::seconds(1);
    std::filesystem::last_write_time(save("a.csv", "4"), later);
    EXPECT_EQ(prepare()->analysis()->maps().a->norms(0, 0), 4);
}

TEST_F(Preparing, AnotherBiasKeepsTheLoadedLayerAndChangesTheResult)
{
    const auto normWith = [this](double bias) {
        problem.layer = {{"relu:1x4x4x4", "random:4x4x1x1"}, bias};
        return run({"conv", problem, Cut::threshold(1e9)}, preparation, {}).found<ConvErrors>().last().normApprox;
    };
    EXPECT_EQ(normWith(1.0), 8.0);
    const auto first = prepare();
    EXPECT_EQ(normWith(2.0), 16.0);
    EXPECT_EQ(prepare(), first);
}

TEST_F(Preparing, ARecordHoldsOnlyTheLargeThingsThatWereWanted)
{
    Request request{"multiply", problem, Cut::ratio(0.5)};
    Record bare = run(request, preparation, {});
    EXPECT_EQ(bare.cut.maps.workload.rows(), 0);
    EXPECT_EQ(bare.found<ProductOutcome>().error.value_or(MeasuredError{}).perTile.rows(), 0);
    EXPECT_EQ(bare.result, nullptr);

    request.wanted = {.cutMaps = CutMaps::Workload, .errorMap = true, .result = true};
    Record full = run(request, preparation, {});
    EXPECT_EQ(full.cut.maps.workload.rows(), 2);
    EXPECT_EQ(full.cut.maps.bounds.rows(), 0);
    EXPECT_EQ(full.cut.summary.validProducts, bare.cut.summary.validProducts);
    EXPECT_EQ(full.found<ProductOutcome>().error.value_or(MeasuredError{}).perTile.rows(), 2);
    EXPECT_EQ(full.result->rows(), 64);
}

TEST_F(Preparing, TilesThatCannotFitAreRefusedBeforeStageOne)
{
    // Each entry has a tile of 128 KiB to itself.
    constexpr Index side = 2048;
    const Index entries = availableHostBytes() / (Index{128} << 10) * 2;
    const Index rows = ceilDiv(entries, side);
    std::string text = fmt::format("%%MatrixMarket matrix coordinate pattern general\n{0} {0} {1}\n",
                                   128 * std::max(rows, side), entries);
    for (Index entry = 0; entry < entries; ++entry) {
        text += fmt::format("{} {}\n", 1 + 128 * (entry / side), 1 + 128 * (entry % side));
    }
    problem.a.text = save("scattered.mtx", text);
    problem.tile = TileSize::T128;
    problem.precision = Precision::Fp64;
    std::set<std::string> activities;
    const Progress progress({}, [&](std::string_view activity, double) { activities.emplace(activity); });
    openSource(problem.a.text, {}, progress);
    activities.emplace("Starting the back end");
    const std::set<std::string> ofOpening = activities;
    const auto multiply = [&] { run({"multiply", problem, Cut::ratio(1.0)}, preparation, progress); };
    EXPECT_THAT(multiply, testing::ThrowsMessage<InputError>(HasSubstr("--reorder")));
    EXPECT_EQ(activities, ofOpening);
}

TEST_F(Preparing, ANoteSaysWhereTheGivenOrderIsBetterAtTheCut)
{
    // The even and the odd indices form two blocks. Gathering them leaves two of the eight products, but parts the two
    // large entries that the given order keeps in one tile.
    std::string text;
    for (int at = 0; at < 32 * 32; ++at) {
        text += fmt::format("{}{}", at == 0 || at == 33 ? 1000 : (at / 32 + at + 1) % 2, at % 32 == 31 ? '\n' : ',');
    }
    problem.a.text = save("a.csv", text);
    problem.reorder = true;
    problem.tile = TileSize::T16;
    const Record usual = run({"analyze", problem, Cut::ratio(0.25)}, preparation, {});
    EXPECT_EQ(usual.cut.summary.validProducts, 2);
    EXPECT_THAT(usual.notes, testing::IsEmpty());

    const Record coarse = run({"analyze", problem, Cut::maxError(1e5)}, preparation, {});
    EXPECT_EQ(coarse.cut.summary.validProducts, 2);
    EXPECT_THAT(coarse.notes, testing::ElementsAre(HasSubstr("at this cut the given one is")));
}

} // namespace
} // namespace spamm::test
