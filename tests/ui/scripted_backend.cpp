#include "tests/ui/scripted_backend.h"

#include <thread>

namespace spamm::ui::test {
namespace {

class ScriptedCounter : public WorkloadCounter {
public:
    ScriptedCounter(std::unique_ptr<WorkloadCounter> real, Gate& gate) : m_real(std::move(real)), m_gate(gate) {}

    WorkloadMaps count(double threshold, const Progress& progress) const override
    {
        m_gate.pass(progress);
        return m_real->count(threshold, progress);
    }

private:
    std::unique_ptr<WorkloadCounter> m_real;
    Gate& m_gate;
};

class ScriptedBackend : public Device {
public:
    explicit ScriptedBackend(Script& script) : m_script(script) {}

    BackendChoice kind() const override { return m_real->kind(); }
    std::string name() const override { return m_real->name(); }

    NormMap normMap(const MatrixSource& source, TileSize tile, Precision precision,
                    const Progress& progress) const override
    {
        m_script.normMap.pass(progress);
        return m_real->normMap(source, tile, precision, progress);
    }

    std::unique_ptr<WorkloadCounter> workloadCounter(const NormMaps& maps) const override
    {
        return std::make_unique<ScriptedCounter>(m_real->workloadCounter(maps), m_script.count);
    }

    std::unique_ptr<Multiplier> load(const Problem& problem, const NormMaps& maps,
                                     const Progress& progress) const override
    {
        m_script.load.pass(progress);
        return m_real->load(problem, maps, progress);
    }

private:
    Script& m_script;
    DevicePtr m_real = makeDevice(BackendChoice::Cpu);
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

BackendFactory scriptedBackends(Script& script)
{
    return [&script](BackendChoice choice) {
        if (choice != BackendChoice::Cpu) {
            script.gpu.pass({});
        }
        return std::make_shared<const ScriptedBackend>(script);
    };
}

} // namespace spamm::ui::test
