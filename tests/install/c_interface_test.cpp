#include <spamm/spamm_c.h>

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <memory>
#include <thread>

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using Owned = std::unique_ptr<spamm_matrix, decltype(&spamm_free)>;

/// Calls a function whose last argument is the place for a matrix.
template <typename Function, typename... Arguments>
Owned made(Function function, Arguments... arguments)
{
    spamm_matrix* matrix = nullptr;
    EXPECT_EQ(function(arguments..., &matrix), SPAMM_OK) << spamm_message();
    return {matrix, spamm_free};
}

std::string refusalIn(spamm_status status)
{
    return status == SPAMM_BAD_INPUT ? spamm_message() : "not refused";
}

double figureOf(const Owned& result, const char* key)
{
    double value = -1.0;
    EXPECT_EQ(spamm_figure(result.get(), key, &value), SPAMM_OK) << spamm_message();
    return value;
}

TEST(CInterface, DenseArraysHaveAnyLeadingDimensionAndAreCopied)
{
    std::array<double, 6> columns{1, 3, -1, 2, 4, -1};
    const Owned a = made(spamm_from_dense, 2, 2, columns.data(), 1, 3);
    columns.fill(-1);
    const spamm_options defaults{};
    const Owned square = made(spamm_multiply, a.get(), a.get(), &defaults);
    EXPECT_EQ(spamm_to_dense(square.get(), columns.data(), 3, 1), SPAMM_OK);
    EXPECT_THAT(columns, ElementsAre(7, 10, -1, 15, 22, -1));
}

TEST(CInterface, OneTriangleIsForTheSquareOfASymmetricMatrix)
{
    std::array<double, 4> entries{1, 2, 2, 3};
    const Owned even = made(spamm_from_dense, 2, 2, entries.data(), 2, 1);
    spamm_options options{};
    options.symmetric = 1;
    const Owned square = made(spamm_multiply, even.get(), even.get(), &options);
    EXPECT_EQ(spamm_to_dense(square.get(), entries.data(), 2, 1), SPAMM_OK);
    EXPECT_THAT(entries, ElementsAre(5, 8, 8, 13));

    entries[1] = 0;
    const Owned uneven = made(spamm_from_dense, 2, 2, entries.data(), 2, 1);
    spamm_matrix* result = nullptr;
    EXPECT_THAT(refusalIn(spamm_multiply(uneven.get(), uneven.get(), &options, &result)), HasSubstr("not symmetric"));
    options.error = 1e-6;
    EXPECT_THAT(refusalIn(spamm_inverse_root(even.get(), &options, &result)), HasSubstr("is for products"));
}

TEST(CInterface, CsrCountsFromZeroOrOne)
{
    std::array<std::int64_t, 3> starts{1, 3, 4};
    std::array<std::int32_t, 3> columns{3, 1, 2};
    std::array<double, 3> values{5, 6, 7};
    const Owned matrix = made(spamm_from_csr, 2, 3, starts.data(), columns.data(), values.data(), 1);
    const auto fetch = [&](std::int64_t capacity, int base) {
        return spamm_to_csr(matrix.get(), capacity, starts.data(), columns.data(), values.data(), base);
    };
    std::int64_t count = 0;
    EXPECT_EQ(spamm_nonzeros(matrix.get(), &count), SPAMM_OK);
    EXPECT_EQ(count, 3);
    EXPECT_THAT(refusalIn(fetch(2, 0)), HasSubstr("room for 2"));
    EXPECT_THAT(refusalIn(fetch(3, 2)), HasSubstr("0 or 1"));
    EXPECT_EQ(fetch(3, 0), SPAMM_OK);
    EXPECT_THAT(starts, ElementsAre(0, 2, 3));
    EXPECT_THAT(columns, ElementsAre(0, 2, 1));
    EXPECT_THAT(values, ElementsAre(6, 5, 7));
}

TEST(CInterface, EachConstantSelectsItsPrecision)
{
    const double third = 1.0 / 3;
    const double one = 1.0;
    const Owned a = made(spamm_from_dense, 1, 1, &third, 1, 1);
    const Owned b = made(spamm_from_dense, 1, 1, &one, 1, 1);
    const auto errorIn = [&](int precision) {
        spamm_options options{};
        options.measure = SPAMM_MEASURE_EXACT;
        options.precision = precision;
        return figureOf(made(spamm_multiply, a.get(), b.get(), &options), "error_relative");
    };
    EXPECT_EQ(errorIn(SPAMM_DEFAULT_PRECISION), 0);
    EXPECT_EQ(errorIn(SPAMM_FP64), 0);
    EXPECT_EQ(errorIn(SPAMM_MIXED), 0);
    EXPECT_NEAR(errorIn(SPAMM_FP32), 0x1p-25, 1e-12);
    EXPECT_NEAR(errorIn(SPAMM_TF32), 0x1p-12, 1e-12);
    EXPECT_NEAR(errorIn(SPAMM_FP16), 0x1p-12, 1e-12);
    EXPECT_NEAR(errorIn(SPAMM_BF16), 0x1p-9, 1e-12);
}

