#pragma once

#include <cstdint>
#include <span>

namespace spamm {

/// With vector instructions, on the calling thread.
void sortAscending(std::span<std::uint64_t> keys);
void sortDescending(std::span<double> values);

} // namespace spamm
