#include "compute/mpi/gpu_post.h"

#include <random>

namespace spamm::mpi {
namespace {

class GpuPost final : public Post {
public:
    GpuPost(Ranks& ranks, std::unique_ptr<GpuBuffers> buffers)
        : m_ranks(ranks), m_buffers(std::move(buffers)), m_opened(ranks.size())
    {
    }

    Buffer buffer(Index bytes) const override { return m_buffers->onGpu(bytes); }

    void start(std::span<const Index> bytesToEach, const Pack& pack,
               std::span<const std::span<std::byte>> fromEach) override
    {
        std::vector<Index> starts(m_ranks.size());
        std::exclusive_scan(bytesToEach.begin(), bytesToEach.end(), starts.begin(), Index{0});
        // After this meeting, all have taken what the outboxes held.
        if (const Index bytes = starts.back() + bytesToEach.back(); m_ranks.any(!m_outbox || bytes > m_room)) {
            renewOutboxes(bytes);
        }
        std::vector<std::span<std::byte>> sent(m_ranks.size());
        std::vector<std::span<std::byte>> received(m_ranks.size());
        for (int peer = 0; peer < m_ranks.size(); ++peer) {
            std::byte* packed = m_outbox.get() + starts[peer];
            pack(peer, packed);
            sent[peer] = std::span(packed, m_isOpenedBy[peer] != 0 ? 0 : bytesToEach[peer]);
            received[peer] = fromEach[peer].first(m_opened[peer] ? 0 : fromEach[peer].size());
        }
        m_buffers->await();
        if (!m_ranks.takesGpuMemory()) {
            stage(sent, received);
        }

        const std::vector<Index> theirStarts = m_ranks.exchangedNumbers(starts);
        for (int peer = 0; peer < m_ranks.size(); ++peer) {
            m_ranks.receive(peer, received[peer]);
            m_ranks.send(peer, sent[peer]);
        }
        for (int peer = 0; peer < m_ranks.size(); ++peer) {
            const Index taken = m_opened[peer] ? std::ssize(fromEach[peer]) : 0;
            if (taken > 0) {
                m_buffers->copy(fromEach[peer].data(), m_opened[peer].get() + theirStarts[peer], taken);
            }
            m_ranks.countTraffic(peer, m_isOpenedBy[peer] != 0 ? bytesToEach[peer] : 0, taken);
        }
    }

    void await() override
    {
        m_ranks.awaitAll();
        const Buffer staged = std::exchange(m_staged, {});
        for (const auto& [from, to] : std::exchange(m_lastLegs, {})) {
            m_buffers->copy(to.data(), from, std::ssize(to));
        }
        m_buffers->await();
    }

    void closeOthers() { std::ranges::fill(m_opened, nullptr); }

private:
    /// The token, which the outbox starts with, proves that the handle has led to it.
    struct Address {
        std::optional<GpuBuffers::Handle> handle;
        std::uint64_t token = 0;
    };

    void renewOutboxes(Index bytes)
    {
        closeOthers();
        m_ranks.meet();
        m_outbox = {};
        // Opening takes milliseconds, and the matrices of an iteration grow.
        const Index room = std::max(m_room, bytes + bytes / 2);
        Buffer outbox = m_buffers->onGpu(room);
        std::random_device entropy;
        const Address own{m_buffers->handleOf(outbox), std::uniform_int_distribution<std::uint64_t>()(entropy)};
        m_buffers->copy(outbox.get(), reinterpret_cast<const std::byte*>(&own.token), sizeof(own.token));
        m_buffers->await();

        std::vector<Index> isOpened(m_ranks.size());
        for (int peer = 0; const Address& address : m_ranks.gathered(own)) {
            if (peer == m_ranks.rank()) {
                m_opened[peer] = outbox;
            } else if (m_ranks.sharesMachineWith(peer) && !m_ranks.areThreads()) { // A handle is for other processes.
                m_opened[peer] = open(address);
            }
            isOpened[peer] = m_opened[peer] ? 1 : 0;
            ++peer;
        }
        m_isOpenedBy = m_ranks.exchangedNumbers(isOpened);
        m_outbox = std::move(outbox);
        m_room = room;
    }

    Buffer open(const Address& address) const
    {
        const Buffer theirs = address.handle ? m_buffers->opened(*address.handle) : nullptr;
        std::uint64_t token = 0;
        if (theirs) {
            m_buffers->copy(reinterpret_cast<std::byte*>(&token), theirs.get(), sizeof(token));
            m_buffers->await();
        }
        return token == address.token ? theirs : nullptr;
    }

    /// Puts pinned memory in the place of these, with copies of the ones that are sent.
    void stage(std::span<std::span<std::byte>> sent, std::span<std::span<std::byte>> received)
    {
        Index bytes = 0;
        for (int peer = 0; peer < m_ranks.size(); ++peer) {
            bytes += std::ssize(sent[peer]) + std::ssize(received[peer]);
        }
        if (bytes == 0) {
            return;
        }
        m_staged = m_buffers->pinned(bytes);
        std::byte* next = m_staged.get();
        const auto replace = [&](std::span<std::byte>& part) {
            return std::exchange(part, std::span(std::exchange(next, next + part.size()), part.size()));
        };
        for (int peer = 0; peer < m_ranks.size(); ++peer) {
            const std::span<std::byte> packed = replace(sent[peer]);
            m_buffers->copy(sent[peer].data(), packed.data(), std::ssize(packed));
            const std::span<std::byte> home = replace(received[peer]);
            m_lastLegs.emplace_back(received[peer].data(), home);
        }
        m_buffers->await();
    }

    Ranks& m_ranks;
    std::unique_ptr<GpuBuffers> m_buffers;
    Buffer m_outbox;
    Index m_room = 0;
    std::vector<Buffer> m_opened;    ///< The outbox of each rank, where that is within reach.
    std::vector<Index> m_isOpenedBy; ///< Likewise for this one's, as the others have found.
    Buffer m_staged;
    std::vector<std::pair<const std::byte*, std::span<std::byte>>> m_lastLegs; ///< From there to the GPU.
};

} // namespace

std::shared_ptr<Post> makeGpuPost(Ranks& ranks, std::unique_ptr<GpuBuffers> buffers)
{
    auto post = std::make_shared<GpuPost>(ranks, std::move(buffers));
    ranks.atEndOfCall([post] { post->closeOthers(); });
    return post;
}

} // namespace spamm::mpi
