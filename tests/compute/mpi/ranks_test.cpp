#include "compute/core/errors.h"
#include "compute/mpi/row_bands.h"
#include "tests/support/thread_ranks.h"

#include <gmock/gmock.h>

namespace spamm::test {
namespace {

TEST(Ranks, ExchangeListsOfAnyLength)
{
    onRanks(3, [](const mpi::RanksPtr& ranks) {
        const int own = ranks->rank();
        EXPECT_THAT(ranks->joined<int>(std::vector(own, own)), testing::ElementsAre(1, 2, 2));
        const auto received = ranks->exchanged<int>({{}, {own}, {own, own}});
        EXPECT_EQ(received, (std::vector{std::vector(own, 0), std::vector(own, 1), std::vector(own, 2)}));
    });
}

TEST(Ranks, AllThrowWhatOneHasThrownAndCanGoOn)
{
    onRanks(3, [](const mpi::RanksPtr& ranks) {
        const auto fail = [&] {
            if (ranks->rank() == 1) {
                throw InputError("no good");
            }
            ranks->sum(1);
        };
        EXPECT_EQ(messageOf<InputError>([&] { ranks->call(fail); }), "on rank 1: no good");
        EXPECT_EQ(ranks->call([&] { return ranks->sum(2); }), 6);
    });
}

TEST(Ranks, GetOverAFailedStepTogether)
{
    onRanks(3, [](const mpi::RanksPtr& ranks) {
        const auto fail = [&] {
            if (ranks->rank() == 2) {
                throw MemoryError("full");
            }
            ranks->sum(1);
        };
        ranks->call([&] {
            EXPECT_EQ(messageOf<MemoryError>([&] { ranks->step(fail); }), "on rank 2: full");
            EXPECT_EQ(ranks->sum(1), 3);
        });
    });
}

TEST(Ranks, CannotGetOverTheErrorOfOneThatHasLeft)
{
    onRanks(2, [](const mpi::RanksPtr& ranks) {
        const auto work = [&] {
            if (ranks->rank() == 0) {
                throw MemoryError("full");
            }
            EXPECT_THROW(ranks->step([] {}), MemoryError);
        };
        EXPECT_EQ(messageOf<MemoryError>([&] { ranks->call(work); }), "on rank 0: full");
    });
}

TEST(Ranks, NoticeWhenTheyMakeDifferentCalls)
{
    onRanks(2, [](const mpi::RanksPtr& ranks) {
        const auto work = [&] {
            if (ranks->rank() == 0) {
                ranks->sum(1);
            }
        };
        EXPECT_THAT(messageOf<InputError>([&] { ranks->call(work); }), testing::HasSubstr("same calls"));
    });
}

TEST(RowBands, EvenOutTheLoads)
{
    const std::vector<double> loads{6, 1, 1, 1, 1, 1, 1, 3, 3};
    EXPECT_THAT(mpi::RowBands(9 * 32 - 5, TileSize::T32, 3).dealtFor(loads).sharesOf(loads),
                testing::ElementsAre(6, 6, 6));
}

TEST(RowBands, GiveEachTileOrItsMirrorImageToOneRankAndHalfToEach)
{
    using Duty = mpi::RowBands::Duty;
    const mpi::RowBands bands(Index{40} * 32, TileSize::T32, 5);
    const auto computes = [&](Index i, Index j) {
        const Duty duty = bands.dutyOf(bands.ownerOf(i), j);
        return duty == Duty::Always || (duty == Duty::InOddPanels && bands.isInOddPanel(i));
    };
    std::vector<int> counts(5);
    for (Index i = 0; i < 40; ++i) {
        for (Index j = 0; j < 40; ++j) {
            if (bands.ownerOf(i) != bands.ownerOf(j)) {
                ASSERT_NE(computes(i, j), computes(j, i));
                counts[bands.ownerOf(i)] += computes(i, j) ? 1 : 0;
            }
        }
    }
    EXPECT_THAT(counts, testing::Each(8 * 32 / 2));
}

} // namespace

} // namespace spamm::test
