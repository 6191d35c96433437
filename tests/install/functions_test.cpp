#include <spamm/spamm.h>

#include <gmock/gmock.h>

#include <cmath>
#include <stdexcept>

namespace {

using spamm::Matrix;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

template <typename Call>
std::string refusalOf(const Call& call)
{
    try {
        call();
    } catch (const std::invalid_argument& error) {
        return error.what();
    }
    return "accepted";
}

TEST(EngineFunctions, CsrGoesInUnsortedAndComesOutTidy)
{
    const Matrix matrix = Matrix::fromCsr(3, 4, {{0, 3, 3, 5}, {3, 1, 3, 0, 2}, {1, 2, 4, 0, 6}});
    EXPECT_THAT(matrix.values(), ElementsAre(0, 2, 0, 5, 0, 0, 0, 0, 0, 0, 6, 0));
    EXPECT_THAT(matrix.csr(), testing::FieldsAre(ElementsAre(0, 2, 2, 3), ElementsAre(1, 3, 2), ElementsAre(2, 5, 6)));
}

TEST(EngineFunctions, ComplexMatricesComeBackComplexAndAreNeverTakenForReal)
{
    using Z = std::complex<double>;
    const Matrix dense = Matrix::fromComplex(2, 2, {5, Z(0, -4), Z(0, 4), 5});
    const Matrix sparse = Matrix::fromComplexCsr(2, 1, {{0, 0, 2}, {0, 0}, {1, Z(0, 1)}});
    const Matrix product = spamm::multiply(dense, sparse, {.threshold = 0}).matrix;
    EXPECT_THAT(product.complexValues(), ElementsAre(Z(4, -4), Z(5, 5)));
    EXPECT_THAT(sparse.complexCsr(), testing::FieldsAre(ElementsAre(0, 0, 1), ElementsAre(0), ElementsAre(Z(1, 1))));

    const Matrix overlap(2, 2, {2, 0, 0, 2});
    const spamm::Density found = spamm::Solver(overlap, {.error = 1e-9}).density(dense, {.occupied = 1});
    EXPECT_THAT(found.populations(), Pointwise(DoubleNear(1e-8), {0.5, 0.5}));
    EXPECT_NEAR(found.energyDensity().complexValues()[1].imag(), 0.125, 1e-8);

    EXPECT_TRUE(product.isComplex());
    EXPECT_THAT(refusalOf([&] { product.values(); }), HasSubstr("is complex"));
    EXPECT_THAT(refusalOf([&] { product.csr(); }), HasSubstr("is complex"));
    EXPECT_THAT(refusalOf([&] { dense.trace(); }), HasSubstr("is complex"));
    EXPECT_THAT(refusalOf([&] { dense.resident({}); }), HasSubstr("is complex"));
    EXPECT_THAT(refusalOf([&] { spamm::add(1, overlap, 1, dense); }), HasSubstr("is complex"));
    EXPECT_THAT(refusalOf([&] { spamm::analyze(overlap, dense, {.ratio = 1}); }), HasSubstr("is complex"));
    EXPECT_THAT(refusalOf([&] { overlap.complexValues(); }), HasSubstr("is real"));
}

TEST(EngineFunctions, RefusesCsrThatIsNotAMatrix)
{
    const auto refusal = [](const spamm::Csr& entries) { return refusalOf([&] { Matrix::fromCsr(2, 2, entries); }); };
    EXPECT_THAT(refusal({{0, 1}, {0}, {1}}), HasSubstr("needs 3 row starts"));
    EXPECT_THAT(refusal({{1, 1, 1}, {0}, {1}}), HasSubstr("must start at 0"));
    EXPECT_THAT(refusal({{0, 9, 1}, {0}, {1}}), HasSubstr("fall from 9 to 1"));
    EXPECT_THAT(refusal({{0, 1, 2}, {0, 1}, {1}}), HasSubstr("call for 2 entries"));
    EXPECT_THAT(refusal({{0, 1, 1}, {2}, {1}}), HasSubstr("column 2"));
    EXPECT_THAT(refusal({{0, 1, 1}, {0}, {std::nan("")}}), HasSubstr("not finite"));
}

TEST(EngineFunctions, ASolverFollowsItsOverlapAndEachResultKeepsItsOwn)
{
    const Matrix fock(2, 2, {-2, 0, 0, 2});
    for (const char* method : {"spamm", "dense"}) {
        spamm::Solver solver(Matrix(2, 2, {2, 0, 0, 2}), {.error = 1e-9, .method = method});
        const spamm::Density cold = solver.density(fock, {.occupied = 1});
        solver.update(Matrix(2, 2, {1, 0, 0, 1}));
        const spamm::Density warm = solver.density(fock, {.chemicalPotential = 0, .temperature = 2 / std::log(3.0)});
        EXPECT_THAT(cold.energyDensity().values(), Pointwise(DoubleNear(1e-8), {-0.5, 0.0, 0.0, 0.0}));
        EXPECT_THAT(cold.populations(), Pointwise(DoubleNear(1e-8), {1.0, 0.0}));
        EXPECT_THAT(warm.energyDensity().values(), Pointwise(DoubleNear(1e-8), {-1.5, 0.0, 0.0, 0.5}));
        EXPECT_THAT(warm.json, HasSubstr(method));
        EXPECT_THAT(refusalOf([&] { solver.density(fock, {}); }), HasSubstr("exactly one"));
    }
    EXPECT_NEAR(
        spamm::density(fock, {}, {.occupied = 1, .temperature = 2 / std::log(3.0)}, {.error = 1e-9}).figure("entropy"),
        2 * std::log(4.0) - 1.5 * std::log(3.0), 1e-8);
}

TEST(EngineFunctions, MultipliesToARelativeError)
{
    const Matrix a = Matrix::open("exp:n=600,v=0.9,noise=1");
    for (const std::string precision : {"fp32", "mixed"}) {
        const spamm::Result result = multiply(a, a, {.error = 1e-4, .precision = precision, .measure = "exact"});
        EXPECT_THAT(result.figure("error_relative"), testing::AllOf(testing::Gt(1e-4 / 3), testing::Le(1e-4)));
        EXPECT_THAT(result.json, HasSubstr(precision));
    }
}

TEST(EngineFunctions, DropsTilesAndReportsTheWorkload)
{
    const Matrix a = Matrix::fromCsr(17, 1, {{0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2}, {0, 0}, {3, 1}});
    const Matrix b(1, 1, {2});
    const spamm::Result product = multiply(a, b, {.threshold = 0, .tile = 16, .drop = 5});
    EXPECT_THAT(product.matrix.csr().values, ElementsAre(6));
    EXPECT_EQ(product.figure("drop_error"), 2);
    EXPECT_TRUE(std::isnan(product.figure("error_relative")));
    EXPECT_THAT(refusalOf([&] { product.figure("colour"); }), HasSubstr("valid_products"));
    EXPECT_THAT(analyze(a, b, {.threshold = 5, .tile = 16}).matrix.values(), ElementsAre(1, 0));
}

TEST(EngineFunctions, Iterates)
{
    const Matrix overlap(2, 2, {4, 0, 0, 16});
    EXPECT_THAT(inverseRoot(overlap, {.error = 1e-9}).matrix.values(), Pointwise(DoubleNear(1e-9), {0.5, 0., 0., .25}));

    const Matrix fock(2, 2, {1, 0, 0, 2});
    const spamm::Density general = spamm::density(fock, overlap, 1, {.error = 1e-9});
    EXPECT_THAT(general.matrix.values(), Pointwise(DoubleNear(1e-9), {0., 0., 0., 1. / 16}));
    EXPECT_NEAR(general.figure("band_energy"), 2.0 / 16, 1e-9);
    EXPECT_NEAR(density(fock, std::nullopt, 1, {.error = 1e-9}).figure("band_energy"), 1, 1e-8);
}

TEST(EngineFunctions, AChainStaysResidentAndFollowsItsFirstMatrix)
{
    const Matrix given(2, 2, {1, 2, 3, 4});
    const Matrix x = given.resident({.tile = 16, .precision = "fp32"});
    const spamm::Result square = multiply(x, x, {.threshold = 0.0});
    const Matrix sum = add(2.0, x, -1.0, square.matrix);
    EXPECT_TRUE(square.matrix.isResident() && sum.isResident());
    EXPECT_EQ(square.figure("valid_products"), 1);
    EXPECT_THAT(sum.values(), ElementsAre(-5, -6, -9, -14));
    EXPECT_EQ(scale(0.5, sum).trace(), -9.5);
    EXPECT_NEAR(x.norm(), std::sqrt(30.0), 1e-6);
    EXPECT_EQ(multiply(x, given, {.ratio = 1}).figure("tile"), 16);
    EXPECT_FALSE(multiply(given, x, {.ratio = 1}).matrix.isResident());
    spamm::releaseMemory();
    EXPECT_THAT(x.values(), ElementsAre(1, 2, 3, 4));
}

TEST(EngineFunctions, AResultOnAPatternKeepsItsZeros)
{
    const Matrix pattern = Matrix::fromCsr(2, 2, {{0, 2, 2}, {1, 0}, {0, 1}});
    const spamm::Result root = inverseRoot(Matrix(2, 2, {4, 0, 0, 1}), {.error = 1e-9, .pattern = pattern});
    EXPECT_THAT(root.matrix.csr().columns, ElementsAre(0, 1));
    EXPECT_THAT(root.matrix.csr().values, Pointwise(DoubleNear(1e-9), {0.5, 0.0}));
    EXPECT_GT(root.figure("total_seconds"), root.figure("seconds"));
    EXPECT_THAT(refusalOf([&] { inverseRoot(Matrix(1, 1, {1}), {.error = 0.1, .pattern = pattern}); }),
                HasSubstr("the pattern is 2×2"));
    EXPECT_THAT(refusalOf([&] { multiply(pattern, pattern, {.error = 0.1, .pattern = pattern}); }),
                HasSubstr("iteration"));
}

TEST(EngineFunctions, RefusesOptionsThatDoNotApply)
{
    const Matrix one(1, 1, {1});
    EXPECT_THAT(refusalOf([&] { multiply(one, one, {}); }), HasSubstr("exactly one of"));
    EXPECT_THAT(refusalOf([&] { inverseRoot(one, {.ratio = 1}); }), HasSubstr("error and threshold"));
    EXPECT_THAT(refusalOf([&] { inverseRoot(one, {.error = 0.1, .drop = 1}); }), HasSubstr("for products"));
    EXPECT_THAT(refusalOf([&] { density(one, one, 2, {.error = 0.1}); }), HasSubstr("2 cannot be occupied"));
}

} // namespace
