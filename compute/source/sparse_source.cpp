#include "compute/source/sparse_source.h"

#include "compute/core/parallel.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace spamm {
namespace {

constexpr std::int32_t bandEdge = 128;

double mirrored(double value, Symmetry symmetry)
{
    return symmetry == Symmetry::Skew ? -value : value;
}

bool spansBothTriangles(std::span<const SparseEntry> entries)
{
    return std::ranges::any_of(entries, [](const SparseEntry& entry) { return entry.row < entry.col; }) &&
           std::ranges::any_of(entries, [](const SparseEntry& entry) { return entry.row > entry.col; });
}

} // namespace

SparseSource::SparseSource(std::string name, Index rows, Index cols, std::span<const SparseEntry> entries,
                           Symmetry symmetry, const Progress& progress)
    : MatrixSource(std::move(name), rows, cols)
{
    if (symmetry != Symmetry::General && spansBothTriangles(entries)) {
        compress(entries, Symmetry::General, progress);
        compress(withMissingMirrors(symmetry), Symmetry::General, progress);
    } else {
        compress(entries, symmetry, progress);
    }
    indexBands(progress);
}

double SparseSource::bytesToBuild(Index entries, Symmetry symmetry)
{
    const std::size_t stored = (sizeof(std::int32_t) + sizeof(double)) * (symmetry == Symmetry::General ? 1 : 2);
    return static_cast<double>(entries) * static_cast<double>(sizeof(SparseEntry) + stored);
}

void SparseSource::compress(std::span<const SparseEntry> entries, Symmetry symmetry, const Progress& progress)
{
    const auto forEachEntry = [&](const auto& visit) {
        for (const SparseEntry& entry : entries) {
            progress.throwIfStopped();
            visit(entry);
            if (symmetry != Symmetry::General && entry.row != entry.col) {
                visit({entry.col, entry.row, mirrored(entry.value, symmetry)});
            }
        }
    };
    // A counting sort. The counts sit two places on, so that filling row r leaves its end in place r + 1.
    m_rowStarts.assign(rows() + 2, 0);
    forEachEntry([&](const SparseEntry& entry) { ++m_rowStarts[entry.row + 2]; });
    std::partial_sum(m_rowStarts.begin(), m_rowStarts.end(), m_rowStarts.begin());
    m_columns.resize(m_rowStarts.back());
    m_values.resize(m_rowStarts.back());
    forEachEntry([&](const SparseEntry& entry) {
        const Index place = m_rowStarts[entry.row + 1]++;
        m_columns[place] = entry.col;
        m_values[place] = entry.value;
    });
    m_rowStarts.pop_back();
    sortRows(progress);
    sumRepeats();
}

void SparseSource::sortRows(const Progress& progress)
{
    parallelFor(ceilDiv(rows(), bandEdge), progress, "Sorting entries", [&](Index band) {
        std::vector<std::pair<std::int32_t, double>> sorted;
        for (Index index = band * bandEdge; index < std::min(rows(), (band + 1) * bandEdge); ++index) {
            if (std::ranges::is_sorted(row(index).cols)) {
                continue;
            }
            sorted.clear();
            for (Index place = m_rowStarts[index]; place < m_rowStarts[index + 1]; ++place) {
                sorted.emplace_back(m_columns[place], m_values[place]);
            }
            std::ranges::sort(sorted);
            for (Index place = m_rowStarts[index]; const auto& [col, value] : sorted) {
                m_columns[place] = col;
                m_values[place++] = value;
            }
        }
    });
}

void SparseSource::sumRepeats()
{
    Index kept = 0;
    Index place = 0;
    for (Index index = 0; index < rows(); ++index) {
        for (const Index end = m_rowStarts[index + 1]; place < end;) {
            const std::int32_t col = m_columns[place];
            double sum = 0.0;
            for (; place < end && m_columns[place] == col; ++place) {
                sum += m_values[place];
            }
            if (!std::isfinite(sum)) {
                throw InputError(
                    fmt::format("{}: the entries at row {}, column {} have no finite sum", name(), index + 1, col + 1));
            }
            if (sum != 0.0) {
                m_columns[kept] = col;
                m_values[kept++] = sum;
            }
        }
        m_rowStarts[index + 1] = kept;
    }
    m_columns.resize(kept);
    m_values.resize(kept);
}

std::vector<SparseEntry> SparseSource::withMissingMirrors(Symmetry symmetry) const
{
    std::vector<SparseEntry> entries;
    for (std::int32_t index = 0; index < rows(); ++index) {
        for (Index place = m_rowStarts[index]; place < m_rowStarts[index + 1]; ++place) {
            const std::int32_t col = m_columns[place];
            const double value = m_values[place];
            entries.push_back({index, col, value});
            const Row mirror = rowWithin(col, {col, index, 1, 1});
            if (mirror.values.empty()) {
                entries.push_back({col, index, mirrored(value, symmetry)});
            } else if (mirror.values.front() != mirrored(value, symmetry)) {
                throw InputError(fmt::format("{0}: entry ({1}, {2}) is {3} and entry ({2}, {1}) is {4}, against the "
                                             "declared symmetry; declare the matrix general",
                                             name(), index + 1, col + 1, value, mirror.values.front()));
            }
        }
    }
    return entries;
}

void SparseSource::indexBands(const Progress& progress)
{
    m_occupiedBands.resize(ceilDiv(rows(), bandEdge));
    // For each thread and band of columns, the last band of rows in which it was met.
    Grid<Index> lastSeen(threadCount(), ceilDiv(cols(), bandEdge), -1);
    parallelFor(std::ssize(m_occupiedBands), progress.silent(), "", [&](Index band) {
        const std::span<Index> seen = lastSeen.row(threadIndex());
        const Index end = m_rowStarts[std::min(rows(), (band + 1) * bandEdge)];
        for (Index place = m_rowStarts[band * bandEdge]; place < end; ++place) {
            if (const std::int32_t colBand = m_columns[place] / bandEdge; std::exchange(seen[colBand], band) != band) {
                m_occupiedBands[band].push_back(colBand);
            }
        }
        std::ranges::sort(m_occupiedBands[band]);
    });
}

SparseSource::Row SparseSource::row(Index index) const
{
    const Index count = m_rowStarts[index + 1] - m_rowStarts[index];
    return {std::span(m_columns).subspan(m_rowStarts[index], count),
            std::span(m_values).subspan(m_rowStarts[index], count)};
}

SparseSource::Row SparseSource::rowWithin(Index index, const Block& block) const
{
    const Row whole = row(index);
    const auto first = std::ranges::lower_bound(whole.cols, block.col);
    const auto last = std::lower_bound(first, whole.cols.end(), block.col + block.cols);
    return {{first, last}, whole.values.subspan(first - whole.cols.begin(), last - first)};
}

void SparseSource::read(const Block& block, double* out, Index stride) const
{
    for (Index r = 0; r < block.rows; ++r) {
        double* line = out + r * stride;
        std::fill_n(line, block.cols, 0.0);
        const Row part = rowWithin(block.row + r, block);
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
            if (!rowWithin(index, block).cols.empty()) {
                return false;
            }
        }
    }
    return true;
}

} // namespace spamm
