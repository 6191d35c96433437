#include "compute/lab/arguments/command_text.h"
#include "compute/lab/arguments/options.h"
#include "compute/lab/json/request_json.h"
#include "compute/lab/run.h"
#include "compute/lab/studies/iterations/threshold_sweep.h"

#include <gmock/gmock.h>

namespace spamm::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

ProblemSettings settingsWith(const std::string& source)
{
    ProblemSettings problem;
    problem.a.text = source;
    return problem;
}

ProblemSettings layerOf(const LayerSetting& layer)
{
    ProblemSettings problem;
    problem.layer = layer;
    return problem;
}

/// Nothing in these is at its default, between them.
std::vector<Request> unusualRequests()
{
    const ReadOptions read{ReadOptions::Presence::Present, ReadOptions::Presence::Absent, 3, '\t', true};
    ProblemSettings matrices = settingsWith("/data/it's a.csv");
    matrices.a.read = read;
    matrices.b = {"/data/b/b.csv", read};
    matrices.reorder = true;
    matrices.tile = TileSize::T64;
    matrices.precision = Precision::Bf16;
    matrices.backend = BackendChoice::Cuda;
    matrices.kernels = CudaKernels::Plain;
    matrices.devices = {1, 0};
    matrices.split = SplitKind::Cyclic;
    ProblemSettings unlike = settingsWith("/data/a.mat:F");
    unlike.b = {"/data/b.txt",
                {.separator = ',',
                 .decimalComma = true,
                 .format = ReadOptions::Format::Triplets,
                 .indexBase = ReadOptions::IndexBase::Zero,
                 .symmetry = Symmetry::Skew}};
    ProblemSettings swapped = unlike;
    std::swap(swapped.a, *swapped.b);
    const ProblemSettings layer = layerOf({{"/data/x.npy", "random:2x2x1x1", 2, 1}, -0.25});
    return {{"multiply", matrices, Cut::maxError(1e-7), {1e-9, Measure::Probe}},
            {"truncate", matrices, std::nullopt, {}, {{"deltas", {0.1, 1.0 / 3}}, {"points", {5}}}},
            {"analyze", unlike, Cut::ratio(0.5)},
            {"analyze", swapped, Cut::ratio(0.5)},
            {"bench", settingsWith("exp:n=9"), Cut::ratio(0.3)},
            {"conv", layer, Cut::threshold(2)}};
}

Request fromJson(const std::string& text, const std::filesystem::path& folder)
{
    Request request;
    JsonPlace::read(text, folder, [&](const JsonPlace& json) { transfer(json, request); });
    return request;
}

std::string toJson(Request request, const std::filesystem::path& folder)
{
    return JsonPlace::write(folder, [&](const JsonPlace& json) { transfer(json, request); });
}

Request fromArguments(const std::vector<std::string>& words)
{
    Request request{words.front()};
    auto word = words.begin() + 1;
    for (const RequestOption& option : optionsOf(studyNamed(request.study))) {
        if (word != words.end() && *word == option.name) {
            option.set(request, option.value.empty() ? "" : *++word);
            ++word;
        } else if (word != words.end() && !option.name.starts_with('-') && !word->starts_with('-')) {
            option.set(request, *word++);
        }
    }
    return request;
}

TEST(Requests, ComeBackWholeFromJson)
{
    for (const Request& request : unusualRequests()) {
        EXPECT_EQ(fromJson(toJson(request, {}), {}), request) << request.study;
        EXPECT_EQ(fromJson(toJson(request, "/data/b"), "/data/b"), request) << request.study;
    }
}

TEST(Requests, NameTheirFilesFromTheFolderOfTheDocument)
{
    EXPECT_EQ(fromJson(toJson(unusualRequests().front(), "/data/b"), "/moved/b").problem.files(),
              (std::vector<std::string>{"/moved/it's a.csv", "/moved/b/b.csv"}));
}

TEST(Requests, ComeBackWholeFromTheirArguments)
{
    for (Request request : unusualRequests()) {
        request.namesPrecision = true; // A command that is printed always does.
        EXPECT_EQ(fromArguments(argumentsOf(request)), request) << commandOf(request);
    }
    EXPECT_THAT(commandOf(unusualRequests().front()),
                testing::StartsWith("spamm multiply '/data/it'\\''s a.csv' /data/b/b.csv --max-error 1e-07 --drop"));
}

TEST(Requests, OfVersionOneKeepTheirMixedSteps)
{
    const std::string start = R"({"a": {"generator": "ones:n=1"}, "tile": 32, "backend": "cpu", )";
    EXPECT_EQ(fromJson(start + R"("precision": "mixed", "step_precision": "fp64"})", {}).stepPrecision,
              Precision::Mixed);
    EXPECT_EQ(fromJson(start + R"("precision": "fp64", "step_precision": "fp64"})", {}).stepPrecision, Precision::Fp64);
}

TEST(Requests, BadJsonNamesItsKey)
{
    const std::string start = R"({"a": {"generator": "ones:n=1"}, "tile": 16, "precision": "fp32", "backend": "cpu")";
    EXPECT_EQ(fromJson(start + '}', {}).problem.tile, TileSize::T16);
    for (const auto& [rest, complaint] : {std::pair(R"(, "reorder": 1})", R"("reorder" must be true or false)"),
                                          {R"(, "devices": [0, 1.5]})", R"("devices[1]" must be a whole number)"},
                                          {R"(, "cut": {"kind": "most"}})", R"("kind" must be one of ratio,)"},
                                          {R"(, "b": []})", R"("b" must be an object)"},
                                          {R"(, "drop": 1e999})", "not valid JSON"}}) {
        const std::string text = start + rest;
        EXPECT_THAT([&] { fromJson(text, {}); }, ThrowsMessage<InputError>(HasSubstr(complaint)));
    }
}

TEST(Requests, AreRefusedBeforeAnythingIsRead)
{
    const ProblemSettings absent = settingsWith("absent.mtx");
    ProblemSettings reorderedLayer = layerOf({{"x.npy", "w.npy"}, {}});
    reorderedLayer.reorder = true;
    const std::vector<std::pair<Request, std::string>> cases{
        {{"guess", absent}, "choose one of analyze"},
        {{"multiply", absent}, "how much to keep"},
        {{"conv", absent, Cut()}, "--weights"},
        {{"conv", reorderedLayer, Cut()}, "cannot be reordered"},
        {{"sweep", absent, {}, {}, {{"count", {2}}}}, "no parameter 'count'"},
        {{"sweep", absent, {}, {}, {{"ratios", {}}}}, "no value"},
        {{"split", absent, Cut(), {}, {{"count", {17}}}}, "16"},
        {{"bench", absent, {}, {-1.0}}, "drop tolerance"}};
    for (const auto& refused : cases) {
        Preparation preparation;
        EXPECT_THAT([&] { run(refused.first, preparation, {}); }, ThrowsMessage<InputError>(HasSubstr(refused.second)));
    }
}

TEST(ThresholdSweeps, OfASessionOfVersionOneKeepTheirFailures)
{
    ThresholdSweep sweep;
    JsonPlace::read(R"({"points": [], "failures": ["at a threshold of 1e-05, F has no gap, it seems"],
        "dense_library": "cuSOLVER", "dense_seconds": null})",
                    {}, [&](const JsonPlace& json) { transfer(json, sweep); });
    ASSERT_EQ(sweep.failures.size(), 1U);
    EXPECT_EQ(sweep.failures.front().threshold, 1e-5);
    EXPECT_EQ(sweep.failures.front().cause, "F has no gap, it seems");
}

} // namespace
} // namespace spamm::test
