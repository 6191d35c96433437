#include "compute/mpi/host_carrier.h"

#include "compute/core/parallel.h"
#include "compute/cpu/kernels.h"

#include <cmath>
#include <cstring>

namespace spamm::mpi {
namespace {

/// A power of two that brings a tile to the middle of the upper half of fp32's range. So narrowing rounds each entry
/// just as a mixed product would.
double narrowingFor(double norm)
{
    constexpr int topExponent = 64;
    return std::ldexp(1.0, topExponent - std::ilogb(norm));
}

template <typename Real>
void transposeTile(const std::byte* tile, Index edge, std::byte* out)
{
    cpu::kernels().of<Real>().streamTransposed(reinterpret_cast<const Real*>(tile), edge, reinterpret_cast<Real*>(out));
    cpu::kernels().flushStreams();
}

class HostCarrier final : public TileCarrier {
public:
    HostCarrier(TileSize tile, Precision precision)
        : m_edge(edgeOf(tile)), m_precision(precision), m_tileBytes(m_edge * m_edge * inputBytes(precision))
    {
    }

    void arrange(std::span<Parcel> parcels) const override
    {
        std::ranges::stable_partition(parcels, [](const Parcel& parcel) { return parcel.usedIn == Precision::Fp64; });
    }

    std::uint64_t formOf(const Parcel& parcel, bool isTransposed) const override
    {
        if (parcel.usedIn != Precision::Fp64) {
            return narrowed;
        }
        return isTransposed ? transposed : asItIs;
    }

    Index bytesOf(std::span<const Label> labels) const override
    {
        return (std::ssize(labels) + wholeAmong(labels)) * m_tileBytes / 2;
    }

    Index roomFor(std::span<const Label> labels) const override { return std::ssize(labels) * m_tileBytes; }

    void pack(std::span<const Parcel> parcels, std::span<const Label> labels, std::byte* out) override
    {
        const Index whole = wholeAmong(labels);
        parallelFor(std::ssize(parcels), [&](Index at) {
            const PlacedTile& tile = parcels[at].tile;
            std::byte* place = out + (at + std::min(at, whole)) * m_tileBytes / 2;
            if (labels[at].form == narrowed) {
                cpu::kernels().narrow(reinterpret_cast<const double*>(tile.entries), m_edge * m_edge,
                                      narrowingFor(tile.norm), reinterpret_cast<float*>(place));
            } else if (labels[at].form == transposed) {
                (isWide(m_precision) ? transposeTile<double> : transposeTile<float>)(tile.entries, m_edge, place);
            } else {
                std::memcpy(place, tile.entries, m_tileBytes);
            }
        });
    }

    void unpack(std::span<const Label> labels, std::byte* bytes, std::span<PlacedTile> tiles) const override
    {
        std::vector<float> narrow(m_edge * m_edge);
        // From the end, since each tile that is widened covers narrow ones behind it.
        Index end = bytesOf(labels);
        for (Index at = std::ssize(labels) - 1; at >= 0; --at) {
            const Label& label = labels[at];
            tiles[at] = {label.row, label.col, label.norm, bytes + at * m_tileBytes};
            if (label.form == narrowed) {
                end -= m_tileBytes / 2;
                std::memcpy(narrow.data(), bytes + end, m_tileBytes / 2);
                std::ranges::transform(
                    narrow, reinterpret_cast<double*>(bytes + at * m_tileBytes),
                    [factor = 1.0 / narrowingFor(label.norm)](float entry) { return factor * entry; });
            }
        }
    }

private:
    static constexpr std::uint64_t asItIs = 0;
    static constexpr std::uint64_t transposed = 1;
    static constexpr std::uint64_t narrowed = 2;

    static Index wholeAmong(std::span<const Label> labels)
    {
        return std::ranges::partition_point(labels, [](const Label& one) { return one.form != narrowed; }) -
               labels.begin();
    }

    Index m_edge;
    Precision m_precision;
    Index m_tileBytes;
};

} // namespace

std::unique_ptr<TileCarrier> makeHostCarrier(TileSize tile, Precision precision)
{
    return std::make_unique<HostCarrier>(tile, precision);
}

} // namespace spamm::mpi
