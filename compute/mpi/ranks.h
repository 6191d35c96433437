#pragma once

#include "compute/mpi/transport.h"

#include <array>
#include <chrono>
#include <cstring>
#include <exception>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <source_location>
#include <vector>

namespace spamm::mpi {

/// Of one rank, since its outermost call began.
struct Traffic {
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
    Index sentBytes = 0;
    Index receivedBytes = 0;
    double seconds = 0.0; ///< Spent on messages, and on waiting for other ranks.
};

/// The processes that make each call together, for one thread of each at a time.
///
/// Every exchange starts with a meeting, at which each rank says whether it has failed. A rank that throws goes to the
/// next meeting in place of its exchange, and all then throw its error. So none waits for a message that never comes.
class Ranks {
public:
    using Place = std::source_location;

    explicit Ranks(std::unique_ptr<Transport> transport);

    int rank() const { return m_rank; }
    int size() const { return m_size; }
    const Traffic& traffic() const { return m_traffic; }

    /// This rank's number among those on its machine.
    int rankOnMachine() const;
    bool sharesMachineWith(int peer) const { return m_sharesMachine[peer]; }

    /// Whether there are several, all in one process.
    bool areThreads() const { return m_areThreads; }

    bool takesGpuMemory() const { return m_transport->takesGpuMemory(); }

    /// All work on the ranks lies within this. If it throws on one rank, it throws the same on all, and they can
    /// go on to the next call. It shares out the cores among the ranks that may run on them.
    template <typename Work>
    auto call(const Work& work)
    {
        if constexpr (std::is_void_v<decltype(work())>) {
            runCall(work);
        } else {
            std::optional<decltype(work())> result;
            runCall([&] { result.emplace(work()); });
            return *std::move(result); // NOLINT(bugprone-unchecked-optional-access): the work has not thrown
        }
    }

    /// It runs before the last meeting of the outermost call, even one that fails, and is destroyed after that meeting.
    void atEndOfCall(std::function<void()> ending) { m_endings.push_back(std::move(ending)); }

    /// For a step of a call whose error the caller may catch and get over: it is thrown by this step on every rank.
    void step(const std::function<void()>& work, Place place = Place::current());

    /// A small value of every rank.
    template <typename T>
    std::vector<T> gathered(const T& own, Place place = Place::current())
    {
        static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= sizeof(Greeting::value));
        std::vector<T> all(m_size);
        meet(std::as_bytes(std::span(&own, 1)), place);
        for (int from = 0; from < m_size; ++from) {
            std::memcpy(static_cast<void*>(&all[from]), m_greetings[from].value.data(), sizeof(T));
        }
        return all;
    }

    /// With the same bits on every rank, so that all take the same branches.
    template <typename T>
    T sum(T own, Place place = Place::current())
    {
        const std::vector<T> all = gathered(own, place);
        return std::accumulate(all.begin(), all.end(), T{});
    }

    bool any(bool holds, Place place = Place::current()) { return sum(holds ? 1 : 0, place) > 0; }
    double largest(double own, Place place = Place::current());

    /// The root of the sum of the squares.
    double norm(double own, Place place = Place::current());

    /// The lists of all ranks, end to end.
    template <typename T>
    std::vector<T> joined(std::span<const T> own, Place place = Place::current())
    {
        const std::vector<Index> counts = gathered(std::ssize(own), place);
        std::vector<T> all(std::reduce(counts.begin(), counts.end()));
        meet({}, place);
        for (Index peer = 0, first = 0; peer < m_size; first += counts[peer++]) {
            receive(static_cast<int>(peer), std::as_writable_bytes(std::span(all).subspan(first, counts[peer])));
            send(static_cast<int>(peer), std::as_bytes(own));
        }
        awaitAll();
        return all;
    }

    /// One number to each rank, and one from each. It counts as a meeting.
    std::vector<Index> exchangedNumbers(std::span<const Index> toEach, Place place = Place::current());

    /// Gives each rank its list, and returns those that the ranks have for this one.
    template <typename T>
    std::vector<std::vector<T>> exchanged(const std::vector<std::vector<T>>& toEach, Place place = Place::current())
    {
        std::vector<Index> counts(m_size);
        for (int to = 0; to < m_size; ++to) {
            counts[to] = std::ssize(toEach[to]);
        }
        counts = exchangedNumbers(counts, place);
        std::vector<std::vector<T>> fromEach(counts.begin(), counts.end());
        meet({}, place);
        for (int peer = 0; peer < m_size; ++peer) {
            receive(peer, std::as_writable_bytes(std::span(fromEach[peer])));
            send(peer, std::as_bytes(std::span(toEach[peer])));
        }
        awaitAll();
        return fromEach;
    }

    /// Throws if any rank has failed. After it, messages may be started, with nothing between them that could throw.
    void meet(std::span<const std::byte> value = {}, Place place = Place::current());

    /// Of any length. The bytes stay as they are until they have been awaited.
    void send(int to, std::span<const std::byte> bytes);
    void receive(int from, std::span<std::byte> bytes);

    /// Of bytes that go another way.
    void countTraffic(int peer, Index sent, Index received);

    void awaitSends();
    void awaitAll();

private:
    enum class Fate : std::uint8_t { Well, FailedStep, FailedCall };

    struct Greeting {
        std::array<std::byte, 256> value{};
        std::uint32_t line = 0; ///< Tells ranks that have come to different meetings.
        Fate fate = Fate::Well;
    };

    struct Failure {
        std::array<char, 1023> message{};
        std::uint8_t kind = 0;
    };

    static Failure failureNow();

    void runCall(const std::function<void()>& work);
    void greet(const Greeting& own, const Failure& failure);
    [[noreturn]] void announce(Fate fate);
    void timed(const std::function<void()>& wait);

    std::unique_ptr<Transport> m_transport;
    int m_rank;
    int m_size;
    std::vector<Greeting> m_greetings; ///< Set aside, since a rank without memory must still be able to say so.
    std::vector<Failure> m_failures;
    std::vector<bool> m_sharesMachine;
    bool m_areThreads = m_size > 1;
    int m_ownCores = 1;
    bool m_isInCall = false;
    std::vector<std::function<void()>> m_endings;
    std::exception_ptr m_agreed; ///< The last error that all ranks have thrown.
    bool m_endsCall = false;     ///< That one does, since a rank has left the call with it.
    Traffic m_traffic;
};

using RanksPtr = std::shared_ptr<Ranks>;

} // namespace spamm::mpi
