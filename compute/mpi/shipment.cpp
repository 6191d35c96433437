#include "compute/mpi/shipment.h"

#include "compute/mpi/host_carrier.h"

namespace spamm::mpi {
namespace {

std::vector<std::vector<Parcel>> addressed(const RowBands& bands, const TileList& list, Shipment::Form form)
{
    std::vector<std::vector<Parcel>> toEach(bands.ranks());
    for (const PlacedTile& tile : list.tiles) {
        toEach[bands.ownerOf(form == Shipment::Form::Transposed ? tile.col : tile.row)].push_back({tile});
    }
    return toEach;
}

} // namespace

Shipment::Shipment(const Crew& crew, const RowBands& bands, const TileList& list, Form form)
    : Shipment(crew, list, addressed(bands, list, form), form)
{
}

Shipment::Shipment(const Crew& crew, const TileList& like, std::vector<std::vector<Parcel>> toEach, Form form)
    : m_ranks(*crew.ranks), m_carrier(crew.local->carrierFor(like.tile)), m_arrived{like.tile, like.precision}
{
    if (!m_carrier) {
        m_carrier = makeHostCarrier(like.tile, like.precision);
    }
    const bool isTransposed = form == Form::Transposed;
    std::vector<std::vector<Label>> labels(m_ranks.size());
    std::vector<Index> bytesToEach(m_ranks.size());
    parallelFor(m_ranks.size(), [&](Index to) {
        std::ranges::stable_partition(toEach[to],
                                      [](const Parcel& parcel) { return parcel.usedIn == Precision::Fp64; });
        labels[to].reserve(toEach[to].size());
        for (const Parcel& parcel : toEach[to]) {
            const PlacedTile& tile = parcel.tile;
            labels[to].push_back({isTransposed ? tile.col : tile.row, isTransposed ? tile.row : tile.col, tile.norm,
                                  m_carrier->formOf(parcel, isTransposed)});
        }
        bytesToEach[to] = m_carrier->bytesOf(labels[to]);
    });
    m_fromEach = m_ranks.exchanged(labels);
    std::vector<Index> starts{0};
    for (const std::vector<Label>& from : m_fromEach) {
        starts.push_back(starts.back() + m_carrier->roomFor(from));
    }
    // Many ranks may want the same tiles, so only the copies for a few are under way at once.
    const Index outgoing =
        std::min(std::reduce(bytesToEach.begin(), bytesToEach.end()), 2 * std::ranges::max(bytesToEach));
    requireRoom("the exchange of tiles", starts.back() + outgoing, availableHostBytes(), "host");
    m_outgoing = m_carrier->buffer(outgoing);
    m_incoming = m_carrier->buffer(starts.back());

    m_ranks.meet();
    for (int from = 0; from < m_ranks.size(); ++from) {
        m_ranks.receive(from, std::span(m_incoming.get() + starts[from], m_carrier->bytesOf(m_fromEach[from])));
    }
    // The others wait for their bytes, so a GPU that fails must not keep them from being sent.
    std::exception_ptr failure;
    Index filled = 0;
    for (int turn = 1; turn <= m_ranks.size(); ++turn) {
        const int to = (m_ranks.rank() + turn) % m_ranks.size();
        if (filled + bytesToEach[to] > outgoing) {
            m_ranks.awaitSends();
            filled = 0;
        }
        std::byte* packed = m_outgoing.get() + std::exchange(filled, filled + bytesToEach[to]);
        try {
            m_carrier->pack(toEach[to], labels[to], packed);
        } catch (...) {
            failure = std::current_exception();
        }
        m_ranks.send(to, std::span(packed, bytesToEach[to]));
    }
    if (failure) {
        m_ranks.awaitAll();
        std::rethrow_exception(failure);
    }
}

TileList Shipment::arrived() &&
{
    m_ranks.awaitAll();
    m_outgoing = {};
    m_arrived.owners = {m_carrier->unpack(m_fromEach, std::move(m_incoming), m_arrived.tiles)};
    return std::move(m_arrived);
}

} // namespace spamm::mpi
