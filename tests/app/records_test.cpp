#include "tests/app/command_line.h"

#include "compute/io/streams/zip_writer.h"
#include "compute/lab/json/json_place.h"
#include "compute/lab/records/record_file.h"
#include "compute/lab/run.h"
#include "compute/lab/studies/advise/advice.h"
#include "compute/lab/studies/scale/scaling.h"
#include "compute/lab/studies/sweep/sweep.h"
#include "compute/lab/studies/truncate/truncation.h"
#include "tests/support/test_data.h"

#include <nlohmann/json.hpp>

namespace spamm::test {
namespace {

using cli::ExitStatus;
using nlohmann::json;
using testing::HasSubstr;

constexpr const char* recordedBand = "exp:n=200,v=0.9,noise=0.5,signs=random";
constexpr const char* versionOne = "tests/app/data/record-v1.spamm";

struct Records : ScratchFolder {
    /// Runs the command, and returns the one run of its record.
    RecordedRun recorded(Arguments arguments)
    {
        arguments.insert(arguments.end(), {"--json", "--record", pathOf("run.spamm")});
        const Outcome outcome = runSpamm(arguments);
        EXPECT_EQ(outcome.status, ExitStatus::Done) << outcome.err;
        printed = json::parse(outcome.out);
        return readRecord(pathOf("run.spamm"), {}).at(0);
    }

    static std::string refusalOf(const std::string& path)
    {
        try {
            readRecord(path, {});
        } catch (const InputError& error) {
            EXPECT_THAT(error.what(), HasSubstr(path));
            return error.what();
        }
        return "it was read";
    }

