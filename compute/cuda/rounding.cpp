#include "compute/cuda/rounding.h"

#include "compute/cuda/device_source.h"
#include "compute/cuda/kernels/entries.h"
#include "compute/cuda/kernels/norms.h"

#include <algorithm>
#include <vector>

namespace spamm::cuda {
namespace {

Block padded(const Block& block)
{
    return {block.row, block.col, roundUp(block.rows, patchEdge), roundUp(block.cols, patchEdge)};
}

/// Panels of whole patches, as wide as can be. The first is the largest.
std::vector<Block> panelsOf(const MatrixSource& source)
{
    constexpr Index entriesPerPanel = Index{1} << 22;
    const Index width = std::min(roundUp(source.cols(), patchEdge), entriesPerPanel / patchEdge);
    const Index height = entriesPerPanel / width / patchEdge * patchEdge;
    std::vector<Block> panels;
    for (Index row = 0; row < source.rows(); row += height) {
        for (Index col = 0; col < source.cols(); col += width) {
            panels.push_back({row, col, std::min(height, source.rows() - row), std::min(width, source.cols() - col)});
        }
    }
    return panels;
}

class PanelRounder {
public:
    PanelRounder(const MatrixSource& source, Precision precision, const Stream& stream)
        : m_stream(stream),
          m_precision(precision),
          m_panels(panelsOf(source)),
          m_source(deviceSource(source, stream)),
          m_entries(m_panels.front().rows * m_panels.front().cols),
          m_statistics(stream.upload<EntryStatistics>({{EntryStatistics{}}}))
    {
    }

    Block largestPanel() const { return padded(m_panels.front()); }

    void forEachPanel(const Progress& progress, std::string_view activity,
                      const std::function<void(const Block&)>& body) const
    {
        for (std::size_t index = 0; index < m_panels.size(); ++index) {
            progress.report(activity, static_cast<double>(index) / static_cast<double>(m_panels.size()));
            body(m_panels[index]);
            m_stream.synchronize(); // Or a stop would wait for all that was queued.
        }
    }

    void round(const Block& panel, const MatrixView& target) const
    {
        m_source->fill(panel, m_entries.data());
        launchRound(m_entries.data(), panel.rows, panel.cols, m_precision, target, m_statistics.data(), m_stream.get());
    }

    double* concentration() const { return &m_statistics.data()->concentration; }

    EntryStatistics statistics() const
    {
        EntryStatistics statistics;
        m_stream.download<EntryStatistics>(m_statistics.data(), {&statistics, 1});
        return statistics;
    }

private:
    const Stream& m_stream;
    Precision m_precision;
    std::vector<Block> m_panels;
    std::unique_ptr<DeviceSource> m_source;
    DeviceArray<double> m_entries;
    DeviceArray<EntryStatistics> m_statistics;
};

} // namespace

NormMap streamNormMap(const MatrixSource& source, TileSize tile, Precision precision, const Stream& stream,
                      const Progress& progress)
{
    const PanelRounder rounder(source, precision, stream);
    const Block largest = rounder.largestPanel();
    const DeviceArray<std::byte> rounded(largest.rows * largest.cols * inputBytes(precision));
    Grid<double> norms(tilesAlong(source.rows(), tile), tilesAlong(source.cols(), tile));
    const DeviceArray<double> deviceNorms(std::ssize(norms.cells()));

    rounder.forEachPanel(progress, "Computing tile norms", [&](const Block& panel) {
        const MatrixView view{rounded.data(), padded(panel).rows, padded(panel).cols, largest.cols};
        rounder.round(panel, view);
        double* corner = deviceNorms.data() + (panel.row * norms.cols() + panel.col) / edgeOf(tile);
        launchNorms({view, panel.rows, panel.cols, rounder.concentration(), corner, norms.cols()}, {}, tile, precision,
                    stream.get());
    });
    stream.download(deviceNorms.data(), norms.cells());
    const EntryStatistics statistics = rounder.statistics();
    return {std::move(norms), statistics.largest, static_cast<Index>(statistics.flushed),
            precision == Precision::Fp32 ? std::optional(statistics.concentration) : std::nullopt};
}

void loadRounded(const MatrixSource& source, Precision precision, const MatrixView& target, const Stream& stream,
                 const Progress& progress)
{
    const PanelRounder rounder(source, precision, stream);
    rounder.forEachPanel(progress, "Loading the matrices", [&](const Block& panel) {
        rounder.round(panel, target.part(padded(panel), inputBytes(precision)));
    });
}

} // namespace spamm::cuda
