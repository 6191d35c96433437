#include "compute/cpu/cpu_device.h"

#include "compute/core/norm.h"
#include "compute/core/parallel.h"
#include "compute/cpu/blocks.h"
#include "compute/cpu/cpu_multiplier.h"
#include "compute/cpu/kernels.h"
#include "compute/cpu/source_pass.h"

#include <fstream>

namespace spamm {
namespace {

class CpuWorkloadCounter final : public WorkloadCounter {
public:
    explicit CpuWorkloadCounter(NormMaps maps) : m_maps(std::move(maps)) {}

    WorkloadMaps count(double threshold, const Progress& progress) const override
    {
        const Grid<double>& a = m_maps.a->norms;
        const Grid<double>& b = m_maps.b->norms;
        WorkloadMaps maps{{a.rows(), b.cols()}, {a.rows(), b.cols()}};

        // Down the columns, so that the threads share one strip of b in the last-level cache.
        const cpu::Blocks blocks(a.rows(), b.cols(), cpu::countedRows, cpu::countedColumns);
        parallelFor(blocks.count(), progress, "Counting valid products", [&](Index task) {
            const Block cells = blocks[task % blocks.down() * blocks.across() + task / blocks.down()];
            cpu::kernels().countValid(a, b, positiveThreshold(threshold), cells, maps);
        });
        return maps;
    }

private:
    NormMaps m_maps;
};

class CpuBackend final : public Device {
public:
    BackendChoice kind() const override { return BackendChoice::Cpu; }

    std::string name() const override
    {
        std::ifstream info("/proc/cpuinfo");
        for (std::string line; std::getline(info, line);) {
            if (const auto colon = line.find(": "); line.starts_with("model name") && colon != std::string::npos) {
                return line.substr(colon + 2);
            }
        }
        return "CPU";
    }

    NormMap normMap(const MatrixSource& source, TileSize tile, Precision precision,
                    const Progress& progress) const override
    {
        return cpu::normMapOf(source, tile, precision, progress);
    }

    std::unique_ptr<WorkloadCounter> workloadCounter(const NormMaps& maps) const override
    {
        return std::make_unique<CpuWorkloadCounter>(maps);
    }

    std::unique_ptr<Multiplier> load(const Problem& problem, const NormMaps& maps,
                                     const Progress& progress) const override
    {
        return cpu::makeMultiplier(problem, maps, progress);
    }
};

} // namespace

DevicePtr makeCpuDevice()
{
    return std::make_shared<const CpuBackend>();
}

} // namespace spamm
