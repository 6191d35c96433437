// spamm._engine: the calls of compute/api as they are. The Python files beside it make them pleasant to use.
#include "compute/api/calls.h"
#include "compute/api/gpu_products.h"
#include "compute/api/python/engine_call.h"
#include "compute/api/resident_matrix.h"
#include "compute/core/parallel.h"
#include "compute/io/writers/matrix_writer.h"
#include "compute/sources/host_arrays.h"

// After the engine's headers, which have a Product of their own.
#include "spamm/spamm.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <bit>

namespace spamm::api {
namespace {

namespace nb = nanobind;

using WithoutGil = nb::call_guard<EngineCall>;

template <typename Real>
using DenseArray = nb::ndarray<Real, nb::ndim<2>, nb::device::cpu>;

template <typename Element>
using FlatArray = nb::ndarray<const Element, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

struct Source {
    SourcePtr entries;
};

/// Lets Python run its signal handlers. If one raises, that exception stays set while the call unwinds.
void handleSignals(std::string_view /*activity*/, double /*fraction*/)
{
    const nb::gil_scoped_acquire acquired;
    if (PyErr_CheckSignals() != 0) {
        throw Cancelled();
    }
}

/// Lets one Python thread end a call that another is making. A call on a GPU that the main thread makes itself looks
/// for signals instead, whenever it reports its progress.
class Stop {
public:
    explicit Stop(bool bySignals) : m_bySignals(bySignals) {}

    void request() { m_source.request_stop(); }

    Progress progress() const { return m_bySignals ? Progress({}, handleSignals) : Progress(m_source.get_token()); }

    /// The progress is the last argument.
    template <typename... Arguments>
    auto run(Arguments&&... arguments) const
    {
        return std::invoke(std::forward<Arguments>(arguments)..., progress());
    }

private:
    bool m_bySignals;
    std::stop_source m_source;
    std::stop_callback<std::function<void()>> m_atTheEnd{endOfPython(), [this] { request(); }};
};

/// What a thread has been told to use, for another that makes a call in its place.
struct ThreadSettings {
    GpuContext context = currentGpuContext();
    int threads = threadLimit();

