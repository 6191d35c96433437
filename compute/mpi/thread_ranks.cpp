#include "compute/mpi/thread_ranks.h"

#include <barrier>
#include <condition_variable>
#include <deque>
#include <future>
#include <map>

namespace spamm::mpi {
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

class ThreadTransport final : public Transport {
public:
    ThreadTransport(Board& board, int rank, std::unique_ptr<GpuBuffers> buffers)
        : m_board(board), m_rank(rank), m_buffers(std::move(buffers))
    {
    }

    int rank() const override { return m_rank; }
    int size() const override { return m_board.size; }
    bool takesGpuMemory() const override { return m_buffers != nullptr; }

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

    /// The senders wait for this, so a copy that fails must not keep it from the others.
    void takeUntil(const std::function<bool()>& isDone)
    {
        std::exception_ptr failure;
        std::unique_lock lock(m_board.mutex);
        for (;;) {
            const auto way = std::ranges::find_if(m_wanted, [&](const auto& one) {
                return !one.second.empty() && !m_board.sent[{one.first, m_rank}].empty();
            });
            if (way == m_wanted.end()) {
                if (isDone()) {
                    break;
                }
                m_board.changed.wait(lock);
                continue;
            }
            auto& sent = m_board.sent[{way->first, m_rank}];
            const std::span<const std::byte> message = sent.front();
            lock.unlock();
            try {
                copy(message, way->second.front());
            } catch (...) {
                failure = std::current_exception();
            }
            lock.lock();
            way->second.pop_front();
            sent.pop_front();
            m_board.changed.notify_all();
        }
        if (failure) {
            std::rethrow_exception(failure);
        }
    }

    void copy(std::span<const std::byte> from, std::span<std::byte> to) const
    {
        if (from.size() != to.size()) {
            throw std::logic_error("a message is not of the length that its receiver expects");
        }
        if (m_buffers) {
            m_buffers->copy(to.data(), from.data(), std::ssize(from));
            m_buffers->await();
        } else {
            std::ranges::copy(from, to.begin());
        }
    }

    Board& m_board;
    int m_rank;
    std::unique_ptr<GpuBuffers> m_buffers;
    std::map<int, std::deque<std::span<std::byte>>> m_wanted;
};

} // namespace

void onThreads(int count, const std::function<void(const RanksPtr&)>& work, const BuffersOfRank& buffersOf)
{
    Board board(count);
    std::vector<std::unique_ptr<Transport>> transports(count);
    for (int rank = 0; rank < count; ++rank) {
        transports[rank] = std::make_unique<ThreadTransport>(board, rank, buffersOf ? buffersOf(rank) : nullptr);
    }
    const auto run = [&](int rank) { work(std::make_shared<Ranks>(std::move(transports[rank]))); };
    std::vector<std::future<void>> others;
    for (int rank = 1; rank < count; ++rank) {
        others.push_back(std::async(std::launch::async, run, rank));
    }
    run(0);
    for (std::future<void>& other : others) {
        other.get();
    }
}

} // namespace spamm::mpi
