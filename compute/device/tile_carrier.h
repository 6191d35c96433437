#pragma once

#include "compute/device/device_matrix.h"

#include <cstddef>
#include <vector>

namespace spamm {

/// At its place in the whole matrix.
struct PlacedTile {
    std::int32_t row = 0;
    std::int32_t col = 0;
    double norm = 0.0;
    const std::byte* entries = nullptr; ///< As a TileTable has them.
};

struct Parcel {
    PlacedTile tile;
    Precision usedIn = Precision::Fp64; ///< For a tile in fp64, the finest arithmetic that its receiver will use.
};

/// Turns the tiles of one size and precision into bytes in the memory where they lie, and back.
class TileCarrier {
public:
    /// What the receiver is told of a tile beforehand.
    struct Label {
        std::int32_t row = 0;
        std::int32_t col = 0;
        double norm = 0.0;
        std::uint64_t form = 0;
    };

    virtual ~TileCarrier() = default;

    /// Puts the tiles for one rank in the order in which they are to be packed.
    virtual void arrange(std::span<Parcel> /*parcels*/) const {}

    virtual std::uint64_t formOf(const Parcel& parcel, bool isTransposed) const = 0;
    virtual Index bytesOf(std::span<const Label> labels) const = 0;

    /// What the tiles take once they are unpacked.
    virtual Index roomFor(std::span<const Label> labels) const { return bytesOf(labels); }

    /// A GPU may be at it until the carrier is destroyed.
    virtual void pack(std::span<const Parcel> parcels, std::span<const Label> labels, std::byte* out) = 0;

    /// In place, for the bytes of one sender, which start their room.
    virtual void unpack(std::span<const Label> labels, std::byte* bytes, std::span<PlacedTile> tiles) const = 0;
};

} // namespace spamm
