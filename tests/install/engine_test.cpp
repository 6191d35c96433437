#include <spamm/spamm.h>

#include <gmock/gmock.h>

#include <cmath>
#include <cstdio>
#include <fstream>
#include <future>
#include <sstream>
#include <stdexcept>

namespace {

using spamm::Matrix;
using spamm::Product;
using testing::ElementsAre;

/// A row of two tiles of 16 times a column of two: the tile products are 3·3 and 1·1.
Product twoTiles()
{
    std::vector<double> values(17);
    values.front() = 3;
    values.back() = 1;
    return {Matrix(1, 17, values), Matrix(17, 1, values), {16, "fp64", "cpu"}};
}

TEST(Engine, FindsThresholdsAndTheirBounds)
{
    const Product product = twoTiles();
    EXPECT_EQ(product.backend(), "cpu");
    EXPECT_EQ(product.thresholdForRatio(0.5), 9);
    EXPECT_EQ(product.thresholdForMaxError(0.5), 1);
    EXPECT_THAT(product.estimate(9), testing::FieldsAre(1, 2, 1.0));
}

TEST(Engine, MultipliesAndMeasures)
{
    const Product product = twoTiles();
    EXPECT_THAT(product.multiply(0).values(), ElementsAre(10));
    const spamm::MeasuredProduct measured = product.measure(9);
    EXPECT_THAT(measured.matrix.values(), ElementsAre(9));
    EXPECT_EQ(measured.errorFrobenius, 1);
    EXPECT_EQ(measured.errorRelative, 0.1);
}

TEST(Engine, SavesAndOpensMatrices)
{
    const std::string path = "engine_test_matrix.mtx";
    Matrix(2, 3, {1, 2, 3, 4, 5, 6}).save(path);
    const Matrix matrix = Matrix::open(path);
    std::remove(path.c_str());
    EXPECT_EQ(matrix.rows(), 2);
    EXPECT_EQ(matrix.cols(), 3);
    EXPECT_THAT(matrix.values(), ElementsAre(1, 2, 3, 4, 5, 6));
    EXPECT_THAT(matrix.notes(), testing::IsEmpty());
}

TEST(Engine, AProductThatNoDenseArrayCouldHoldStaysSparse)
{
    const std::string path = "engine_test_vast.mtx";
    const std::string archive = "engine_test_vast.npz";
    std::ofstream(path)
        << "%%MatrixMarket matrix coordinate real general\n2000000 2000000 2\n1 2000000 3\n2000000 5 2\n";
    const Matrix a = Matrix::open(path);
    const Product product(a, a, {32, "fp32", "cpu"});
    EXPECT_EQ(product.measure(0).errorFrobenius, 0);
    product.multiply(0).save(archive);
    Matrix::open(archive).save(path);
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    std::remove(path.c_str());
    std::remove(archive.c_str());
    EXPECT_THAT(text.str(), testing::EndsWith("\n2000000 2000000 1\n1 5 6\n"));
}

TEST(Engine, OneProductServesManyThreads)
{
    const Product product = twoTiles();
    const auto entryAt = [&product](double threshold) { return product.multiply(threshold).values().front(); };
    std::vector<std::future<double>> entries(8);
    for (std::size_t thread = 0; thread < entries.size(); ++thread) {
        entries[thread] = std::async(std::launch::async, entryAt, thread % 2 == 0 ? 0.0 : 9.0);
    }
    for (std::size_t thread = 0; thread < entries.size(); ++thread) {
        EXPECT_EQ(entries[thread].get(), thread % 2 == 0 ? 10 : 9);
    }
}

TEST(Engine, RefusesBadInputWithAStandardException)
{
    const Matrix huge(1, 1, {1e30});
    EXPECT_THROW(Matrix(2, 2, {1, 2, 3, 4, 5}), std::invalid_argument);
    EXPECT_THROW(Matrix(1, 1, {std::nan("")}), std::invalid_argument);
    EXPECT_THROW(Matrix::open("exp:n=0"), std::invalid_argument);
    EXPECT_THROW(Product(huge, huge, {7}), std::invalid_argument);
    EXPECT_THROW(Product(huge, huge).multiply(0), std::invalid_argument);
    EXPECT_THROW(twoTiles().thresholdForRatio(2), std::invalid_argument);
    EXPECT_THROW(twoTiles().multiply(-1), std::invalid_argument);
}

} // namespace
