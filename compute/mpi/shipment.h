#pragma once

#include "compute/mpi/crew.h"
#include "compute/mpi/tile_list.h"

namespace spamm::mpi {

/// Tiles on their way between the ranks, which all make one at the same time. They may work until they need the tiles.
class Shipment {
public:
    enum class Form { AsTheyAre, Transposed };

    /// `like` gives the size and the precision of the tiles, which may change once this returns.
    Shipment(const Crew& crew, const TileList& like, std::vector<std::vector<Parcel>> toEach, Form form);

    /// Takes each tile to the owner of the row in which it then lies.
    Shipment(const Crew& crew, const RowBands& bands, const TileList& list, Form form);

    /// Waits for those that come to this rank.
    TileList arrived() &&;

private:
    using Label = TileCarrier::Label;

    Shipment(const Crew& crew, const TileList& like, std::unique_ptr<TileCarrier> ofDevice);

    TileList m_arrived;
    bool m_isOnDevice;
    std::unique_ptr<TileCarrier> m_carrier;
    std::vector<std::vector<Label>> m_fromEach;
    Buffer m_incoming;
    std::vector<std::span<std::byte>> m_parts; ///< Of that, for each rank.
    Delivery m_delivery;
};

} // namespace spamm::mpi
