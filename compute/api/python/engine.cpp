// spamm._engine: the engine's calls as they are. The Python files beside it make them pleasant to use.
#include "compute/api/calls.h"
#include "compute/api/python/ranks.h"
#include "compute/api/python/stop.h"
#include "compute/core/parallel.h"
#include "compute/io/writers/matrix_writer.h"
#include "compute/matrix/multiply.h"
#include "compute/matrix/sums.h"
#include "compute/solvers/populations.h"
#include "compute/sources/host_arrays.h"

#include "spamm/spamm.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <bit>

namespace spamm::api {
namespace {

namespace nb = nanobind;

using engine::Answer;
using engine::Matrix;
using WithoutGil = nb::call_guard<EngineCall>;

template <typename Real>
using DenseArray = nb::ndarray<Real, nb::ndim<2>, nb::device::cpu>;

template <typename Element>
using FlatArray = nb::ndarray<const Element, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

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
            return Matrix(borrowDense(name, viewOf(array), owner, stop.progress()),
                          std::is_same_v<Real, float> ? Precision::Fp32 : Precision::Fp64);
        },
        nb::arg(), nb::arg().noconvert(), nb::arg(), WithoutGil());
    module.def(
        "fill_dense",
        [](const Matrix& matrix, const DenseArray<Real>& array, const Stop& stop) {
            const DenseView<Real> view = viewOf(array);
            if (view.rows != matrix.rows() || view.cols != matrix.cols()) {
                throw InputError("the array does not have the shape of the matrix");
            }
            fillDense(*matrix.inOrder(nullptr, stop.progress()).entries(), view, stop.progress());
        },
        nb::arg(), nb::arg().noconvert(), nb::arg(), WithoutGil());
}

/// SciPy's columns may have 64 bits. One that does not fit in 32 is still out of range afterwards.
std::shared_ptr<const UnfilledVector<std::int32_t>> narrowed(std::span<const std::int64_t> columns)
{
    constexpr Index perTask = Index{1} << 19;
    auto narrow = std::make_shared<UnfilledVector<std::int32_t>>(unfilledVector<std::int32_t>(columns.size()));
    parallelFor(ceilDiv(std::ssize(columns), perTask), [&](Index task) {
        const auto part = columns.subspan(task * perTask, std::min(perTask, std::ssize(columns) - task * perTask));
        std::ranges::transform(part, narrow->begin() + task * perTask, [](std::int64_t col) {
            return static_cast<std::int32_t>(
                std::clamp<std::int64_t>(col, -1, std::numeric_limits<std::int32_t>::max()));
        });
    });
    return narrow;
}

template <typename Column>
Matrix borrowRows(const std::string& name, std::pair<Index, Index> shape, const FlatArray<double>& values,
                  const FlatArray<Column>& columns, const FlatArray<std::int64_t>& rowStarts, bool isWide,
                  const Stop& stop)
{
    CsrArrays arrays{shape.first, shape.second, spanOf(rowStarts), {}, spanOf(values)};
    std::shared_ptr<const void> ownerOfColumns;
    if constexpr (std::is_same_v<Column, std::int32_t>) {
        arrays.columns = spanOf(columns);
        ownerOfColumns = std::make_shared<FlatArray<Column>>(columns);
    } else {
        const auto narrow = narrowed(spanOf(columns));
        arrays.columns = *narrow;
        ownerOfColumns = narrow;
    }
    const auto owner =
        std::make_shared<std::tuple<FlatArray<double>, FlatArray<std::int64_t>, std::shared_ptr<const void>>>(
            values, rowStarts, ownerOfColumns);
    return Matrix(borrowCsr(name, arrays, owner, stop.progress()), isWide ? Precision::Fp64 : Precision::Fp32);
}

/// The values, the columns and the row starts, as NumPy arrays that share the ownership of one grid.
nb::tuple csrOf(const Matrix& matrix, const Matrix* pattern, const Stop& stop)
{
    nb::object owner = nb::cast([&] {
        const EngineCall call;
        return pattern ? matrix.onPattern(*pattern, stop.progress()) : matrix.nonzeros(stop.progress());
    }());
    const auto arrayOf = [&]<typename Element>(std::span<const Element> elements) {
        return nb::ndarray<nb::numpy, Element>(const_cast<Element*>(elements.data()), {elements.size()}, owner);
    };
    const auto& entries = nb::cast<const SparseGrid<double>&>(owner);
    return nb::make_tuple(arrayOf(entries.values()), arrayOf(entries.columns()), arrayOf(entries.starts()));
}

