#include "tests/ui/scripted_device.h"

#include "tests/support/forwarding_device.h"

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

class ScriptedDevice : public spamm::test::ForwardingDevice {
public:
    explicit ScriptedDevice(Script& script) : m_script(script) {}

    std::unique_ptr<DenseProduct> dense(const DeviceMatrix& a, const DeviceMatrix& b,
                                        const Progress& progress) const override
    {
        return m_script.denseFits ? ForwardingDevice::dense(a, b, progress) : nullptr;
    }

    Storage storage(TileSize tile) const override
    {
        Storage storage = ForwardingDevice::storage(tile);
        storage.room = std::min(storage.room, m_script.room.load());
        return storage;
    }

    NormMap normMap(const MatrixSource& source, TileSize tile, Precision precision,
                    const Progress& progress) const override
    {
        m_script.normMap.pass(progress);
        return ForwardingDevice::normMap(source, tile, precision, progress);
    }

    std::unique_ptr<WorkloadCounter> workloadCounter(const NormMaps& maps) const override
    {
        return std::make_unique<ScriptedCounter>(ForwardingDevice::workloadCounter(maps), m_script);
    }

    std::unique_ptr<DeviceMatrix> load(const MatrixSource& source, const NormMap& map, TileSize tile,
                                       Precision precision, const Progress& progress) const override
    {
        m_script.load.pass(progress);
        return ForwardingDevice::load(source, map, tile, precision, progress);
    }

    void multiply(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options, DeviceResult& result,
                  const Progress& progress) const override
    {
        m_script.multiply.pass(progress);
        ForwardingDevice::multiply(a, b, options, result, progress);
    }

    std::vector<double> skippingErrors(const DeviceMatrix& a, const DeviceMatrix& b, std::span<const double> thresholds,
                                       const Progress& progress) const override
    {
        m_script.curve.pass(progress);
        return ForwardingDevice::skippingErrors(a, b, thresholds, progress);
    }

private:
    Script& m_script;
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
