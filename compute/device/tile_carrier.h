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

/// Turns the tiles of one size and precision into bytes on the host, and back.
class TileCarrier {
public:
    /// What the receiver is told of a tile beforehand.
    struct Label {
        std::int32_t row = 0;
        std::int32_t col = 0;
        double norm = 0.0;
        std::uint64_t form = 0;
    };

    using Buffer = std::shared_ptr<std::byte>;

    virtual ~TileCarrier() = default;

    virtual std::uint64_t formOf(const Parcel& parcel, bool isTransposed) const = 0;
    virtual Index bytesOf(std::span<const Label> labels) const = 0;

    /// What the tiles take once they are unpacked.
    virtual Index roomFor(std::span<const Label> labels) const { return bytesOf(labels); }

    virtual Buffer buffer(Index bytes) const = 0;

    /// Those that are used in fp64 come first.
    virtual void pack(std::span<const Parcel> parcels, std::span<const Label> labels, std::byte* out) const = 0;

    /// The bytes of each sender start where the room of those before it ends. Returns the owner of the added tiles.
    virtual std::shared_ptr<const void> unpack(std::span<const std::vector<Label>> fromEach, Buffer bytes,
                                               std::vector<PlacedTile>& tiles) const = 0;
};

} // namespace spamm
