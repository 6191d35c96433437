#include "tests/support/thread_ranks.h"

#include "compute/core/parallel.h"

#include <barrier>
#include <condition_variable>
#include <deque>
#include <gtest/gtest.h>
#include <map>
#include <thread>

namespace spamm::test {
namespace {

struct Board {
    explicit Board(int ranks) : size(ranks), barrier(ranks), offers(ranks) {}

    int size;
    std::barrier<> barrier;
    std::vector<std::span<const std::byte>> offers;
    std::mutex mutex;
    std::condition_variable changed;
    std::map<std::pair<int, int>, std::deque<std::span<const std::byte>>> sent; ///< By sender and receiver.
};

class ThreadTransport final : public mpi::Transport {
public:
    ThreadTransport(Board& board, int rank) : m_board(board), m_rank(rank) {}

    int rank() const override { return m_rank; }
    int size() const override { return m_board.size; }

    void allGather(std::span<const std::byte> own, std::span<std::byte> all) override { collect(own, 0, all); }

    void allToAll(std::span<const Index> out, std::span<Index> in) override
    {
        collect(std::as_bytes(out), m_rank * sizeof(Index), std::as_writable_bytes(in));
    }

    void send(int to, std::span<const std::byte> bytes) override
    {
        const std::scoped_lock lock(m_board.mutex);
        m_board.sent[{m_rank, to}].push_back(bytes);
        m_board.changed.notify_all();
    }

    void receive(int from, std::span<std::byte> bytes) override { m_wanted[from].push_back(bytes); }

    void awaitSends() override
    {
        takeUntil([&] {
            return std::ranges::none_of(
                m_board.sent, [&](const auto& way) { return way.first.first == m_rank && !way.second.empty(); });
        });
    }

    void awaitReceives() override
    {
        takeUntil([&] { return std::ranges::all_of(m_wanted, [](const auto& way) { return way.second.empty(); }); });
    }

private:
    void collect(std::span<const std::byte> own, std::size_t first, std::span<std::byte> all)
    {
        const std::size_t each = all.size() / size();
        m_board.offers[m_rank] = own;
        m_board.barrier.arrive_and_wait();
        for (int from = 0; from < size(); ++from) {
            std::ranges::copy(m_board.offers[from].subspan(first, each), &all[from * each]);
        }
        m_board.barrier.arrive_and_wait();
    }

    void takeUntil(const std::function<bool()>& isDone)
    {
        std::unique_lock lock(m_board.mutex);
        m_board.changed.wait(lock, [&] {
            for (auto& [from, wanted] : m_wanted) {
                for (auto& sent = m_board.sent[{from, m_rank}]; !wanted.empty() && !sent.empty(); wanted.pop_front()) {
                    EXPECT_EQ(sent.front().size(), wanted.front().size());
                    std::ranges::copy(sent.front(), wanted.front().begin());
                    sent.pop_front();
                    m_board.changed.notify_all();
                }
            }
            return isDone();
        });
    }

    Board& m_board;
    int m_rank;
    std::map<int, std::deque<std::span<std::byte>>> m_wanted;
};

} // namespace

void onRanks(int count, const std::function<void(const mpi::RanksPtr&)>& work)
{
    Board board(count);
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int rank = 0; rank < count; ++rank) {
        threads.emplace_back([&, rank] {
            setThreadLimit(1);
            EXPECT_NO_THROW(work(std::make_shared<mpi::Ranks>(std::make_unique<ThreadTransport>(board, rank))));
        });
    }
}

} // namespace spamm::test
