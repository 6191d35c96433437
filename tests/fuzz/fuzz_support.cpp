#include "tests/fuzz/fuzz_support.h"

#include "compute/sources/complex_source.h"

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
    if (const ComplexSource* complex = asComplex(*source)) {
        source = SourcePtr(complex->realForm());
    }
    Grid<double> corner(std::min(source->rows(), Index{32}), std::min(source->cols(), Index{32}));
    const Block block{source->rows() - corner.rows(), source->cols() - corner.cols(), corner.rows(), corner.cols()};
    source->read(block, corner.cells().data(), corner.cols());
    // The corner's last entry is the one that lies in the last tile for certain.
    const std::vector<Interval> runs =
        source->occupiedTiles(tilesAlong(source->rows(), TileSize::T16) - 1, TileSize::T16, Precision::Fp64);
    const bool occupied = !runs.empty() && runs.back().end() == tilesAlong(source->cols(), TileSize::T16);
    const auto isFinite = [](double value) { return std::isfinite(value); };
    if (corner.cells().empty() || !std::ranges::all_of(corner.cells(), isFinite) ||
        (!occupied && corner.cells().back() != 0.0)) {
        std::abort();
    }
}

} // namespace spamm::test