TEST(CInterface, TheMessageHoldsAWarningAndBelongsToItsThread)
{
    const std::array<double, 4> values{1, 1e-20, 0, 1};
    const Owned a = made(spamm_from_dense, 2, 2, values.data(), 2, 1);
    spamm_options options{};
    options.precision = SPAMM_FP16;
    const Owned product = made(spamm_multiply, a.get(), a.get(), &options);
    std::thread([] { EXPECT_EQ(spamm_nonzeros(nullptr, nullptr), SPAMM_BAD_INPUT); }).join();
    EXPECT_THAT(spamm_message(), HasSubstr("fp16 rounds"));
}

TEST(CInterface, RefusesBadInputAndClearsTheResult)
{
    const std::array<double, 4> values{1, 0, 0, -1};
    const double notANumber = std::nan("");
    const Owned a = made(spamm_from_dense, 2, 2, values.data(), 2, 1);
    spamm_matrix* result = a.get();
    spamm_options options{};
    double figure = 0.0;
    EXPECT_THAT(refusalIn(spamm_multiply(a.get(), nullptr, &options, &result)), HasSubstr("b is NULL"));
    EXPECT_EQ(result, nullptr);
    EXPECT_THAT(refusalIn(spamm_multiply(a.get(), a.get(), nullptr, &result)), HasSubstr("options is NULL"));
    EXPECT_THAT(refusalIn(spamm_multiply(a.get(), a.get(), &options, nullptr)), HasSubstr("result is NULL"));
    EXPECT_THAT(refusalIn(spamm_from_dense(2, 2, values.data(), 1, 1, &result)), HasSubstr("strides"));
    EXPECT_THAT(refusalIn(spamm_from_dense(0, 2, values.data(), 2, 1, &result)), HasSubstr("each side"));
    EXPECT_THAT(refusalIn(spamm_from_dense(1, 1, &notANumber, 1, 1, &result)), HasSubstr("not finite"));
    EXPECT_THAT(refusalIn(spamm_figure(a.get(), "n", &figure)), HasSubstr("not computed"));
    options.error = 1e-6;
    EXPECT_THAT(refusalIn(spamm_inverse_root(a.get(), &options, &result)), HasSubstr("positive definite"));
    options.threshold = 1e-6;
    EXPECT_THAT(refusalIn(spamm_analyze(a.get(), a.get(), &options, &result)), HasSubstr("exactly one of"));
    options.backend = 3;
    EXPECT_THAT(refusalIn(spamm_analyze(a.get(), a.get(), &options, &result)), HasSubstr("'backend'"));
}

TEST(CInterface, RefusesOptionsOfALaterVersionAndAGpuThatIsNotThere)
{
    const double one = 1.0;
    const Owned a = made(spamm_from_dense, 1, 1, &one, 1, 1);
    spamm_matrix* result = nullptr;
    spamm_options options{};
    const auto status = [&] { return spamm_multiply(a.get(), a.get(), &options, &result); };
    options.gpu = 1;
    EXPECT_THAT(refusalIn(status()), HasSubstr("SPAMM_GPU_0 + n"));
    options.gpu = SPAMM_GPU_0 + 99;
    EXPECT_EQ(status(), SPAMM_NO_DEVICE);
    options.backend = SPAMM_CPU;
    EXPECT_THAT(refusalIn(status()), HasSubstr("GPU 99 is named"));
    options.gpu = SPAMM_CURRENT_GPU;
    *std::rbegin(options.reserved) = 1;
    EXPECT_THAT(refusalIn(status()), HasSubstr("does not know"));
}

TEST(CInterface, RefusesAProductThatUnderflows)
{
    const double tiny = 1e-160;
    const double huge = 1e50;
    const Owned a = made(spamm_from_dense, 1, 1, &tiny, 1, 1);
    const Owned b = made(spamm_from_dense, 1, 1, &huge, 1, 1);
    const spamm_options options{};
    spamm_matrix* result = nullptr;
    EXPECT_THAT(refusalIn(spamm_multiply(a.get(), b.get(), &options, &result)), HasSubstr("underflows"));
}

TEST(CInterface, WithNoOccupiedOrbitalTheDensityIsZeroAndHasNoHomo)
{
    std::array<double, 4> values{1, 0.5, 0.5, 2};
    const Owned fock = made(spamm_from_dense, 2, 2, values.data(), 2, 1);
    spamm_options options{};
    options.error = 1e-6;
    const Owned density = made(spamm_density, fock.get(), nullptr, 0, &options);
    EXPECT_EQ(spamm_to_dense(density.get(), values.data(), 2, 1), SPAMM_OK);
    EXPECT_THAT(values, testing::Each(0.0));
    EXPECT_TRUE(std::isnan(figureOf(density, "homo")));
}

TEST(CInterface, TellsMissingMemoryAndAMissingGpuApart)
{
    const double one = 1.0;
    constexpr std::int64_t vast = 1'000'000'000;
    spamm_matrix* result = nullptr;
    EXPECT_EQ(spamm_from_dense(vast, vast, &one, vast, 1, &result), SPAMM_NO_MEMORY);

    const Owned a = made(spamm_from_dense, 1, 1, &one, 1, 1);
    spamm_options options{};
    options.backend = SPAMM_CUDA;
    const spamm_status status = spamm_multiply(a.get(), a.get(), &options, &result);
    EXPECT_EQ(status, result ? SPAMM_OK : SPAMM_NO_DEVICE);
    spamm_free(result);
}

} // namespace
