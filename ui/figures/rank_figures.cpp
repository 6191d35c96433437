// What each rank has done in a recorded run of spamm-mpi.

#include "compute/core/memory.h"
#include "ui/figures/builders.h"
#include "ui/text/number_text.h"

namespace spamm::ui {
namespace {

struct RankQuantity {
    QString name;
    Ink ink;
    std::function<double(const RankShare&)> of;
};

/// The bars of each rank stand side by side.
Chart barsOfRanks(const State& state, const QString& label, const std::vector<RankQuantity>& quantities)
{
    constexpr double widthOfAll = 0.78;
    const std::vector<RankShare>& ranks = state.session.ranks;
    const double width = widthOfAll / static_cast<double>(quantities.size());
    Chart chart;
    double largest = 0.0;
    for (const auto& [name, ink, of] : quantities) {
        Series bars{name, {ink, Line::Bars}, {}, false, {}};
        double left = static_cast<double>(chart.series.size()) * width - widthOfAll / 2;
        for (const RankShare& share : ranks) {
            bars.points.insert(bars.points.end(), {{left, of(share)}, {left + width, 0.0}});
            largest = std::max(largest, of(share));
            ++left;
        }
        chart.series.push_back(std::move(bars));
    }
    chart.x = {"Rank", {-0.6, static_cast<double>(ranks.size()) - 0.4}, false, Axis::Format::Whole};
    chart.y = {label, {0.0, largest > 0.0 ? 1.06 * largest : 1.0}};
    return chart;
}

double meanProductsOf(std::span<const RankShare> ranks)
{
    double sum = 0.0;
    for (const RankShare& share : ranks) {
        sum += static_cast<double>(share.validProducts);
    }
    return sum / static_cast<double>(ranks.size());
}

} // namespace

Figure rankLoadsChart(const State& state)
{
    const std::vector<RankShare>& ranks = state.session.ranks;
    const double mean = meanProductsOf(ranks);
    const auto most = static_cast<double>(std::ranges::max(ranks, {}, &RankShare::validProducts).validProducts);
    Chart chart = barsOfRanks(state, "Valid products",
                              {{"imbalance " + QString::number(mean > 0.0 ? most / mean : 1.0, 'f', 3), Ink::Primary,
                                &RankShare::validProducts}});
    chart.guides = {{"mean", {Ink::Neutral, Line::Dashed}, Qt::Horizontal, mean}};
    return {{}, std::move(chart), {}};
}

Figure rankTimeChart(const State& state)
{
    return {{},
            barsOfRanks(state, "Time, s",
                        {{"work", Ink::Primary, &RankShare::workSeconds},
                         {"exchange and waiting", Ink::Pin1, &RankShare::exchangeSeconds}}),
            {}};
}

Figure rankTrafficChart(const State& state)
{
    const auto inMebibytes = [](Index RankShare::* bytes) {
        return [bytes](const RankShare& share) { return static_cast<double>(share.*bytes) / (1 << 20); };
    };
    // The ranks of --devices are one process.
    const QString memory = state.session.problem.devices.empty() ? "peak memory" : "peak memory of all ranks";
    return {{},
            barsOfRanks(state, "MiB",
                        {{"sent", Ink::Primary, inMebibytes(&RankShare::sentBytes)},
                         {"received", Ink::Secondary, inMebibytes(&RankShare::receivedBytes)},
                         {memory, Ink::Pin1, inMebibytes(&RankShare::peakBytes)}}),
            {}};
}

void addRanks(Map& map, const Session& session)
{
    map.owners = session.ownersOf(map.values.rows(), map.tileEdge);
    map.devices = std::ssize(session.ranks);
    map.ownerLabel = "Rank";
    for (const RankShare& share : session.ranks) {
        map.ownerNotes << QString(", with %1 products, %2 of work and %3 received")
                              .arg(countText(share.validProducts), secondsText(share.workSeconds),
                                   toQString(bytesAsText(static_cast<double>(share.receivedBytes))));
    }
}

} // namespace spamm::ui
