#include "compute/matrix/settings.h"

#include "compute/cpu/cpu_device.h"
#include "compute/cuda/arrays/gpu_arrays.h"
#include "compute/cuda/runtime/gpu_context.h"
#include "compute/matrix/ordering/default_order.h"
#include "compute/matrix/ordering/spread_order.h"
#include "compute/mpi/spread_device.h"
#include "compute/sources/tile_pattern.h"

#include <fmt/format.h>

#include <numeric>

namespace spamm::engine {
namespace {

template <typename Change>
std::pair<Matrix, Matrix> eachOf(const Matrix& a, const Matrix& b, const Change& change)
{
    const Matrix first = change(a);
    return {first, b.entries() == a.entries() ? first : change(b)};
}

Index tilesOf(const Matrix& matrix)
{
    const std::vector<Index> inRows = occupiedInRows(*matrix.entries(), TileSize::T32, Precision::Fp64);
    return std::reduce(inRows.begin(), inRows.end());
}

/// None where the given order stays.
std::optional<std::pair<Matrix, Matrix>> gatheredOnRanks(mpi::Ranks& ranks, const Matrix& a, const Matrix& b,
                                                         bool isAsked, const Progress& progress)
{
    const SpreadOrdering given(ranks, a.entries(), b.entries(), progress);
    if (!isAsked && !given.isScattered()) {
        return std::nullopt;
    }
    const auto order = std::make_shared<const Order>(given.gatheringOrder());
    const auto gathered = eachOf(a, b, [&](const Matrix& each) { return each.inOrder(order, progress); });
    const SourcePtr& first = gathered.first.entries();
    const bool isWorse =
        !isAsked && SpreadOrdering(ranks, first, first, progress).occupiedTiles() > given.occupiedTiles();
    return isWorse || std::ranges::is_sorted(order->permutation) ? std::nullopt : std::optional(gathered);
}

} // namespace

DevicePtr deviceFor(BackendChoice backend, std::optional<int> gpu, const Matrix* first)
{
    if (gpu && backend == BackendChoice::Cpu) {
        throw InputError(fmt::format("GPU {} is named, but the back end is the CPU; give only one of them", *gpu));
    }
    if (gpu && *gpu < 0) {
        throw InputError(fmt::format("GPUs are counted from 0, so there is no GPU {}", *gpu));
    }
    if (!gpu && backend == BackendChoice::Auto && first && first->isKept()) {
        return first->resident()->device();
    }
    try {
        if (backend != BackendChoice::Cpu) {
            return sharedGpu(gpu.value_or(first ? first->entries()->gpu().value_or(currentGpu()) : currentGpu()));
        }
    } catch (const DeviceError&) {
        if (gpu || backend == BackendChoice::Cuda) {
            throw;
        }
    }
    return makeCpuDevice();
}

std::pair<Matrix, Matrix> inWorkingOrder(const Matrix& a, const Matrix& b, const Settings& settings, Work work,
                                         const Progress& progress)
{
    const bool mayReorder =
        settings.reorder != false && a.rows() == a.cols() && b.rows() == a.rows() && b.cols() == a.rows();
    const auto inOrder = [&](const Matrix& one, const Matrix& other, const OrderPtr& order) {
        return eachOf(one, other, [&](const Matrix& each) { return each.inOrder(order, progress); });
    };
    auto given = inOrder(a, b, mayReorder ? sharedOrder(a, b) : nullptr);
    if (!mayReorder || given.first.order()) {
        return given;
    }

    // Below these sizes, even a dense job takes no longer than the host does to find an order.
    const Index leastRows = Index{work == Work::Product ? 1024 : 512} * (settings.device->gpu() ? 16 : 1);
    const bool mayPay = settings.cut.kind == Cut::Kind::Error && a.rows() >= leastRows;
    if (const auto* spread = mpi::SpreadDevice::of(*settings.device); spread && (settings.reorder || mayPay)) {
        return gatheredOnRanks(spread->ranks(), given.first, given.second, settings.reorder.has_value(), progress)
            .value_or(given);
    }
    if (!settings.reorder && !(mayPay && isScattered(*given.first.entries(), *given.second.entries(), progress))) {
        return given;
    }
    const auto [first, second] =
        eachOf(given.first, given.second, [&](const Matrix& each) { return each.onHost(progress); });
    Permutation found = gatheringOrder(*first.entries(), *second.entries(), progress);
    if (std::ranges::is_sorted(found)) {
        return given;
    }
    auto gathered = inOrder(first, second, std::make_shared<const Order>(std::move(found)));
    // No order helps a random graph.
    const bool isWorse = first.entries()->isSparse() && tilesOf(gathered.first) > tilesOf(first);
    return isWorse && !settings.reorder ? given : gathered;
}

} // namespace spamm::engine
