#include "tests/fuzz/fuzz_support.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace spamm::test {

Index MemoryStream::fetch(std::span<char> buffer)
{
    const Index count = std::min(std::ssize(buffer), std::ssize(m_bytes) - m_position);
    std::ranges::copy(m_bytes.subspan(m_position, count), buffer.begin());
    m_position += count;
    return count;
}

void requireSoundOrRefused(const std::function<SourcePtr()>& read)
{
    SourcePtr source;
    try {
        source = read();
    } catch (const InputError&) {
        return;
    }
    Grid<double> corner(std::min(source->rows(), Index{32}), std::min(source->cols(), Index{32}));
    const Block block{source->rows() - corner.rows(), source->cols() - corner.cols(), corner.rows(), corner.cols()};
    source->read(block, corner.cells().data(), corner.cols());
    const bool knownZero = source->isKnownZero(block);
    const auto isSound = [&](double value) { return knownZero ? value == 0.0 : std::isfinite(value); };
    if (corner.cells().empty() || !std::ranges::all_of(corner.cells(), isSound)) {
        std::abort();
    }
}

} // namespace spamm::test
