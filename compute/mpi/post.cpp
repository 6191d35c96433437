#include "compute/mpi/post.h"

#include "compute/cpu/host_matrix.h"

namespace spamm::mpi {
namespace {

class HostPost final : public Post {
public:
    explicit HostPost(Ranks& ranks) : m_ranks(ranks) {}

    Buffer buffer(Index bytes) const override { return hostBuffer(bytes); }

    void start(std::span<const Index> bytesToEach, const Pack& pack,
               std::span<const std::span<std::byte>> fromEach) override
    {
        // Many ranks may want the same tiles, so only the copies for a few are under way at once.
        constexpr Index neverTooMuch = Index{1} << 24;
        const Index room = std::min(std::reduce(bytesToEach.begin(), bytesToEach.end()),
                                    std::max(neverTooMuch, 2 * std::ranges::max(bytesToEach)));
        m_outgoing = hostBuffer(room);

        m_ranks.meet();
        for (int from = 0; from < m_ranks.size(); ++from) {
            m_ranks.receive(from, fromEach[from]);
        }
        // The others wait for their bytes, so a failure must not keep them from being sent.
        std::exception_ptr failure;
        Index filled = 0;
        for (int turn = 1; turn <= m_ranks.size(); ++turn) {
            const int to = (m_ranks.rank() + turn) % m_ranks.size();
            if (filled + bytesToEach[to] > room) {
                m_ranks.awaitSends();
                filled = 0;
            }
            std::byte* packed = m_outgoing.get() + std::exchange(filled, filled + bytesToEach[to]);
            try {
                pack(to, packed);
            } catch (...) {
                failure = std::current_exception();
            }
            m_ranks.send(to, std::span(packed, bytesToEach[to]));
        }
        if (failure) {
            std::rethrow_exception(failure);
        }
    }

    void await() override
    {
        m_ranks.awaitAll();
        m_outgoing = {};
    }

private:
    Ranks& m_ranks;
    Buffer m_outgoing;
};

} // namespace

Delivery::~Delivery()
{
    try {
        if (m_post) {
            m_post->await();
        }
    } catch (...) { // NOLINT(bugprone-empty-catch): the error that has cut the delivery short is the one to tell
    }
}

Buffer hostBuffer(Index bytes)
{
    const auto owner = std::make_shared<cpu::HostBuffer>(bytes);
    return {owner, owner->as<std::byte>()};
}

std::shared_ptr<Post> makeHostPost(Ranks& ranks)
{
    return std::make_shared<HostPost>(ranks);
}

} // namespace spamm::mpi
