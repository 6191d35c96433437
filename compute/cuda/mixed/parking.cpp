#include "compute/cuda/mixed/parking.h"

#include "compute/cuda/mixed/built_matrix.h"
#include "compute/cuda/mixed/tile_trade.h"

namespace spamm::cuda::mixed {
namespace {

/// The slabs end to end, and a table whose addresses count from their start.
struct HostCopy {
    UnfilledVector<std::byte> planes;
    TileTable table;
};

std::uintptr_t numberOf(const std::byte* address)
{
    return std::bit_cast<std::uintptr_t>(address);
}

template <typename Move>
void moveEntries(TileTable& table, const Move& move)
{
    table.norms.forEachRow([&](Index row) {
        for (Index cell = table.norms.starts()[row]; cell < table.norms.starts()[row + 1]; ++cell) {
            table.entries[cell] = std::bit_cast<const std::byte*>(move(numberOf(table.entries[cell])));
        }
    });
}

std::unique_ptr<DeviceMatrix> restored(const HostCopy& copy, int device)
{
    const Stream stream(device);
    requireRoom("a matrix that has waited on the host", std::ssize(copy.planes), deviceRoom(), "GPU");
    const auto planes = std::make_shared<const DeviceArray<std::byte>>(stream.upload<std::byte>(copy.planes));
    TileTable table = copy.table;
    table.owner = planes;
    moveEntries(table, [start = numberOf(planes->data())](std::uintptr_t offset) { return start + offset; });
    return matrixOf(std::move(table), device);
}

} // namespace

Device::Parked parked(const DeviceMatrix& matrix)
{
    const auto* built = dynamic_cast<const BuiltMatrix*>(&matrix);
    if (built == nullptr || built->slabs().taken().empty() || 2 * built->bytes() > availableHostBytes()) {
        return {};
    }
    const std::span<const DeviceArray<std::byte>> slabs = built->slabs().taken();
    std::vector<Index> starts{0};
    for (const DeviceArray<std::byte>& slab : slabs) {
        starts.push_back(starts.back() + roundUp(slab.bytes(), planeBytes));
    }
    const auto copy = std::make_shared<HostCopy>(unfilledVector<std::byte>(starts.back()), tableOf(matrix));
    const Stream stream(built->device);
    for (std::size_t at = 0; at < slabs.size(); ++at) {
        stream.download<std::byte>(slabs[at].data(), std::span(copy->planes).subspan(starts[at], slabs[at].bytes()));
    }
    moveEntries(copy->table, [&](std::uintptr_t address) {
        const auto slab = std::ranges::find_if(slabs, [=](const DeviceArray<std::byte>& one) {
            return address - numberOf(one.data()) < static_cast<std::uintptr_t>(one.bytes());
        });
        return address - numberOf(slab->data()) + starts[slab - slabs.begin()];
    });
    return [copy, device = built->device] { return restored(*copy, device); };
}

} // namespace spamm::cuda::mixed
