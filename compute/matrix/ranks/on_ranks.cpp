#include "compute/matrix/ranks/on_ranks.h"

#include "compute/cuda/cuda_device.h"
#include "compute/matrix/ranks/rank_share.h"
#include "compute/matrix/settings.h"

namespace spamm {
namespace {

Table tableOf(std::span<const RankShare> shares, bool areThreads)
{
    Table table("rank_shares", {{"rank", "rank"},
                                {"first_row"},
                                {"rows", "rows"},
                                {"valid_products", "valid products"},
                                {"work_seconds", "work", Unit::Seconds},
                                {"exchange_seconds", "exchange and waiting", Unit::Seconds},
                                {"sent_bytes", "sent", Unit::Bytes},
                                {"received_bytes", "received", Unit::Bytes},
                                {"peak_bytes", areThreads ? "" : "peak memory", Unit::Bytes}});
    for (Index rank = 0; const RankShare& share : shares) {
        table.add({rank++, share.firstRow, share.rows, share.validProducts, share.workSeconds, share.exchangeSeconds,
                   share.sentBytes, share.receivedBytes, share.peakBytes});
    }
    return table;
}

} // namespace

SpreadDevicePtr spreadDeviceFor(const mpi::RanksPtr& ranks, BackendChoice backend, std::optional<int> gpu)
{
    if (backend == BackendChoice::Auto && !gpu) {
        backend = ranks->any(gpuCount() == 0) ? BackendChoice::Cpu : BackendChoice::Cuda;
    }
    if (backend == BackendChoice::Cuda && !gpu) {
        gpu = ranks->rankOnMachine() % std::max(gpuCount(), 1);
    }
    const DevicePtr local = engine::deviceFor(backend, gpu);
    // Each kind has its own arithmetics, and so leads an iteration to other steps.
    if (ranks->any(local->kind() != ranks->gathered(local->kind()).front())) {
        throw InputError("all ranks must use the same back end");
    }
    return std::make_shared<const mpi::SpreadDevice>(ranks, local);
}

void reportRanks(const mpi::SpreadDevice& device, Index rows, Report& report)
{
    mpi::Ranks& ranks = device.ranks();
    const Interval own = device.bandsFor(rows).rowsOf(ranks.rank());
    const mpi::Traffic traffic = ranks.traffic();
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - traffic.start).count();
    const std::vector<RankShare> shares =
        ranks.gathered(RankShare{own.first, own.count, device.takeValidProducts(), seconds - traffic.seconds,
                                 traffic.seconds, traffic.sentBytes, traffic.receivedBytes, device.memory().peak()});
    std::erase_if(report.fields, [](const Field& field) { return field.key == "peak_bytes"; });
    report.add({{"peak_bytes", ranks.areThreads() ? "peak memory of all ranks" : "peak memory of a rank",
                 std::ranges::max(shares, {}, &RankShare::peakBytes).peakBytes, Unit::Bytes},
                {"ranks", "ranks", Index{ranks.size()}},
                {"exchanged_bytes", "exchanged",
                 std::transform_reduce(shares.begin(), shares.end(), Index{0}, std::plus(),
                                       std::mem_fn(&RankShare::sentBytes)),
                 Unit::Bytes}});
    report.tables.push_back(tableOf(shares, ranks.areThreads()));
}

} // namespace spamm
