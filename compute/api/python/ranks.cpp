#include "compute/api/python/ranks.h"

#include "compute/api/held_solver.h"
#include "compute/api/python/stop.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace spamm::api {
namespace {

namespace nb = nanobind;

using MaybeMatrix = HeldSolver::MaybeMatrix;

/// Calls the methods of _ranks._Transport.
class PythonTransport final : public mpi::Transport {
public:
    explicit PythonTransport(nb::object transport)
        : m_transport(std::move(transport)),
          m_rank(nb::cast<int>(m_transport.attr("rank"))),
          m_size(nb::cast<int>(m_transport.attr("size")))
    {
    }

    ~PythonTransport() override
    {
        const nb::gil_scoped_acquire acquired;
        m_transport.reset();
    }

    PythonTransport(const PythonTransport&) = delete;
    PythonTransport& operator=(const PythonTransport&) = delete;

    int rank() const override { return m_rank; }
    int size() const override { return m_size; }

    void allGather(std::span<const std::byte> own, std::span<std::byte> all) override { call("all_gather", own, all); }
    void allToAll(std::span<const Index> out, std::span<Index> in) override { call("all_to_all", out, in); }
    void send(int to, std::span<const std::byte> bytes) override { call("send", to, bytes); }
    void receive(int from, std::span<std::byte> bytes) override { call("receive", from, bytes); }
    void awaitSends() override { call("await_sends"); }
    void awaitReceives() override { call("await_receives"); }

private:
    static int forPython(int rank) { return rank; }

    template <typename Element>
    static nb::object forPython(std::span<Element> elements)
    {
        // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the view of constant bytes is read-only
        char* bytes = const_cast<char*>(reinterpret_cast<const char*>(elements.data()));
        return nb::steal(PyMemoryView_FromMemory(bytes, static_cast<Py_ssize_t>(elements.size_bytes()),
                                                 std::is_const_v<Element> ? PyBUF_READ : PyBUF_WRITE));
    }

    template <typename... Arguments>
    void call(const char* method, Arguments... arguments)
    {
        const nb::gil_scoped_acquire acquired;
        const nb::error_scope pendingInterrupt;
        m_transport.attr(method)(forPython(arguments)...);
    }

    nb::object m_transport;
    int m_rank;
    int m_size;
};

struct SolverHandle {
    HeldSolverPtr held;
};

/// `refusal` is what Python has found wrong on this rank.
void throwIfRefused(const std::optional<std::string>& refusal)
{
    if (refusal) {
        throw InputError(*refusal);
    }
}

SolverHandle makeOnRanks(nb::object transport, const std::optional<std::string>& refusal, const Options& options,
                         const std::vector<Index>& rows, const MaybeMatrix& overlap, const MaybeMatrix& pattern,
                         const Stop& stop)
{
    auto messenger = std::make_unique<PythonTransport>(std::move(transport));
    const EngineCall call;
    const auto parts = [&] {
        throwIfRefused(refusal);
        return SolverParts{options, overlap, pattern, rows};
    };
    return {solverOnRanks(std::move(messenger), parts, stop.progress())};
}

SolverHandle movedOnRanks(const SolverHandle& solver, const std::optional<std::string>& refusal,
                          const MaybeMatrix& overlap, const MaybeMatrix& pattern, const Stop& stop)
{
    const auto parts = [&] {
        throwIfRefused(refusal);
        return std::pair(overlap, pattern);
    };
    return {solver.held->movedTo(parts, stop.progress())};
}

DensityWithMore densityOnRanks(const SolverHandle& solver, const std::optional<std::string>& refusal,
                               const MaybeMatrix& fock, const std::optional<Filling>& filling, const Stop& stop)
{
    const auto parts = [&] {
        throwIfRefused(refusal);
        return std::pair(fock, filling.value_or(Filling()));
    };
    return solver.held->density(parts, stop.progress());
}

} // namespace

void defineRanks(nb::module_& module)
{
    const nb::call_guard<EngineCall> withoutGil;
    const nb::arg some;
    const auto maybe = nb::arg().none();
    nb::class_<SolverHandle>(module, "SolverOnRanks")
        .def("moved", movedOnRanks, maybe, maybe, maybe, some, withoutGil)
        .def("density", densityOnRanks, maybe, maybe, maybe, some, withoutGil);
    module.def("solver_on_ranks", makeOnRanks, some, maybe, some, some, maybe, maybe, some);
    nb::class_<DensityWithMore>(module, "DensityOnRanks")
        .def_ro("answer", &DensityWithMore::answer)
        .def(
            "energy_density", [](const DensityWithMore& found) { return found.energyDensity(); }, withoutGil)
        .def("populations", [](const DensityWithMore& found) { return found.populations(); });
}

} // namespace spamm::api
