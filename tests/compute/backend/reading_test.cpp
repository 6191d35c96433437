#include "compute/device/resident_source.h"
#include "compute/sources/sparse_source.h"
#include "tests/compute/backend/backend_fixture.h"

#include <algorithm>
#include <cmath>

// The ways onto a device and back that go entry by entry, for each of its formats.
namespace spamm::test {
namespace {

std::shared_ptr<const ResidentSource> residentOn(const DevicePtr& device, const MatrixSource& source, TileSize tile,
                                                 Precision precision)
{
    return std::make_shared<const ResidentSource>(
        "X", device, device->loadWhole(source, tile, precision, [](const NormMap&) {}, {}), precision);
}

/// Loaded from compressed rows, and as symmetric squares, whose mixed tiles have all parts and may be flipped.
std::vector<std::shared_ptr<const ResidentSource>> inEveryFormat(const DevicePtr& device)
{
    Matrix entries = decaying(333, 333, 9.0, 4);
    for (Index i = 0; i < entries.rows(); ++i) {
        for (Index j = 0; j <= i; ++j) {
            entries(j, i) = entries(i, j) = i - j > 150 || (i + j) % 7 == 0 ? 0.0 : entries(i, j);
        }
    }
    const SparseSource source("X", sparseOf(entries));
    std::vector<std::shared_ptr<const ResidentSource>> all;
    for (const auto& [tile, precision] : {std::pair(TileSize::T16, Precision::Fp32),
                                          {TileSize::T128, Precision::Fp64},
                                          {TileSize::T32, Precision::Mixed}}) {
        const auto loaded = all.emplace_back(residentOn(device, source, tile, precision));
        Matrix rounded = entries;
        roundTo(precision, rounded.cells());
        EXPECT_EQ(readAll(*loaded), rounded);

        constexpr double threshold = 1e-7;
        DeviceResult work;
        DeviceResult square;
        device->multiplyAdd(loaded->tiles(), loaded->tiles(),
                            {.threshold = threshold, .upperTriangle = true, .precision = precision},
                            {.first = {},
                             .drop = threshold,
                             .precision = ofEntries(precision),
                             .mixedThreshold = precision == Precision::Mixed ? std::optional(threshold) : std::nullopt,
                             .isSymmetric = true},
                            work, square, {});
        all.push_back(std::make_shared<const ResidentSource>("X²", device, std::move(square), precision));
    }
    return all;
}

TEST_P(EveryBackend, CopiesOfAResidentMatrixAgreeAndLeaveItWhereItIs)
{
    for (const auto& matrix : inEveryFormat(sharedBackend())) {
        const Matrix whole = readAll(*matrix);
        EXPECT_EQ(matrix->nonzeros(0.0, {}), sparseOf(whole));
        EXPECT_EQ(matrix->countNonzeros(), sparseOf(whole).count());

        Matrix large = whole;
        std::ranges::replace_if(large.cells(), [](double entry) { return std::abs(entry) < 1e-3; }, 0.0);
        EXPECT_EQ(matrix->nonzeros(1e-3, {}), sparseOf(large));

        const MagnitudeBins bins(matrix->figures().norm);
        std::vector<Index> counts(MagnitudeBins::count);
        double trace = 0.0;
        for (Index row = 0; row < whole.rows(); ++row) {
            trace += whole(row, row);
            for (const double entry : whole.row(row)) {
                counts[bins.binOf(entry)] += entry != 0.0 ? 1 : 0;
                ASSERT_LT(std::abs(entry), bins.endOf(bins.binOf(entry)));
            }
        }
        EXPECT_EQ(matrix->tiles().countsIn(bins), counts);
        EXPECT_NEAR(matrix->tiles().trace(), trace, 1e-6 * matrix->figures().norm);
        EXPECT_EQ(readAll(*residentOn(sharedBackend(), *matrix, TileSize::T64, Precision::Fp64)), whole);
    }
}

TEST_P(EveryBackend, ReadsAResidentMatrixOnAPatternInAnyOrder)
{
    for (const auto& matrix : inEveryFormat(sharedBackend())) {
        const Matrix whole = readAll(*matrix);
        std::vector<std::int32_t> placeOf(whole.rows());
        std::ranges::generate(placeOf, [&, index = 0]() mutable {
            return static_cast<std::int32_t>(index++ * Index{100} % whole.rows());
        });
        SparseGrid<double> pattern = sparseOf(onlyWithin(Matrix(333, 333, 1.0), {40, 3, 280, 330}));
        matrix->tiles().readInto(pattern, placeOf, {});
        for (Index row = 0; row < pattern.rows(); ++row) {
            for (const std::int32_t col : pattern.row(row).cols) {
                ASSERT_EQ(pattern(row, col), whole(placeOf[row], placeOf[col])) << row << ", " << col;
            }
        }
    }
}

} // namespace
} // namespace spamm::test
