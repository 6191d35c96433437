#pragma once

#include "compute/lab/devices.h"

#include <atomic>
#include <exception>
#include <limits>
#include <mutex>

namespace spamm::ui::test {

/// A place in the device where a test can hold the work up, or make it fail.
class Gate {
public:
    void close() { m_open = false; }
    void open() { m_open = true; }
    void letOneThrough() { ++m_tickets; }

    /// Null ends the failing.
    void failWith(std::exception_ptr error);

    /// Waits while the gate is closed, and leaves at once when cancelled.
    void pass(const Progress& progress);

    int arrivals() const { return m_arrivals; }
    int waiting() const { return m_waiting; }

private:
    std::atomic<bool> m_open = true;
    std::atomic<int> m_tickets = 0;
    std::atomic<int> m_arrivals = 0;
    std::atomic<int> m_waiting = 0;
    std::mutex m_mutex;
    std::exception_ptr m_error;
};

struct Script {
    Gate gpu; ///< Passed in starting any back end but the CPU.
    Gate normMap;
    Gate count;
    Gate countBounds; ///< Passed, after `count`, where the map of the bounds is asked for.
    Gate load;
    Gate multiply;
    Gate curve;
    std::atomic<bool> denseFits = true;
    std::atomic<Index> room = std::numeric_limits<Index>::max();
};

/// Makes the real CPU device, behind the script's gates.
DeviceFactory scriptedDevices(Script& script);

} // namespace spamm::ui::test
