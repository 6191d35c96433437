#pragma once

#include "compute/device/gpu_buffers.h"
#include "compute/mpi/ranks.h"

#include <utility>

namespace spamm::mpi {

/// Takes bytes from each rank's memory to that of the others, which is either the host's or the GPU's.
class Post {
public:
    /// Writes what is for a rank.
    using Pack = std::function<void(int to, std::byte* out)>;

    virtual ~Post() = default;

    /// In the memory that it serves. Throws MemoryError.
    virtual Buffer buffer(Index bytes) const = 0;

    /// On all ranks together. They may work until they call await(), which they must before they start again, even if
    /// this has thrown.
    virtual void start(std::span<const Index> bytesToEach, const Pack& pack,
                       std::span<const std::span<std::byte>> fromEach) = 0;
    virtual void await() = 0;
};

/// Bytes under way. An error of the rank's other work does not leave them to arrive in memory that has been freed.
class Delivery {
public:
    explicit Delivery(std::shared_ptr<Post> post) : m_post(std::move(post)) {}
    ~Delivery();

    Delivery(const Delivery&) = delete;
    Delivery& operator=(const Delivery&) = delete;

    Post* operator->() const { return m_post.get(); }

    void await() { std::exchange(m_post, nullptr)->await(); }

private:
    std::shared_ptr<Post> m_post;
};

Buffer hostBuffer(Index bytes);

std::shared_ptr<Post> makeHostPost(Ranks& ranks);

} // namespace spamm::mpi
