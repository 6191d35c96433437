#include "tests/ui/scripted_device.h"

#include <thread>

namespace spamm::ui::test {
namespace {

class ScriptedCounter : public WorkloadCounter {
public:
    ScriptedCounter(std::unique_ptr<WorkloadCounter> real, Script& script) : m_real(std::move(real)), m_script(script)
    {
    }

    WorkloadMaps count(double threshold, CutMaps wanted, const Progress& progress) const override
    {
        m_script.count.pass(progress);
        if (wanted == CutMaps::WorkloadAndBounds) {
            m_script.countBounds.pass(progress);
        }
        return m_real->count(threshold, wanted, progress);
    }

private:
    std::unique_ptr<WorkloadCounter> m_real;
    Script& m_script;
};

class ScriptedBaselines : public Baselines {
public:
    ScriptedBaselines(const Baselines& real, Script& script) : m_real(real), m_script(script) {}

    std::string denseLibrary() const override { return m_real.denseLibrary(); }
    std::unique_ptr<SparseMultiplier> sparse() const override { return m_real.sparse(); }

    std::unique_ptr<DenseProduct> dense(const DeviceMatrix& a, const DeviceMatrix& b,
                                        const Progress& progress) const override
    {
        return m_script.denseFits ? m_real.dense(a, b, progress) : nullptr;
    }

private:
    const Baselines& m_real;
    Script& m_script;
};

class ScriptedDevice : public Device {
public:
    explicit ScriptedDevice(Script& script) : m_script(script), m_baselines(m_real->baselines(), script) {}

    BackendChoice kind() const override { return m_real->kind(); }
    std::string name() const override { return m_real->name(); }
    MemoryTally& memory() const override { return m_real->memory(); }
    const Baselines& baselines() const override { return m_baselines; }

    Storage storage(TileSize tile) const override
    {
        Storage storage = m_real->storage(tile);
        storage.room = std::min(storage.room, m_script.room.load());
        return storage;
    }

    NormMap normMap(const MatrixSource& source, TileSize tile, Precision precision,
                    const Progress& progress) const override
    {
        m_script.normMap.pass(progress);
        return m_real->normMap(source, tile, precision, progress);
    }

    std::unique_ptr<WorkloadCounter> workloadCounter(const NormMaps& maps) const override
    {
        return std::make_unique<ScriptedCounter>(m_real->workloadCounter(maps), m_script);
    }

    std::unique_ptr<DeviceMatrix> load(const MatrixSource& source, const NormMap& map, TileSize tile,
                                       Precision precision, const Progress& progress) const override
    {
        m_script.load.pass(progress);
        return m_real->load(source, map, tile, precision, progress);
    }

    void multiply(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options, Product& result,
                  const Progress& progress) const override
    {
        m_script.multiply.pass(progress);
        m_real->multiply(a, b, options, result, progress);
    }

    std::vector<double> skippingErrors(const DeviceMatrix& a, const DeviceMatrix& b, std::span<const double> thresholds,
                                       const Progress& progress) const override
    {
        m_script.curve.pass(progress);
        return m_real->skippingErrors(a, b, thresholds, progress);
    }

    ErrorSums compare(const DeviceMatrix& approx, const DeviceMatrix& exact, const Epilogue& epilogue,
                      const Block& region, std::span<RowCells<double>> tileErrors,
                      const Progress& progress) const override
    {
        return m_real->compare(approx, exact, epilogue, region, tileErrors, progress);
    }

    void addTimesVectors(const DeviceMatrix& matrix, const Grid<double>& vectors, Grid<double>& sums,
                         const Progress& progress) const override
    {
        m_real->addTimesVectors(matrix, vectors, sums, progress);
    }

private:
    Script& m_script;
    DevicePtr m_real = makeDevice(BackendChoice::Cpu);
    ScriptedBaselines m_baselines;
};

} // namespace

void Gate::failWith(std::exception_ptr error)
{
    const std::scoped_lock lock(m_mutex);
    m_error = std::move(error);
}

void Gate::pass(const Progress& progress)
{
    ++m_arrivals;
    ++m_waiting;
    while (!m_open && m_tickets == 0 && !progress.stopRequested()) {
        try {
            progress.report("Waiting at the gate", 0.5);
        } catch (const Cancelled&) {
            break;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    m_tickets = 0;
    --m_waiting;
    progress.throwIfStopped();
    const std::scoped_lock lock(m_mutex);
    if (m_error) {
        std::rethrow_exception(m_error);
    }
}

DeviceFactory scriptedDevices(Script& script)
{
    return [&script](BackendChoice choice) {
        if (choice != BackendChoice::Cpu) {
            script.gpu.pass({});
        }
        return std::make_shared<const ScriptedDevice>(script);
    };
}

} // namespace spamm::ui::test