void defineHostArrays(nb::module_& module)
{
    const nb::class_<SparseGrid<double>> ownerOfArrays(module, "_Entries");
    defineDense<float>(module);
    defineDense<double>(module);
    module.def("borrow_csr", borrowRows<std::int32_t>, WithoutGil());
    module.def("borrow_csr", borrowRows<std::int64_t>, WithoutGil());
    module.def(
        "complex_of",
        [](const Matrix& real, const Matrix& imaginary, const Stop& stop) {
            return Matrix(complexOf(real.entries(), imaginary.entries(), stop.progress()), real.type());
        },
        WithoutGil());
    module.def(
        "pairs_of",
        [](const Matrix& matrix, const std::optional<Matrix>& pattern, const Stop& stop) {
            return (pattern ? matrix.onHost(pattern, stop.progress()) : matrix).pairs(stop.progress());
        },
        nb::arg(), nb::arg().none(), nb::arg(), WithoutGil());
    module.def("csr_of", csrOf, nb::arg(), nb::arg().none(), nb::arg());
    module.def(
        "save",
        [](const Matrix& matrix, const std::string& path, const Stop& stop) {
            writeMatrix(path, *matrix.inOrder(nullptr, stop.progress()).entries(), stop.progress());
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

void describeCsr(GpuCsr* arrays, std::pair<Index, Index> shape, std::uintptr_t values, std::uintptr_t columns,
                 std::uintptr_t starts, std::string_view type, int gpu, std::uintptr_t stream)
{
    new (arrays) GpuCsr{shape.first,
                        shape.second,
                        std::bit_cast<Index*>(starts),
                        std::bit_cast<std::int32_t*>(columns),
                        std::bit_cast<void*>(values),
                        parsePrecision(type),
                        gpu,
                        std::bit_cast<void*>(stream)};
}

const ResidentSource& residentOf(const Matrix& matrix)
{
    if (!matrix.resident()) {
        throw InputError("the matrix is not on a device");
    }
    return *matrix.resident();
}

void defineGpuArrays(nb::module_& module)
{
    module.def("can_run_on", canRunOn, WithoutGil());
    nb::class_<GpuArray>(module, "GpuArray")
        .def("__init__", describe)
        .def_prop_ro("is_wide", [](const GpuArray& array) { return array.type == Precision::Fp64; });
    nb::class_<GpuCsr>(module, "GpuCsr").def("__init__", describeCsr);
    module.def(
        "borrow_on_gpu",
        [](const std::string& name, const GpuArray& array, nb::handle /*owner*/, const Stop& stop) {
            requireShape(name, array.rows, array.cols);
            if (!array.first) {
                throw InputError(name + " has no memory of its own: pass a plain array");
            }
            return Matrix(borrowGpuArray(name, array, stop.progress()), ofSums(array.type));
        },
        nb::keep_alive<0, 3>(), WithoutGil());
    module.def(
        "borrow_csr_on_gpu",
        [](const std::string& name, const GpuCsr& arrays, nb::handle /*owner*/, const Stop& stop) {
            requireShape(name, arrays.rows, arrays.cols);
            return Matrix(borrowGpuCsr(name, arrays, stop.progress()), arrays.type);
        },
        nb::keep_alive<0, 3>(), WithoutGil());
    module.def(
        "multiply_in_place",
        [](const GpuArray& a, const GpuArray& b, const GpuArray& c, double threshold, double drop, Index tile,
           std::string_view precision, const Stop& stop) {
            return engine::multiplyInPlace({a, b, c, tileSizeOf(tile), parsePrecision(precision), threshold, drop},
                                           stop.progress());
        },
        WithoutGil());
    module.def(
        "fill_on_gpu",
        [](const Matrix& matrix, const GpuArray& array) {
            copyToGpuArray(residentOf(matrix).tiles(), matrix.placeOf(), array);
        },
        WithoutGil());
    module.def(
        "fill_pattern_on_gpu",
        [](const Matrix& matrix, const GpuCsr& arrays) {
            copyToGpuPattern(residentOf(matrix).tiles(), matrix.placeOf(), arrays);
        },
        WithoutGil());
    module.def(
        "count_on_gpu",
        [](const Matrix& matrix) { return countForGpuCsr(residentOf(matrix).tiles(), matrix.smallestCopied()); },
        WithoutGil());
    module.def(
        "fill_csr_on_gpu",
        [](const Matrix& matrix, const GpuCsr& arrays) {
            copyToGpuCsr(residentOf(matrix).tiles(), matrix.smallestCopied(), arrays);
        },
        WithoutGil());
}

void defineMatrix(nb::module_& module)
{
    nb::class_<Matrix>(module, "Matrix")
        .def_prop_ro("shape", [](const Matrix& self) { return std::pair(self.rows(), self.cols()); })
        .def_prop_ro("precision", [](const Matrix& self) { return nameOf(self.type()); })
        .def_prop_ro("is_complex", &Matrix::isComplex)
        .def_prop_ro("is_reordered", [](const Matrix& self) { return self.order() != nullptr; })
        .def_prop_ro("gpu", [](const Matrix& self) { return self.entries()->gpu(); })
        .def_prop_ro("tile", [](const Matrix& self) { return edgeOf(residentOf(self).tiles().layout().tile); })
        .def_prop_ro("stored_tiles", [](const Matrix& self) { return residentOf(self).figures().storedTiles; })
        .def_prop_ro("norm", [](const Matrix& self) { return residentOf(self).figures().norm; });
    module.def(
        "keep",
        [](const Matrix& matrix, const Options& options, const Stop& stop) {
            return keep(matrix, options, stop.progress());
        },
        WithoutGil());
    module.def(
        "sum",
        [](double alpha, const Matrix& a, double beta, const Matrix* b, const Stop& stop) {
            return engine::sum(alpha, a, beta, b, stop.progress());
        },
        nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), WithoutGil());
    module.def(
        "trace", [](const Matrix& matrix, const Stop& stop) { return engine::traceOf(matrix, stop.progress()); },
        WithoutGil());
}

engine::Copies copiesOf(bool isSparse)
{
    return isSparse ? engine::Copies::Sparse : engine::Copies::Whole;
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
        .def_rw("measure", &Options::measure)
        .def_rw("method", &Options::method);
    nb::class_<Answer>(module, "Answer")
        .def_prop_ro("matrix", [](const Answer& answer) { return answer.matrix; })
        .def_prop_ro("energy_density", [](const Answer& answer) { return answer.energyDensity; })
        .def_ro("fingerprint", &Answer::fingerprint)
        .def_prop_ro("json", [](const Answer& answer) { return jsonOf(answer.report); })
        .def_prop_ro("warnings", [](const Answer& answer) { return answer.report.warnings; });
    module.def(
        "analyze",
        [](const Matrix& a, const Matrix& b, const Options& options, const Stop& stop) {
            return engine::analyze(a, b, productSettingsFrom(options, a), stop.progress());
        },
        WithoutGil());
    module.def(
        "multiply",
        [](const Matrix& a, const Matrix& b, const Options& options, bool needsReport, const Stop& stop) {
            engine::Settings settings = productSettingsFrom(options, a);
            settings.needsReport = needsReport;
            return engine::multiply(a, b, settings, stop.progress());
        },
        WithoutGil());
    module.def(
        "inverse_root",
        [](const Matrix& overlap, const Options& options, bool isSparse, const Stop& stop) {
            return engine::inverseRootOf(overlap, iterationSettingsFrom(options, &overlap), copiesOf(isSparse),
                                         stop.progress());
        },
        WithoutGil());
}

void defineSolver(nb::module_& module)
{
    using engine::Solver;
    nb::class_<Filling>(module, "Filling").def(nb::new_(&fillingOf), nb::arg().none(), nb::arg().none(), nb::arg());
    nb::class_<Solver>(module, "Solver")
        .def("overlap", &Solver::overlap, WithoutGil())
        .def_prop_ro("gpu", [](const Solver& solver) { return solver.device().gpu(); });
    module.def("make_solver", solverFrom, nb::arg(), nb::arg().none(), nb::arg().none(), WithoutGil());
    module.def(
        "load_overlap", [](const Solver& solver, const Stop& stop) { solver.loadOverlap(stop.progress()); },
        WithoutGil());
    module.def(
        "moved",
        [](const Solver& solver, const Matrix& overlap, const Stop& stop) {
            return solver.movedTo(overlap, stop.progress());
        },
        WithoutGil());
    module.def(
        "density",
        [](const Solver& solver, const Matrix& fock, const Filling& filling, bool wantsEnergyDensity, bool isSparse,
           const Stop& stop) {
            return solver.density(fock, filling, wantsEnergyDensity, copiesOf(isSparse), stop.progress());
        },
        WithoutGil());
    module.def(
        "populations",
        [](const Matrix& density, const std::optional<Matrix>& overlap, double trace, double error, const Stop& stop) {
            return engine::populationsOf(density, overlap, trace, error, stop.progress());
        },
        nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), WithoutGil());
}

/// nanobind makes a RuntimeError of the rest.
void translate(const std::exception_ptr& exception, void* /*payload*/)
{
    try {
        std::rethrow_exception(exception);
    } catch (const ScatteredInput& error) {
        PyErr_SetString(PyExc_MemoryError, error.what());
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
    const nb::exception<Cancelled> cancelled(module, "Cancelled", PyExc_RuntimeError);
    nb::register_exception_translator(translate);
    // A matrix that a program still holds when it ends is no fault.
    nb::set_leak_warnings(false);
    module.attr("version") = SPAMM_VERSION;
    endCallsWithPython();
    useOwnThreads();
    nb::class_<Stop>(module, "Stop")
        .def(nb::init<bool>(), nb::arg("by_signals") = false)
        .def("request", &Stop::request);
    nb::class_<ThreadSettings>(module, "ThreadSettings").def(nb::init()).def("adopt", &ThreadSettings::adopt);
    module.def("release_memory", releaseGpuMemory, WithoutGil());
    defineMatrix(module);
    defineHostArrays(module);
    defineGpuArrays(module);
    defineCalls(module);
    defineSolver(module);
    defineRanks(module);
}

} // namespace
} // namespace spamm::api

NB_MODULE(_engine, module) // NOLINT: the names and the statics are nanobind's
{
    spamm::api::defineAll(module);
}
