#include "compute/sources/generators/generated_source.h"

#include "compute/core/errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

/// The profile takes eight bytes for each row or column.
constexpr Index maxGeneratedSide = Index{1} << 26;

double decayAt(const GeneratorSpec& spec, double distance)
{
    switch (spec.decay) {
    case Decay::Exponential: return spec.c * std::pow(spec.v, distance);
    case Decay::Algebraic: return spec.c / (std::pow(distance, spec.v) + 1.0);
    case Decay::None: break;
    }
    return 1.0;
}

std::vector<double> profileOf(const GeneratorSpec& spec)
{
    const auto require = [&spec](bool holds, std::string_view cause) {
        if (!holds) {
            throw InputError(fmt::format("{}: {}", toText(spec), cause));
        }
    };
    const Index longerSide = std::max(spec.rows, spec.cols);
    require(std::min(spec.rows, spec.cols) >= 1 && longerSide <= maxGeneratedSide,
            fmt::format("the size must be from 1 to {}", maxGeneratedSide));
    require(spec.noise >= 0.0 && spec.noise <= 1.0, "noise must be from 0 to 1");
    require(std::isfinite(spec.c) && std::isfinite(spec.v), "c and v must be finite");

    std::vector<double> profile(longerSide);
    for (Index distance = 0; distance < longerSide; ++distance) {
        profile[distance] = decayAt(spec, static_cast<double>(distance));
    }
    require(std::ranges::all_of(profile, [](double value) { return std::isfinite(value); }),
            "the entries grow past the range of a double; for decay, v must be below 1");
    return profile;
}

Index bandwidthOf(std::span<const double> profile, Precision precision)
{
    const double least = smallestSurvivor(precision); // Noise only makes entries smaller.
    Index bandwidth = std::ssize(profile);
    while (bandwidth > 0 && std::abs(profile[bandwidth - 1]) < least) {
        --bandwidth;
    }
    return bandwidth;
}

} // namespace

GeneratedSource::GeneratedSource(const GeneratorSpec& spec)
    : MatrixSource(toText(spec), spec.rows, spec.cols),
      m_profile(profileOf(spec)),
      m_bandwidth(bandwidthOf(m_profile, Precision::Fp64)),
      m_scatter(spec.noise, spec.randomSigns, spec.seed)
{
    for (const Precision precision : entryPrecisions) {
        m_roundedBandwidths[static_cast<std::size_t>(ofEntries(precision))] =
            bandwidthOf(std::span(m_profile).first(m_bandwidth), precision);
    }
}

void GeneratedSource::read(const Block& block, double* out, Index stride) const
{
    for (Index row = block.row; row < block.row + block.rows; ++row, out += stride) {
        const Index leftOfDiagonal = std::clamp<Index>(row - block.col, 0, block.cols);
        if (leftOfDiagonal > 0) {
            const double* end = m_profile.data() + (row - block.col) + 1;
            std::reverse_copy(end - leftOfDiagonal, end, out);
        }
        if (leftOfDiagonal < block.cols) {
            std::copy_n(m_profile.data() + (block.col + leftOfDiagonal - row), block.cols - leftOfDiagonal,
                        out + leftOfDiagonal);
        }
        if (m_scatter.changesEntries()) {
            const Scatter scatter = m_scatter; // A local copy cannot alias the output.
            const std::uint64_t key = scatter.rowKey(row);
            for (Index col = 0; col < block.cols; ++col) {
                out[col] = scatter.apply(out[col], key, block.col + col);
            }
        }
    }
}

std::vector<Interval> GeneratedSource::occupiedTiles(Index tileRow, TileSize tile, Precision precision) const
{
    const Index reach = m_roundedBandwidths[static_cast<std::size_t>(ofEntries(precision))] - 1;
    const Index edge = edgeOf(tile);
    const Index firstCol = std::max<Index>(0, tileRow * edge - reach);
    const Index endCol = std::min(cols(), std::min(rows(), (tileRow + 1) * edge) + reach);
    if (reach < 0 || firstCol >= endCol) {
        return {};
    }
    return {{firstCol / edge, tilesAlong(endCol, tile) - firstCol / edge}};
}

Index GeneratedSource::entriesLeftOut(TileSize tile, Precision precision) const
{
    const Index edge = edgeOf(tile);
    Index leftOut = 0;
    for (Index tileRow = 0; tileRow < tilesAlong(rows(), tile); ++tileRow) {
        const std::vector<Interval> runs = occupiedTiles(tileRow, tile, precision);
        const Interval visited = runs.empty() ? Interval{} : runs.front();
        for (Index row = tileRow * edge; row < std::min(rows(), (tileRow + 1) * edge); ++row) {
            leftOut += nonzerosIn(row, 0, visited.first * edge) + nonzerosIn(row, visited.end() * edge, cols());
        }
    }
    return leftOut;
}

Index GeneratedSource::nonzerosIn(Index row, Index firstCol, Index endCol) const
{
    // Noise may take a few of the last subnormal doubles to zero. They are counted all the same.
    return std::max<Index>(0, std::min(endCol, row + m_bandwidth) - std::max(firstCol, row - m_bandwidth + 1));
}

} // namespace spamm
