#include "compute/source/generated_source.h"

#include "compute/core/errors.h"

#include <fmt/core.h>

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

Index bandwidthOf(std::span<const double> profile)
{
    Index bandwidth = std::ssize(profile);
    while (bandwidth > 0 && profile[bandwidth - 1] == 0.0) {
        --bandwidth;
    }
    return bandwidth;
}

} // namespace

GeneratedSource::GeneratedSource(const GeneratorSpec& spec)
    : MatrixSource(toText(spec), spec.rows, spec.cols),
      m_profile(profileOf(spec)),
      m_bandwidth(bandwidthOf(m_profile)),
      m_scatter(spec.noise, spec.randomSigns, spec.seed)
{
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

bool GeneratedSource::isKnownZero(const Block& block) const
{
    const Index nearest =
        std::max({block.row - (block.col + block.cols - 1), block.col - (block.row + block.rows - 1), Index{0}});
    return nearest >= m_bandwidth;
}

} // namespace spamm
