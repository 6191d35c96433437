#include "compute/studies/multi_device.h"

#include "compute/core/norm.h"
#include "compute/studies/tile_rows_source.h"

#include <fmt/format.h>

#include <chrono>
#include <future>

namespace spamm {
namespace {

class MultiDeviceMultiplier final : public Multiplier {
public:
    MultiDeviceMultiplier(std::vector<BackendPtr> devices, SplitKind kind, Problem problem, NormMaps maps,
                          const Progress& progress)
        : m_devices(std::move(devices)),
          m_kind(kind),
          m_problem(std::move(problem)),
          m_maps(std::move(maps)),
          m_counter(m_devices.front()->workloadCounter(m_maps))
    {
        dealFor(0.0, progress);
        m_arithmetic = m_shares.front().multiplier->arithmetic();
        m_denseLibrary = m_shares.front().multiplier->denseLibrary();
    }

    void multiply(double threshold, const Epilogue& epilogue, const Progress& progress) override
    {
        dealFor(threshold, progress);
        onEach(progress,
               [&](Share& share, const Progress& own) { share.multiplier->multiply(threshold, epilogue, own); });
    }

    void readResult(const Block& block, double* out, Index stride) const override
    {
        const Index edge = edgeOf(m_problem.tile);
        TileRowsSource::forEachTileRow(block, edge, [&](const Block& piece) {
            const Share& share = *std::ranges::find(m_shares, m_owners[piece.row / edge], &Share::device);
            const Index tileRow = std::ranges::lower_bound(share.tileRows, piece.row / edge) - share.tileRows.begin();
            share.multiplier->readResult({tileRow * edge + piece.row % edge, piece.col, piece.rows, piece.cols},
                                         out + (piece.row - block.row) * stride, stride);
        });
    }

    TileErrors compareWithExact(const Progress& progress) override
    {
        TileErrors errors(m_problem.tiles().m, m_problem.tiles().n);
        onEach(progress, [&](Share& share, const Progress& own) {
            const TileErrors ofShare = share.multiplier->compareWithExact(own);
            for (Index row = 0; row < ofShare.rows(); ++row) {
                std::ranges::copy(ofShare.row(row), errors.row(share.tileRows[row]).begin());
            }
        });
        return errors;
    }

    std::vector<double> skippingErrors(std::span<const double> thresholds, const Progress& progress) override
    {
        dealFor(0.0, progress);
        Grid<double> ofDevices(std::ssize(thresholds), std::ssize(m_devices));
        onEach(progress, [&](Share& share, const Progress& own) {
            const std::vector<double> ofShare = share.multiplier->skippingErrors(thresholds, own);
            for (Index point = 0; point < ofDevices.rows(); ++point) {
                ofDevices(point, share.device) = ofShare[point];
            }
        });
        std::vector<double> errors(thresholds.size());
        for (Index point = 0; point < ofDevices.rows(); ++point) {
            errors[point] = euclideanNorm(ofDevices.row(point));
        }
        return errors;
    }

    double timeProduct(double threshold, const Progress& progress) override
    {
        dealFor(threshold, progress);
        return onEach(progress,
                      [&](Share& share, const Progress& own) { share.multiplier->timeProduct(threshold, own); });
    }

    double timeDense(const Progress& progress) override
    {
        const Grid<std::int32_t> evenWork(m_problem.tiles().m, 1, 1);
        deal(splitRows(evenWork, std::ssize(m_devices), SplitKind::Bands), progress);
        return onEach(progress, [](Share& share, const Progress& own) { share.multiplier->timeDense(own); });
    }

    std::string arithmetic() const override { return m_arithmetic; }
    std::string denseLibrary() const override { return m_denseLibrary; }

private:
    /// What one device holds. A device without rows has none.
    struct Share {
        Index device = 0;
        std::vector<Index> tileRows;
        std::unique_ptr<Multiplier> multiplier;
    };

