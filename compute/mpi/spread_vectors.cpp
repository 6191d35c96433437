#include "compute/mpi/spread_vectors.h"

namespace spamm::mpi {
namespace {

/// A rank without rows holds one row of zeros.
class SpreadVectors final : public DeviceVectors {
public:
    SpreadVectors(std::shared_ptr<Crew> crew, Index rows)
        : m_crew(std::move(crew)),
          m_ranks(*m_crew->ranks),
          m_band{m_crew->bands.at(rows), m_ranks.rank()},
          m_own(m_crew->local->vectors(m_band.numbering().side()))
    {
    }

    void store(const Grid<double>& entries) override
    {
        storeOwn(entries.cells().subspan(m_band.rows().first * count, m_band.rows().count * count));
    }

    Grid<double> fetch() const override
    {
        return {m_band.bands->rows(), count,
                m_ranks.joined<double>(m_own->fetch().cells().first(m_band.rows().count * count))};
    }

    std::vector<double> rowLengths() const override
    {
        const std::vector<double> own = m_own->rowLengths();
        return m_ranks.joined(std::span(own).first(m_band.rows().count));
    }

    void packRows(std::span<const Interval> runs, std::byte* out) const override { m_own->packRows(runs, out); }
    void unpackRows(const std::byte* rows) override { m_own->unpackRows(rows); }

    void randomise() override
    {
        std::vector<double> entries(m_band.rows().count * count);
        fillGaussian(entries, m_band.rows().first * count);
        storeOwn(entries);
    }

    void add(const PerVector& keep, const PerVector& factor, const DeviceVectors& other) override
    {
        DeviceVectors& own = ownOf(*this);
        own.add(keep, factor, ownOf(other));
    }

    void addProduct(double keep, double factor, const DeviceMatrix& matrix, const DeviceVectors& other,
                    const Progress& progress) override
    {
        const SpreadMatrix& spread = SpreadMatrix::inPlace(matrix);
        DeviceVectors& own = ownOf(*this);
        const DeviceVectors& given = ownOf(other);
        SpreadMatrix::Halo& halo = spread.halo();
        Delivery delivery(m_crew->post());
        delivery->start(
            halo.bytesToEach, [&](int to, std::byte* out) { given.packRows(halo.runsToEach[to], out); }, halo.fromEach);
        own.addProduct(keep, factor, spread.inner(), given, progress);
        delivery.await();
        if (!spread.outer().parts.empty()) {
            halo.vectors->unpackRows(halo.received.get());
            own.addProduct(1.0, factor, *halo.outer, *halo.vectors, progress);
        }
    }

    PerVector dots(const DeviceVectors& other) const override
    {
        const DeviceVectors& own = ownOf(*this);
        return sumOf(m_ranks.gathered(own.dots(ownOf(other))));
    }

private:
    /// On all ranks together, since it moves the vectors to the present bands.
    static DeviceVectors& ownOf(const DeviceVectors& vectors)
    {
        const auto& spread = dynamic_cast<const SpreadVectors&>(vectors);
        if (const auto& bands = spread.m_crew->bands.at(spread.m_band.bands->rows()); bands != spread.m_band.bands) {
            spread.moveTo(bands);
        }
        return *spread.m_own;
    }

    void moveTo(const std::shared_ptr<const RowBands>& bands) const
    {
        const Grid<double> entries = m_own->fetch();
        std::vector<std::vector<double>> parts(m_ranks.size());
        for (Index row = 0; row < m_band.rows().count; ++row) {
            std::ranges::copy(entries.row(row),
                              std::back_inserter(parts[bands->ownerOfRow(m_band.rows().first + row)]));
        }
        std::vector<double> moved;
        for (const std::vector<double>& part : m_ranks.exchanged(parts)) {
            moved.insert(moved.end(), part.begin(), part.end());
        }
        m_band.bands = bands;
        m_own = m_crew->local->vectors(m_band.numbering().side());
        storeOwn(moved);
    }

    void storeOwn(std::span<const double> entries) const
    {
        Grid<double> own(m_band.numbering().side(), count);
        std::ranges::copy(entries, own.cells().begin());
        m_own->store(own);
    }

    std::shared_ptr<Crew> m_crew;
    Ranks& m_ranks;
    mutable OwnBand m_band;
    mutable std::unique_ptr<DeviceVectors> m_own;
};

} // namespace

std::unique_ptr<DeviceVectors> makeSpreadVectors(std::shared_ptr<Crew> crew, Index rows)
{
    return std::make_unique<SpreadVectors>(std::move(crew), rows);
}

} // namespace spamm::mpi
