#include "compute/mpi/spread_matrix.h"

#include "compute/mpi/shipment.h"

namespace spamm::mpi {

SpreadMatrix::SpreadMatrix(std::shared_ptr<Crew> crew, OwnBand band, std::unique_ptr<DeviceMatrix> inner,
                           TileList outer)
    : m_crew(std::move(crew)),
      m_layout{band.bands->rows(), band.bands->rows(), outer.tile, outer.precision},
      m_band(std::move(band)),
      m_inner(std::move(inner)),
      m_outer(std::move(outer))
{
}

SpreadMatrix::SpreadMatrix(const std::shared_ptr<Crew>& crew, const OwnBand& band, const TileList& tiles)
    : SpreadMatrix(crew, band, band.inner().matrixOf(*crew->local, tiles),
                   tiles.where([own = band.tileRows()](const PlacedTile& tile) { return !own.contains(tile.col); }))
{
}

const SpreadMatrix& SpreadMatrix::inPlace(const DeviceMatrix& matrix)
{
    const auto& spread = dynamic_cast<const SpreadMatrix&>(matrix);
    Ranks& ranks = *spread.m_crew->ranks;
    const OwnBand band{spread.m_crew->bands.at(spread.m_layout.rows), ranks.rank()};
    if (band.bands != spread.m_band.bands) {
        SpreadMatrix moved(spread.m_crew, band,
                           Shipment(*spread.m_crew, *band.bands, spread.tiles(), Shipment::Form::AsTheyAre).arrived());
        ranks.meet(); // It moves on all ranks or on none.
        spread.m_halo.reset();
        spread.m_band = band;
        spread.m_inner = std::move(moved.m_inner);
        spread.m_outer = std::move(moved.m_outer);
    }
    return spread;
}

SparseGrid<double> SpreadMatrix::fetchNorms() const
{
    return share()->fetchNorms();
}

void SpreadMatrix::read(const Block& block, double* out, Index stride) const
{
    share()->read(block, out, stride);
}

SparseGrid<double> SpreadMatrix::nonzeros(double least, const Progress& progress) const
{
    return share()->nonzeros(least, progress);
}

void SpreadMatrix::readInto(SparseGrid<double>& grid, std::span<const std::int32_t> placeOf,
                            const Progress& progress) const
{
    Ranks& ranks = *m_crew->ranks;
    const auto moved = [&](Index index) { return placeOf.empty() ? static_cast<std::int32_t>(index) : placeOf[index]; };
    const auto ownerOf = [&](Index row) { return m_band.bands->ownerOfRow(moved(row)); };

    // For each row, its place, its length and its columns.
    std::vector<std::vector<std::int32_t>> questions(ranks.size());
    for (Index row = 0; row < grid.rows(); ++row) {
        if (const std::span<const std::int32_t> cols = grid.row(row).cols; !cols.empty()) {
            std::vector<std::int32_t>& asked = questions[ownerOf(row)];
            asked.insert(asked.end(), {moved(row), static_cast<std::int32_t>(cols.size())});
            std::ranges::transform(cols, std::back_inserter(asked), moved);
        }
    }
    questions = ranks.exchanged(questions);

    const Interval own = m_band.rows();
    const auto rows = Frame{m_band.numbering(), {{0, m_layout.cols}, m_layout.tile}}.matrixOf(*m_crew->local, tiles());
    std::vector<std::vector<double>> answers(ranks.size());
    for (int peer = 0; peer < ranks.size(); ++peer) {
        const std::span<const std::int32_t> asked = questions[peer];
        const auto forEachAsked = [&](const auto& visit) {
            for (std::size_t at = 0; at < asked.size(); at += 2 + asked[at + 1]) {
                visit(asked[at] - own.first, asked.subspan(at + 2, asked[at + 1]));
            }
        };
        if (!asked.empty()) {
            std::vector<Index> lengths(own.count);
            forEachAsked([&](Index row, auto cols) { lengths[row] = std::ssize(cols); });
            SparseGrid<double> places(lengths, m_layout.cols);
            forEachAsked([&](Index row, auto cols) { std::ranges::copy(cols, places.columnsOf(row).begin()); });
            rows->readInto(places, {}, progress);
            forEachAsked(
                [&](Index row, auto) { std::ranges::copy(places.valuesOf(row), std::back_inserter(answers[peer])); });
        }
    }
    answers = ranks.exchanged(answers);

    std::vector<Index> taken(ranks.size());
    for (Index row = 0; row < grid.rows(); ++row) {
        if (const std::span<double> values = grid.valuesOf(row); !values.empty()) {
            const int owner = ownerOf(row);
            std::copy_n(&answers[owner][taken[owner]], values.size(), values.begin());
            taken[owner] += std::ssize(values);
        }
    }
}

std::vector<Index> SpreadMatrix::countsIn(const MagnitudeBins& bins) const
{
    const TileList own = tiles();
    const Frame frame{m_band.numbering(), Numbering::ofColumns(own)};
    const std::vector<Index> all = m_crew->ranks->joined<Index>(frame.matrixOf(*m_crew->local, own)->countsIn(bins));
    std::vector<Index> counts(MagnitudeBins::count);
    for (std::size_t at = 0; at < all.size(); ++at) {
        counts[at % counts.size()] += all[at];
    }
    return counts;
}

TileList SpreadMatrix::tiles() const
{
    return m_band.inner().tilesOf(*m_crew->local, *m_inner).with(m_outer);
}

SpreadMatrix::Halo& SpreadMatrix::halo() const
{
    if (m_halo) {
        return *m_halo;
    }
    Ranks& ranks = *m_crew->ranks;
    const Index edge = edgeOf(m_layout.tile);
    const auto rowsOf = [&](Index tileRow) { return std::min(edge, m_layout.rows - tileRow * edge); };
    const Frame frame{m_band.numbering(), Numbering::ofColumns(m_outer)};
    Halo halo{frame.matrixOf(*m_crew->local, m_outer), m_crew->local->vectors(frame.width), {}, {}, {}, {}};
    std::vector<std::vector<Interval>> wanted(ranks.size());
    for (Index place = 0; place < frame.cols.tiles(); ++place) {
        const Index tileRow = frame.cols.tileAt(place);
        const int owner = m_band.bands->ownerOf(tileRow);
        const Interval rows{tileRow * edge - m_band.bands->rowsOf(owner).first, rowsOf(tileRow)};
        if (std::vector<Interval>& runs = wanted[owner]; !runs.empty() && runs.back().end() == rows.first) {
            runs.back().count += rows.count;
        } else {
            runs.push_back(rows);
        }
    }
    const auto bytesOf = [](std::span<const Interval> runs) {
        return DeviceVectors::rowBytes *
               std::transform_reduce(runs.begin(), runs.end(), Index{0}, std::plus(), std::mem_fn(&Interval::count));
    };
    halo.runsToEach = ranks.exchanged(wanted);
    std::ranges::transform(halo.runsToEach, std::back_inserter(halo.bytesToEach), bytesOf);
    // It starts as zeros, for the rows that the last tile of the whole lacks.
    halo.received = m_crew->post()->buffer(frame.width * DeviceVectors::rowBytes);
    halo.vectors->packRows(std::array{Interval{0, frame.width}}, halo.received.get());
    for (std::byte* next = halo.received.get(); const std::vector<Interval>& runs : wanted) {
        next += halo.fromEach.emplace_back(next, bytesOf(runs)).size();
    }
    return m_halo.emplace(std::move(halo));
}

std::unique_ptr<DeviceMatrix> SpreadMatrix::share() const
{
    const Numbering all({0, m_layout.rows}, m_layout.tile);
    return Frame{all, all}.matrixOf(*m_crew->local, tiles());
}

} // namespace spamm::mpi
