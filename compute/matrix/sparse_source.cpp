#include "compute/matrix/sparse_source.h"

#include "compute/core/parallel.h"

#include <fmt/core.h>

#include <algorithm>

namespace spamm {
namespace {

constexpr std::int32_t bandEdge = 128;

bool spansBothTriangles(std::span<const SparseEntry> entries)
{
    return std::ranges::any_of(entries, [](const SparseEntry& entry) { return entry.row < entry.col; }) &&
           std::ranges::any_of(entries, [](const SparseEntry& entry) { return entry.row > entry.col; });
}

std::vector<SparseEntry> withMissingMirrors(const CompressedRows& given, Symmetry symmetry, std::string_view name)
{
    std::vector<SparseEntry> entries;
    for (std::int32_t index = 0; index < given.rows(); ++index) {
        const SparseRow row = given.row(index);
        for (std::size_t place = 0; place < row.cols.size(); ++place) {
            const SparseEntry entry = entries.emplace_back(SparseEntry{index, row.cols[place], row.values[place]});
            const SparseEntry image = mirrored(entry, symmetry);
            const SparseRow stored = given.row(image.row).within(image.col, 1);
            if (stored.values.empty()) {
                entries.push_back(image);
            } else if (stored.values.front() != image.value) {
                throw InputError(fmt::format("{0}: entry ({1}, {2}) is {3} and entry ({2}, {1}) is {4}, against the "
                                             "declared symmetry; declare the matrix general",
                                             name, entry.row + 1, entry.col + 1, entry.value, stored.values.front()));
            }
        }
    }
    return entries;
}

CompressedRows compressed(const MatrixSource& matrix, std::span<const SparseEntry> entries, Symmetry symmetry,
                          const Progress& progress)
{
    if (symmetry == Symmetry::General || !spansBothTriangles(entries)) {
        return {matrix.name(), matrix.rows(), entries, symmetry, progress};
    }
    const CompressedRows given(matrix.name(), matrix.rows(), entries, Symmetry::General, progress);
    return {matrix.name(), matrix.rows(), withMissingMirrors(given, symmetry, matrix.name()), Symmetry::General,
            progress};
}

} // namespace

SparseSource::SparseSource(std::string name, Index rows, Index cols, std::span<const SparseEntry> entries,
                           Symmetry symmetry, const Progress& progress)
    : MatrixSource(std::move(name), rows, cols), m_entries(compressed(*this, entries, symmetry, progress))
{
    indexBands(progress);
}

double SparseSource::bytesToBuild(Index entries, Symmetry symmetry)
{
    const std::size_t stored = (sizeof(std::int32_t) + sizeof(double)) * (symmetry == Symmetry::General ? 1 : 2);
    return static_cast<double>(entries) * static_cast<double>(sizeof(SparseEntry) + stored);
}

void SparseSource::indexBands(const Progress& progress)
{
    m_occupiedBands.resize(ceilDiv(rows(), bandEdge));
    // For each thread and band of columns, the last band of rows in which it was met.
    Grid<Index> lastSeen(threadCount(), ceilDiv(cols(), bandEdge), -1);
    parallelFor(std::ssize(m_occupiedBands), progress.silent(), "", [&](Index band) {
        const std::span<Index> seen = lastSeen.row(threadIndex());
        for (Index index = band * bandEdge; index < std::min(rows(), (band + 1) * bandEdge); ++index) {
            for (const std::int32_t col : m_entries.row(index).cols) {
                if (seen[col / bandEdge] != band) {
                    seen[col / bandEdge] = band;
                    m_occupiedBands[band].push_back(col / bandEdge);
                }
            }
        }
        std::ranges::sort(m_occupiedBands[band]);
    });
}

void SparseSource::read(const Block& block, double* out, Index stride) const
{
    for (Index r = 0; r < block.rows; ++r) {
        double* line = out + r * stride;
        std::fill_n(line, block.cols, 0.0);
        const SparseRow part = m_entries.row(block.row + r).within(block.col, block.cols);
        for (std::size_t place = 0; place < part.cols.size(); ++place) {
            line[part.cols[place] - block.col] = part.values[place];
        }
    }
}

bool SparseSource::isKnownZero(const Block& block) const
{
    const Index end = block.row + block.rows;
    for (Index band = block.row / bandEdge; band * bandEdge < end; ++band) {
        const auto next = std::ranges::lower_bound(m_occupiedBands[band], block.col / bandEdge);
        if (next == m_occupiedBands[band].end() || Index{*next} * bandEdge >= block.col + block.cols) {
            continue;
        }
        for (Index index = std::max(block.row, band * bandEdge); index < std::min(end, (band + 1) * bandEdge);
             ++index) {
            if (!m_entries.row(index).within(block.col, block.cols).cols.empty()) {
                return false;
            }
        }
    }
    return true;
}

} // namespace spamm