    void adopt() const
    {
        makeCurrent(context);
        setThreadLimit(threads);
    }
};

bool releaseKeptMemory()
{
    const bool hadSpares = MatrixHome::freeAllSpares();
    return releaseArrayWorkspaces() || hadSpares;
}

template <typename Real>
DenseView<Real> viewOf(const DenseArray<Real>& array)
{
    return {array.data(), static_cast<Index>(array.shape(0)), static_cast<Index>(array.shape(1)), array.stride(0),
            array.stride(1)};
}

template <typename Element>
std::span<const Element> spanOf(const FlatArray<Element>& array)
{
    return {array.data(), array.size()};
}

template <typename Real>
void defineDense(nb::module_& module)
{
    module.def(
        "borrow_dense",
        [](const std::string& name, const DenseArray<const Real>& array, const Stop& stop) {
            const auto owner = std::make_shared<DenseArray<const Real>>(array);
            return Source{borrowDense(name, viewOf(array), owner, stop.progress())};
        },
        nb::arg(), nb::arg().noconvert(), nb::arg(), WithoutGil());
    module.def(
        "fill_dense",
        [](const Source& source, const DenseArray<Real>& array, const Stop& stop) {
            const DenseView<Real> view = viewOf(array);
            if (view.rows != source.entries->rows() || view.cols != source.entries->cols()) {
                throw InputError("the array does not have the shape of the matrix");
            }
            fillDense(*source.entries, view, stop.progress());
        },
        nb::arg(), nb::arg().noconvert(), nb::arg(), WithoutGil());
}

/// The values, the columns and the row starts, as NumPy arrays that share the ownership of one grid.
nb::tuple csrOf(const Source& source, const Stop& stop)
{
    nb::object owner = nb::cast([&] {
        const EngineCall call;
        return nonzerosOf(*source.entries, stop.progress());
    }());
    const auto arrayOf = [&]<typename Element>(std::span<const Element> elements) {
        return nb::ndarray<nb::numpy, Element>(const_cast<Element*>(elements.data()), {elements.size()}, owner);
    };
    const auto& entries = nb::cast<const SparseGrid<double>&>(owner);
    return nb::make_tuple(arrayOf(entries.values()), arrayOf(entries.columns()), arrayOf(entries.starts()));
}

void defineSources(nb::module_& module)
{
    nb::class_<Source>(module, "Source").def_prop_ro("shape", [](const Source& source) {
        return std::pair(source.entries->rows(), source.entries->cols());
    });
    const nb::class_<SparseGrid<double>> ownerOfArrays(module, "_Entries");
    defineDense<float>(module);
    defineDense<double>(module);
    module.def(
        "copy_csr",
        [](const std::string& name, std::pair<Index, Index> shape, const FlatArray<double>& values,
           const FlatArray<std::int32_t>& columns, const FlatArray<std::int64_t>& rowStarts, const Stop& stop) {
            const CsrView arrays{shape.first, shape.second, spanOf(rowStarts), spanOf(columns), spanOf(values)};
            return Source{copyCsr(name, arrays, stop.progress())};
        },
        WithoutGil());
    module.def("csr_of", csrOf);
    module.def(
        "save",
        [](const Source& source, const std::string& path, const Stop& stop) {
            writeMatrix(path, *source.entries, stop.progress());
        },
        WithoutGil());
}

bool canRunOn(int gpu)
{
    try {
        return sharedGpu(gpu) != nullptr;
    } catch (const DeviceError&) {
        return false;
    }
}

void describe(GpuArray* array, std::uintptr_t address, std::string_view type, std::pair<Index, Index> shape,
              std::pair<Index, Index> strides, int gpu, std::uintptr_t stream)
{
    new (array) GpuArray{.first = std::bit_cast<void*>(address),
                         .type = parsePrecision(type),
                         .rows = shape.first,
                         .cols = shape.second,
                         .rowStride = strides.first,
                         .colStride = strides.second,
                         .gpu = gpu,
                         .stream = std::bit_cast<void*>(stream)};
}

void defineGpuArrays(nb::module_& module)
{
    module.def("can_run_on", canRunOn, WithoutGil());
    nb::class_<GpuArray>(module, "GpuArray")
        .def("__init__", describe)
        .def_prop_ro("is_wide", [](const GpuArray& array) { return array.type == Precision::Fp64; });
    module.def(
        "borrow_on_gpu",
        [](const std::string& name, const GpuArray& array, nb::handle /*owner*/, const Stop& stop) {
            requireShape(name, array.rows, array.cols);
            if (!array.first) {
                throw InputError(name + " has no memory of its own: pass a plain array");
            }
            return Source{stop.run(borrowGpuArray, name, array)};
        },
        nb::keep_alive<0, 3>(), WithoutGil());
    module.def(
        "multiply_arrays",
        [](const GpuArray& a, const GpuArray& b, const GpuArray& c, double threshold, double drop, Index tile,
           std::string_view precision, const Stop& stop) {
            return stop.run(multiplyArrays, a, b, c, ArrayOptions{threshold, drop, tile, precision});
        },
        WithoutGil());
}

void copyFromGpu(const Answer& answer, const GpuArray& array, const Progress& /*progress*/)
{
    if (!answer.onGpu) {
        throw InputError("the result is not on a GPU");
    }
    copyToGpuArray(*answer.onGpu, array);
}

std::optional<std::pair<Index, Index>> shapeOnGpu(const Answer& answer)
{
    if (!answer.onGpu) {
        return std::nullopt;
    }
    return std::pair(answer.onGpu->layout().rows, answer.onGpu->layout().cols);
}

void defineCalls(nb::module_& module)
{
    nb::class_<Options>(module, "Options")
        .def(nb::init())
        .def_rw("error", &Options::error)
        .def_rw("threshold", &Options::threshold)
        .def_rw("ratio", &Options::ratio)
        .def_rw("max_error", &Options::maxError)
        .def_rw("tile", &Options::tile)
        .def_rw("precision", &Options::precision)
        .def_rw("backend", &Options::backend)
        .def_rw("gpu", &Options::gpu)
        .def_rw("reorder", &Options::reorder)
        .def_rw("symmetric", &Options::symmetric)
        .def_rw("drop", &Options::drop)
        .def_rw("measure", &Options::measure);
    nb::class_<Answer>(module, "Answer")
        .def_prop_ro("matrix", [](const Answer& answer) { return Source{answer.matrix}; })
        .def_prop_ro("shape_on_gpu", shapeOnGpu)
        .def(
            "copy_to",
            [](const Answer& answer, const GpuArray& array, const Stop& stop) { stop.run(copyFromGpu, answer, array); },
            WithoutGil())
        .def_ro("json", &Answer::json)
        .def_ro("warnings", &Answer::warnings);

    const auto onTwo = [](auto call) {
        return [call](const Source& a, const Source& b, const Options& options, std::string_view byDefault,
                      const Stop& stop) {
            return call(a.entries, b.entries, options, stop.progress(), parsePrecision(byDefault));
        };
    };
    module.def("analyze", onTwo(&analyze), WithoutGil());
    module.def("multiply", onTwo(&multiply), WithoutGil());
    module.def(
        "inverse_root",
        [](const Source& overlap, const Options& options, const Stop& stop) {
            return inverseRoot(overlap.entries, options, stop.progress());
        },
        WithoutGil());
    module.def(
        "density",
        [](const Source& fock, const std::optional<Source>& overlap, Index occupied, const Options& options,
           const Stop& stop) {
            return density(fock.entries, overlap ? overlap->entries : nullptr, occupied, options, stop.progress());
        },
        nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), WithoutGil());
}

void defineResident(nb::module_& module)
{
    using Resident = ResidentMatrix;
    nb::class_<Resident>(module, "Resident")
        .def_static(
            "load",
            [](const Source& source, std::string_view precision, const Options& options, const Stop& stop) {
                return Resident::load(std::make_shared<MatrixHome>(placementOf(options.backend, options.gpu)),
                                      source.entries, tileSizeOf(options.tile), precision, stop.progress());
            },
            WithoutGil())
        .def_prop_ro("shape", [](const Resident& self) { return std::pair(self.layout().rows, self.layout().cols); })
        .def_prop_ro("tile", [](const Resident& self) { return edgeOf(self.layout().tile); })
        .def_prop_ro("precision", [](const Resident& self) { return nameOf(self.layout().precision); })
        .def_prop_ro("backend", [](const Resident& self) { return nameOf(self.backend()); })
        .def_prop_ro("gpu", &Resident::gpu)
        .def_prop_ro("stored_tiles", &Resident::storedTiles)
        .def_prop_ro("norm", &Resident::norm)
        .def(
            "times",
            [](Resident& self, Resident& right, double threshold, double drop, bool mixed, const Stop& stop) {
                return stop.run(&Resident::times, self, right,
                                ProductOptions{.threshold = threshold,
                                               .drop = drop,
                                               .precision = mixed ? Precision::Mixed : Precision::Fp64});
            },
            WithoutGil())
        .def(
            "scaled",
            [](Resident& self, double factor, const Stop& stop) { return stop.run(&Resident::scaled, self, factor); },
            WithoutGil())
        .def(
            "plus",
            [](Resident& self, double factor, Resident& other, double factorOfOther, const Stop& stop) {
                return stop.run(&Resident::plus, self, factor, other, factorOfOther);
            },
            WithoutGil())
        .def(
            "trace", [](Resident& self, const Stop& stop) { return stop.run(&Resident::trace, self); }, WithoutGil())
        .def(
            "copy_to",
            [](Resident& self, const GpuArray& array, const Stop& stop) { stop.run(&Resident::copyTo, self, array); },
            WithoutGil())
        .def(
            "fetch", [](Resident& self, const Stop& stop) { return Source{self.fetch(stop.progress())}; },
            WithoutGil());
}

/// nanobind makes a RuntimeError of the rest.
void translate(const std::exception_ptr& exception, void* /*payload*/)
{
    try {
        std::rethrow_exception(exception);
    } catch (const InputError& error) {
        PyErr_SetString(PyExc_ValueError, error.what());
    } catch (const MemoryError& error) {
        PyErr_SetString(PyExc_MemoryError, error.what());
    } catch (const Cancelled&) {
        if (!PyErr_Occurred()) {
            throw;
        }
    }
}

void defineAll(nb::module_& module)
{
    nb::register_exception_translator(translate);
    // A matrix that a program still holds when it ends is no fault.
    nb::set_leak_warnings(false);
    module.attr("version") = SPAMM_VERSION;
    endCallsWithPython();
    nb::class_<Stop>(module, "Stop")
        .def(nb::init<bool>(), nb::arg("by_signals") = false)
        .def("request", &Stop::request);
    nb::class_<ThreadSettings>(module, "ThreadSettings").def(nb::init()).def("adopt", &ThreadSettings::adopt);
    module.def("release_kept_memory", releaseKeptMemory, WithoutGil());
    defineSources(module);
    defineGpuArrays(module);
    defineCalls(module);
    defineResident(module);
}

} // namespace
} // namespace spamm::api

NB_MODULE(_engine, module) // NOLINT: the names and the statics are nanobind's
{
    spamm::api::defineAll(module);
}
