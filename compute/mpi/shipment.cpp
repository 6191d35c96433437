#include "compute/mpi/shipment.h"

#include "compute/mpi/host_carrier.h"

namespace spamm::mpi {
namespace {

std::vector<std::vector<Parcel>> addressed(const RowBands& bands, const TileList& list, Shipment::Form form)
{
    std::vector<std::vector<Parcel>> toEach(bands.ranks());
    list.forEachTile([&](const PlacedTile& tile) {
        toEach[bands.ownerOf(form == Shipment::Form::Transposed ? tile.col : tile.row)].push_back({tile});
    });
    return toEach;
}

} // namespace

Shipment::Shipment(const Crew& crew, const RowBands& bands, const TileList& list, Form form)
    : Shipment(crew, list, addressed(bands, list, form), form)
{
}

Shipment::Shipment(const Crew& crew, const TileList& like, std::unique_ptr<TileCarrier> ofDevice)
    : m_arrived{like.tile, like.precision},
      m_isOnDevice(ofDevice != nullptr),
      m_carrier(m_isOnDevice ? std::move(ofDevice) : makeHostCarrier(like.tile, like.precision)),
      m_delivery(m_isOnDevice ? crew.post() : makeHostPost(*crew.ranks))
{
}

Shipment::Shipment(const Crew& crew, const TileList& like, std::vector<std::vector<Parcel>> toEach, Form form)
    : Shipment(crew, like, crew.local->carrierFor(like.tile))
{
    const bool isTransposed = form == Form::Transposed;
    std::vector<std::vector<Label>> labels(toEach.size());
    std::vector<Index> bytesToEach(toEach.size());
    parallelFor(std::ssize(toEach), [&](Index to) {
        m_carrier->arrange(toEach[to]);
        labels[to].reserve(toEach[to].size());
        for (const Parcel& parcel : toEach[to]) {
            const PlacedTile& tile = parcel.tile;
            labels[to].push_back({isTransposed ? tile.col : tile.row, isTransposed ? tile.row : tile.col, tile.norm,
                                  m_carrier->formOf(parcel, isTransposed)});
        }
        bytesToEach[to] = m_carrier->bytesOf(labels[to]);
    });
    m_fromEach = crew.ranks->exchanged(labels);
    std::vector<Index> starts{0};
    for (const std::vector<Label>& from : m_fromEach) {
        starts.push_back(starts.back() + m_carrier->roomFor(from));
    }
    if (!m_isOnDevice) {
        requireRoom("the tiles of other ranks", starts.back(), availableHostBytes(), "host");
    }
    m_incoming = m_delivery->buffer(starts.back());
    for (auto start = starts.begin(); const std::vector<Label>& from : m_fromEach) {
        m_parts.emplace_back(m_incoming.get() + *start++, m_carrier->bytesOf(from));
    }
    m_delivery->start(
        bytesToEach, [&](int to, std::byte* out) { m_carrier->pack(toEach[to], labels[to], out); }, m_parts);
}

TileList Shipment::arrived() &&
{
    m_delivery.await();
    std::vector<TileList> fromEach(m_fromEach.size());
    parallelFor(std::ssize(fromEach), [&](Index from) {
        std::vector<PlacedTile> tiles(m_fromEach[from].size());
        m_carrier->unpack(m_fromEach[from], m_parts[from].data(), tiles);
        fromEach[from] = TileList::of(m_arrived.tile, m_arrived.precision, tiles, m_incoming);
    });
    for (const TileList& list : fromEach) {
        m_arrived.add(list);
    }
    return std::move(m_arrived);
}

} // namespace spamm::mpi