    json printed;
};

TEST_F(Records, GiveTheSameAnalysisAtAnyCutWithoutTheMatrices)
{
    const std::string b = pathOf("b.npy");
    ASSERT_EQ(runSpamm({"convert", "exp:rows=200,cols=90,v=0.8", b}).status, ExitStatus::Done);
    const RecordedRun run =
        recorded({"multiply", recordedBand, b, "--ratio", "0.3", "--tile", "16", "--precision", "bf16"});
    EXPECT_EQ(run.device, printed["device"].get<std::string>());
    EXPECT_EQ(run.request.problem.b.value_or(SourceSetting()).text, b);
    EXPECT_EQ(std::any_cast<ProductOutcome>(run.findings).error.value_or(MeasuredError()).frobenius,
              printed["error_frobenius"]);

    Request request = run.request;
    request.study = "analyze";
    request.cut = Cut::maxError(0.01);
    request.wanted.cutMaps = CutMaps::Workload;
    Preparation preparation;
    const Record live = spamm::run(request, preparation, {});
    std::filesystem::remove(b);
    const std::shared_ptr<Prepared> prepared = preparedFrom(run, {});
    const Record replayed = spamm::run(request, *prepared, {});
    EXPECT_EQ(replayed.cut.summary.threshold, live.cut.summary.threshold);
    EXPECT_EQ(replayed.cut.maps.workload, live.cut.maps.workload);
    EXPECT_THAT([&] { prepared->measurement({}); }, testing::ThrowsMessage<InputError>(HasSubstr("not its entries")));
}

TEST_F(Records, KeepTheFindingsOfEveryCommand)
{
    const RecordedRun sweep = recorded({"sweep", recordedBand, "--points", "3"});
    EXPECT_EQ(std::any_cast<Sweep>(sweep.findings).points.at(1).skippingError, printed["points"][1]["skipping_error"]);
    EXPECT_GT(sweep.roundingFloor, 0.0);
    const auto benchmark = std::any_cast<Benchmark>(recorded({"bench", recordedBand, "--ratios", "0.5"}).findings);
    EXPECT_EQ(benchmark.points.at(0).slowestSeconds, printed["points"][0]["slowest_seconds"]);
    const RecordedRun truncation = recorded({"truncate", recordedBand, "--points", "2"});
    EXPECT_EQ(std::any_cast<TruncationStudy>(truncation.findings).points.at(1).a.kept,
              printed["truncation"][1]["kept_a"]);
    EXPECT_EQ(truncation.csv->rows(), 4);
    const auto advice = std::any_cast<Advice>(recorded({"advise", "exp:n=64", "--error", "1e-9"}).findings);
    EXPECT_EQ(advice.denseSeconds(), printed["dense_seconds"].get<double>());
    EXPECT_EQ(std::any_cast<Scaling>(recorded({"scale", recordedBand, "--sizes", "64,96", "--error", "1e-3"}).findings)
                  .points.at(1)
                  .n,
              96);
    const RecordedRun split = recorded({"split", recordedBand, "--ratio", "0.2"});
    EXPECT_EQ(split.threshold, printed["threshold"].get<double>());
    const RecordedRun layer =
        recorded({"conv", "--input", "relu:1x8x6x6", "--weights", "random:4x8x3x3", "--ratio", "1"});
    EXPECT_EQ(layer.shape, (Shape{4, 72, 16}));
    EXPECT_EQ(recorded({"convert", recordedBand, pathOf("a.npy")}).maps.a, nullptr);

    const RecordedRun density = recorded({"density", "water:cells=1", "--occupied", "128", "--error", "1e-4"});
    const auto iteration = std::any_cast<std::shared_ptr<IterationOutcome>>(density.findings);
    ASSERT_EQ(iteration->steps.size(), printed["steps"].size());
    EXPECT_EQ(iteration->orbitals.value_or(OrbitalFigures()).bandEnergy, printed["band_energy"]);
    const EigensolverForecast forecast = iteration->eigensolver.value_or(EigensolverForecast());
    EXPECT_EQ(forecast.seconds, printed["expected_dense_seconds"]);
    EXPECT_EQ(forecast.breakEvenRows.value_or(0), printed["break_even_rows"]);
    const Step& last = iteration->steps.back();
    EXPECT_TRUE(last.upperTriangle);
    EXPECT_GT(ProductIndex(last.factors, {}).countValid(last.threshold), last.validProducts);
}

TEST_F(Records, KeepFileNamesThatAreNotUtf8)
{
    const std::string latin = save("caf\xE9.csv", "1,2\n3,4\n");
    const std::string unicode = save("café.csv", "5,6\n7,8\n");
    const ProblemSettings product = recorded({"analyze", latin, unicode, "--ratio", "1"}).request.problem;
    EXPECT_THAT(product.files(), testing::ElementsAre(latin, unicode));
    const ProblemSettings series = recorded({"scale", unicode, latin, "--error", "0.1"}).request.problem;
    EXPECT_THAT(series.files(), testing::ElementsAre(unicode, latin));

    // Other programs read records too, so the form is fixed: text where it can be, and otherwise bytes.
    std::string name;
    const auto passName = [&](const JsonPlace& place) { place.passFileName(name); };
    name = "é";
    EXPECT_EQ(json::parse(JsonPlace::write({}, passName)), "é");
    name = "a\xE9";
    EXPECT_EQ(json::parse(JsonPlace::write({}, passName)), (json{97, 233}));
    EXPECT_THAT([&] { JsonPlace::read("[97, 256]", {}, passName); },
                testing::ThrowsMessage<InputError>(HasSubstr("a byte")));
}

TEST_F(Records, OfVersionOneStillOpen)
{
    const std::vector<RecordedRun> runs = readRecord(dataFile(versionOne), {});
    ASSERT_EQ(runs.size(), 2);
    EXPECT_TRUE(runs[1].request.problem.precision == Precision::Mixed);
    const BenchPoint point = std::any_cast<Benchmark>(runs[0].findings).points.at(0);
    EXPECT_EQ(point.targetRatio, 0.25);
    EXPECT_EQ(preparedFrom(runs[0], {})->analysis()->thresholdFor(Cut::ratio(0.25), {}), point.threshold);
}

TEST_F(Records, ThatAreDamagedOrLaterAreRefusedWithTheCause)
{
    const std::string whole = contentsOf(dataFile(versionOne));
    EXPECT_THAT(refusalOf(save("cut.spamm", whole.substr(0, whole.size() / 2))), HasSubstr("damaged"));
    for (const std::string_view member : {"record.json", "map0/data.npy"}) {
        std::string flipped = whole;
        flipped[whole.find(member) + 200] ^= 1;
        EXPECT_NE(refusalOf(save("flipped.spamm", flipped)), "it was read");
    }
    const auto withDocument = [&](const std::string& name, const std::string& text) {
        writeZip(pathOf("made.spamm"), std::array{ZipMember{name, text}});
        return refusalOf(pathOf("made.spamm"));
    };
    EXPECT_THAT(withDocument("record.json", R"({"format": "spamm-record", "version": 2})"), HasSubstr("newer"));
    EXPECT_THAT(withDocument("record.json", R"({"format": "spamm-record", "version": 1, "runs": []})"),
                HasSubstr("at least one run"));
    EXPECT_THAT(withDocument("other.json", "{}"), HasSubstr("not a record"));
}

TEST_F(Records, NeverReplaceAnInput)
{
    const std::string a = save("a.csv", "1,2\n3,4\n");
    EXPECT_EQ(runSpamm({"analyze", a, "--ratio", "1", "--record", a}).status, ExitStatus::BadInput);
    EXPECT_EQ(runSpamm({"scale", recordedBand, a, "--error", "0.1", "--record", a}).status, ExitStatus::BadInput);
    EXPECT_THAT(runSpamm({"scale", recordedBand, a + ":F", "--error", "0.1", "--record", a}).err,
                HasSubstr(runSpamm({"analyze", a, "--ratio", "1", "--record", a}).err));
    EXPECT_EQ(contentsOf(a), "1,2\n3,4\n");
}

} // namespace
} // namespace spamm::test
