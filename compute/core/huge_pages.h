#pragma once

#include "compute/core/index.h"

#include <cstddef>
#include <span>

namespace spamm {

inline constexpr Index hugePageBytes = Index{2} << 20;

/// At least so many bytes, with any contents, on huge pages where the system has those. Empty if it refuses them.
std::span<std::byte> takeHugePages(Index bytes);
void returnHugePages(std::span<std::byte> pages) noexcept;

/// While one lives on any thread, pages that are returned stay with the process for the next taker. The system clears
/// each fresh page, which can take a third of an iteration's time. No more is kept than was in use at once.
class PagesKept {
public:
    PagesKept();
    ~PagesKept();

    PagesKept(const PagesKept&) = delete;
    PagesKept& operator=(const PagesKept&) = delete;

    static Index bytes();
};

} // namespace spamm
