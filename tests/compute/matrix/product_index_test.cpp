#include "compute/core/norm.h"
#include "compute/matrix/analysis/product_index.h"
#include "tests/support/matrices.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace spamm::test {
namespace {

/// Norms drawn from this many distinct values, a tenth of them zero.
std::shared_ptr<const NormMap> randomMap(Index rows, Index cols, int distinct, std::uint64_t seed)
{
    std::mt19937_64 random(seed);
    std::uniform_int_distribution<int> level(1, distinct);
    Matrix norms(rows, cols);
    for (double& norm : norms.cells()) {
        norm = random() % 10 == 0 ? 0.0 : tileNormOf(std::exp2(-200.0 * level(random) / distinct));
    }
    return std::make_shared<const NormMap>(NormMap{sparseOf(norms)});
}

/// Has enough products that the index must narrow its range by sampling, with few ties or with nothing but ties.
class ProductIndexOfDistinctNorms : public testing::TestWithParam<int> {
protected:
    NormMaps maps{randomMap(170, 130, GetParam(), 1), randomMap(130, 190, GetParam(), 2)};
    ProductIndex index{maps, {}};
    std::vector<double> descending = positiveProducts();

private:
    std::vector<double> positiveProducts() const
    {
        std::vector<double> products;
        for (Index i = 0; i < maps.a->norms.rows(); ++i) {
            for (Index l = 0; l < maps.a->norms.cols(); ++l) {
                for (const double normOfB : maps.b->norms.row(l).values) {
                    products.push_back(maps.a->norms(i, l) * normOfB);
                }
            }
        }
        std::erase(products, 0.0);
        std::ranges::sort(products, std::greater{});
        return products;
    }
};

TEST_P(ProductIndexOfDistinctNorms, AgreesWithSortingEveryProduct)
{
    const Index positive = std::ssize(descending);
    ASSERT_EQ(index.positive(), positive);
    EXPECT_EQ(index.largest(), descending.front());
    EXPECT_EQ(index.nthLargest(index.total()), descending.back());
    EXPECT_EQ(index.countValid(0.0), positive);
    for (Index rank = 1; rank < positive; rank = rank * 3 / 2 + 1) {
        for (const Index tried : {rank, positive - rank}) {
            const double product = descending[tried - 1];
            const Index valid = std::ranges::upper_bound(descending, product, std::greater{}) - descending.begin();
            ASSERT_EQ(index.nthLargest(tried), product) << "rank " << tried;
            ASSERT_EQ(index.countValid(product), valid);
            ASSERT_EQ(index.nthLargest(valid), product) << "the last of a tie";
            ASSERT_EQ(index.nthLargest(valid + 1), descending[std::min(valid, positive - 1)]) << "the first after it";
        }
    }
    for (const Index kept : {Index{0}, Index{3}, positive / 3, positive - 1, positive}) {
        const double norm = euclideanNorm(std::span(descending).subspan(kept));
        EXPECT_NEAR(index.normBeyond(kept), norm, 1e-9 * norm) << kept << " kept";
    }
}

INSTANTIATE_TEST_SUITE_P(Count, ProductIndexOfDistinctNorms, testing::Values(1, 2, 40, 1000000));

TEST(ProductIndex, HasNoThresholdWithoutAPositiveProduct)
{
    const auto map = [](std::vector<double> cells) {
        return std::make_shared<const NormMap>(NormMap{sparseOf(Matrix(2, 2, std::move(cells)))});
    };
    const ProductIndex index({map({1, 0, 1, 0}), map({0, 0, 1, 1})}, {});
    EXPECT_EQ(index.total(), 8);
    EXPECT_EQ(index.positive(), 0);
    EXPECT_EQ(index.nthLargest(1), 0.0);
    EXPECT_EQ(index.normBeyond(0), 0.0);
}

} // namespace
} // namespace spamm::test
