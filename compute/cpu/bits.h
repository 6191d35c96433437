#pragma once

#include "compute/core/index.h"

#include <bit>

namespace spamm::cpu {

/// Visits the places of the set bits, from the lowest up.
template <typename Visit>
void forEachBit(std::uint64_t bits, const Visit& visit)
{
    for (; bits != 0; bits &= bits - 1) {
        visit(Index{std::countr_zero(bits)});
    }
}

} // namespace spamm::cpu
