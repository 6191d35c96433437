#include "compute/mpi/ranks.h"

#include "compute/core/huge_pages.h"
#include "compute/core/norm.h"
#include "compute/core/parallel.h"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

namespace spamm::mpi {
namespace {

constexpr std::size_t mostBytesOfMessage = std::size_t{1} << 30U;

enum ErrorKind : std::uint8_t { Other, Input, Scattered, Memory, OutOfMemory, OfDevice, Stopped };

std::exception_ptr errorOfKind(std::uint8_t kind, const std::string& message)
{
    switch (kind) {
    case Input: return std::make_exception_ptr(InputError(message));
    case Scattered: return std::make_exception_ptr(ScatteredInput(message));
    case Memory: return std::make_exception_ptr(MemoryError(message));
    case OutOfMemory: return std::make_exception_ptr(std::bad_alloc());
    case OfDevice: return std::make_exception_ptr(DeviceError(message));
    case Stopped: return std::make_exception_ptr(Cancelled());
    default: return std::make_exception_ptr(std::runtime_error(message));
    }
}

/// Where a rank may run.
struct Seat {
    std::array<char, HOST_NAME_MAX + 1> machine{};
    cpu_set_t cores{};
    pid_t process = getpid();
};

Seat ownSeat()
{
    Seat seat;
    gethostname(seat.machine.data(), seat.machine.size() - 1);
    sched_getaffinity(0, sizeof(seat.cores), &seat.cores);
    return seat;
}

} // namespace

Ranks::Ranks(std::unique_ptr<Transport> transport)
    : m_transport(std::move(transport)),
      m_rank(m_transport->rank()),
      m_size(m_transport->size()),
      m_greetings(m_size),
      m_failures(m_size)
{
    const Seat own = ownSeat();
    int rivals = 0;
    for (const Seat& seat : gathered(own)) {
        cpu_set_t shared{};
        CPU_AND(&shared, &seat.cores, &own.cores);
        rivals += seat.machine == own.machine && CPU_COUNT(&shared) > 0 ? 1 : 0;
        m_sharesMachine.push_back(seat.machine == own.machine);
        m_areThreads = m_areThreads && seat.machine == own.machine && seat.process == own.process;
    }
    m_ownCores = rivals == 0 ? threadCount() : std::max(1, CPU_COUNT(&own.cores) / rivals);
}

int Ranks::rankOnMachine() const
{
    return static_cast<int>(std::count(m_sharesMachine.begin(), m_sharesMachine.begin() + m_rank, true));
}

void Ranks::runCall(const std::function<void()>& work)
{
    if (m_isInCall) {
        work();
        return;
    }
    const int threads = threadLimit();
    const auto leave = [threads](Ranks* ranks) {
        setThreadLimit(threads);
        ranks->m_isInCall = ranks->m_endsCall = false;
        ranks->m_agreed = nullptr;
        ranks->m_endings.clear();
    };
    const std::unique_ptr<Ranks, decltype(leave)> inCall(this, leave);
    const PagesKept pages;
    m_isInCall = true;
    m_traffic = {};
    if (std::getenv("OMP_NUM_THREADS") == nullptr) { // NOLINT(concurrency-mt-unsafe): nothing of ours sets a variable
        setThreadLimit(std::min(threads, m_ownCores));
    }
    const auto end = [this] { std::ranges::for_each(m_endings, [](const auto& ending) { ending(); }); };
    try {
        work();
        end();
        meet();
    } catch (...) {
        end();
        announce(Fate::FailedCall);
    }
}

void Ranks::step(const std::function<void()>& work, Place place)
{
    try {
        work();
        meet({}, place);
    } catch (...) {
        if (std::current_exception() == m_agreed) {
            throw;
        }
        announce(Fate::FailedStep);
    }
}

double Ranks::largest(double own, Place place)
{
    return std::ranges::max(gathered(own, place));
}

double Ranks::norm(double own, Place place)
{
    return euclideanNorm(gathered(own, place));
}

void Ranks::meet(std::span<const std::byte> value, Place place)
{
    Greeting own{.line = place.line()};
    std::ranges::copy(value, own.value.begin());
    greet(own, {});
}

void Ranks::send(int to, std::span<const std::byte> bytes)
{
    countTraffic(to, std::ssize(bytes), 0);
    for (std::size_t first = 0; first < bytes.size(); first += mostBytesOfMessage) {
        m_transport->send(to, bytes.subspan(first, std::min(mostBytesOfMessage, bytes.size() - first)));
    }
}

void Ranks::receive(int from, std::span<std::byte> bytes)
{
    countTraffic(from, 0, std::ssize(bytes));
    for (std::size_t first = 0; first < bytes.size(); first += mostBytesOfMessage) {
        m_transport->receive(from, bytes.subspan(first, std::min(mostBytesOfMessage, bytes.size() - first)));
    }
}

void Ranks::countTraffic(int peer, Index sent, Index received)
{
    if (peer != m_rank) {
        m_traffic.sentBytes += sent;
        m_traffic.receivedBytes += received;
    }
}

void Ranks::awaitSends()
{
    timed([&] { m_transport->awaitSends(); });
}

void Ranks::awaitAll()
{
    timed([&] { m_transport->awaitReceives(); });
    awaitSends();
}

Ranks::Failure Ranks::failureNow()
{
    Failure failure;
    const auto note = [&](ErrorKind kind, std::string_view message) {
        failure.kind = kind;
        message.copy(failure.message.data(), failure.message.size() - 1);
    };
    try {
        throw;
    } catch (const ScatteredInput& error) {
        note(Scattered, error.what());
    } catch (const InputError& error) {
        note(Input, error.what());
    } catch (const MemoryError& error) {
        note(Memory, error.what());
    } catch (const std::bad_alloc&) {
        note(OutOfMemory, {});
    } catch (const DeviceError& error) {
        note(OfDevice, error.what());
    } catch (const Cancelled&) {
        note(Stopped, {});
    } catch (const std::exception& error) {
        note(Other, error.what());
    } catch (...) {
        note(Other, "an unknown failure");
    }
    return failure;
}

std::vector<Index> Ranks::exchangedNumbers(std::span<const Index> toEach, Place place)
{
    std::vector<Index> fromEach(m_size);
    meet({}, place);
    timed([&] { m_transport->allToAll(toEach, fromEach); });
    return fromEach;
}

void Ranks::greet(const Greeting& own, const Failure& failure)
{
    if (m_endsCall) {
        std::rethrow_exception(m_agreed);
    }
    const auto gather = [this](const auto& value, auto& all) {
        timed([&] {
            m_transport->allGather(std::as_bytes(std::span(&value, 1)), std::as_writable_bytes(std::span(all)));
        });
    };
    gather(own, m_greetings);
    const auto worst = std::ranges::max_element(m_greetings, {}, &Greeting::fate);
    if (worst->fate == Fate::Well) {
        if (std::ranges::count(m_greetings, own.line, &Greeting::line) == m_size) {
            return;
        }
        m_endsCall = true;
        m_agreed = errorOfKind(Input, "the ranks have not made the same calls with the same options");
        std::rethrow_exception(m_agreed);
    }
    gather(failure, m_failures);
    m_endsCall = worst->fate == Fate::FailedCall;
    const auto culprit = worst - m_greetings.begin();
    const Failure& first = m_failures[culprit];
    const bool isCommon = std::ranges::count(m_failures, first.message, &Failure::message) == m_size;
    m_agreed = errorOfKind(first.kind, isCommon ? first.message.data()
                                                : fmt::format("on rank {}: {}", culprit, first.message.data()));
    std::rethrow_exception(m_agreed);
}

void Ranks::announce(Fate fate)
{
    greet({.fate = fate}, failureNow());
    std::terminate(); // A greeting with a failure always throws.
}

void Ranks::timed(const std::function<void()>& wait)
{
    const auto start = std::chrono::steady_clock::now();
    wait();
    m_traffic.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

} // namespace spamm::mpi