    /// Runs the shares side by side, and returns the seconds until the last has finished. The devices' own clocks would
    /// miss the time that two shares on one device wait for each other.
    double onEach(const Progress& progress, const std::function<void(Share&, const Progress&)>& work)
    {
        const auto start = std::chrono::steady_clock::now();
        std::vector<std::future<void>> others;
        for (Share& share : std::span(m_shares).subspan(1)) {
            others.push_back(std::async(std::launch::async, work, std::ref(share), progress.silent()));
        }
        work(m_shares.front(), progress);
        for (std::future<void>& other : others) {
            other.get();
        }
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }

    void dealFor(double threshold, const Progress& progress)
    {
        deal(splitRows(m_counter->count(threshold, progress).workload, std::ssize(m_devices), m_kind), progress);
    }

    void deal(const DeviceSplit& split, const Progress& progress)
    {
        if (split.owners == m_owners) {
            return;
        }
        m_owners.clear();
        m_shares.clear();
        // One after the other, so that each sees the memory that those before it have taken.
        for (Index device = 0; device < std::ssize(m_devices); ++device) {
            if (const std::vector<Index> tileRows = split.rowsOf(device); !tileRows.empty()) {
                m_shares.push_back({device, tileRows, load(*m_devices[device], tileRows, progress)});
            }
        }
        m_owners = split.owners;
    }

    std::unique_ptr<Multiplier> load(const Backend& device, const std::vector<Index>& tileRows,
                                     const Progress& progress) const
    {
        Problem problem = m_problem;
        problem.a = std::make_shared<const TileRowsSource>(m_problem.a, tileRows, m_problem.tile);
        // Kernels are chosen by what is true of the whole matrix, so that every device rounds alike.
        problem.rowsElsewhere = m_problem.a->rows() - problem.a->rows();
        NormMap map{.norms = {std::ssize(tileRows), m_maps.a->norms.cols()},
                    .largestEntry = m_maps.a->largestEntry,
                    .concentration = m_maps.a->concentration};
        for (Index row = 0; row < map.norms.rows(); ++row) {
            std::ranges::copy(m_maps.a->norms.row(tileRows[row]), map.norms.row(row).begin());
        }
        return device.load(problem, {std::make_shared<const NormMap>(std::move(map)), m_maps.b}, progress);
    }

    std::vector<BackendPtr> m_devices;
    SplitKind m_kind;
    Problem m_problem;
    NormMaps m_maps;
    std::unique_ptr<WorkloadCounter> m_counter;
    std::vector<Index> m_owners; ///< Of the tile rows; empty until every share is loaded.
    std::vector<Share> m_shares;
    std::string m_arithmetic;
    std::string m_denseLibrary;
};

class MultiDeviceBackend final : public Backend {
public:
    MultiDeviceBackend(std::vector<BackendPtr> devices, SplitKind kind) : m_devices(std::move(devices)), m_kind(kind) {}

    BackendChoice kind() const override { return m_devices.front()->kind(); }

    std::string deviceName() const override
    {
        std::vector<std::string> names(m_devices.size());
        std::ranges::transform(m_devices, names.begin(), &Backend::deviceName);
        return fmt::format("{} ({} split)", fmt::join(names, " + "), nameOf(m_kind));
    }

    NormMap normMap(const MatrixSource& source, TileSize tile, Precision precision,
                    const Progress& progress) const override
    {
        return m_devices.front()->normMap(source, tile, precision, progress);
    }

    std::unique_ptr<WorkloadCounter> workloadCounter(const NormMaps& maps) const override
    {
        return m_devices.front()->workloadCounter(maps);
    }

    std::unique_ptr<Multiplier> load(const Problem& problem, const NormMaps& maps,
                                     const Progress& progress) const override
    {
        return std::make_unique<MultiDeviceMultiplier>(m_devices, m_kind, problem, maps, progress);
    }

private:
    std::vector<BackendPtr> m_devices;
    SplitKind m_kind;
};

} // namespace

BackendPtr makeMultiDeviceBackend(std::vector<BackendPtr> devices, SplitKind kind)
{
    requireDeviceCount(std::ssize(devices));
    return std::make_shared<const MultiDeviceBackend>(std::move(devices), kind);
}

} // namespace spamm
