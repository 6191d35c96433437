// MATLAB's .mat of versions 4 to 7, through matio. A field of a struct is named as in MATLAB: Problem.A.

#include "compute/io/read_limits.h"
#include "compute/io/readers/matlab/matlab_arrays.h"
#include "compute/io/readers/matlab/matlab_integrity.h"
#include "compute/io/readers/matrix_choice.h"
#include "compute/io/sparse_entries.h"
#include "compute/io/writers/matrix_output.h"

#include <fmt/format.h>
#include <matio.h>

#include <algorithm>
#include <mutex>
#include <numeric>

namespace spamm {
namespace {

using Variable = std::unique_ptr<matvar_t, void (*)(matvar_t*)>;
using Visitor = std::function<void(const std::string& name, const matvar_t&)>;

/// matio tells of some failures only in its log, and hands back what it has read so far.
thread_local std::string loggedFailure;

void requireSound(bool succeeded, std::string_view where)
{
    if (!succeeded || !loggedFailure.empty()) {
        throw InputError(fmt::format("{}: the MATLAB file is truncated or damaged{}{}", where,
                                     loggedFailure.empty() ? "" : ": ", loggedFailure));
    }
}

std::vector<Index> shapeOf(const matvar_t& variable)
{
    return {variable.dims, variable.dims + (variable.dims ? variable.rank : 0)};
}

/// matio calls a class that it cannot make out empty. Such an array is refused when it is read, rather than overlooked.
bool mayHoldNumbers(const matvar_t& variable)
{
    return variable.class_type == MAT_C_EMPTY ||
           (variable.class_type >= MAT_C_SPARSE && variable.class_type <= MAT_C_UINT64);
}

/// Also those in the fields of structs.
void forEachNumericArray(matvar_t& top, const Visitor& visit)
{
    std::vector<std::pair<std::string, matvar_t*>> pending{{top.name ? top.name : "", &top}};
    for (std::size_t next = 0; next < pending.size(); ++next) {
        const auto [name, variable] = pending[next];
        if (variable->class_type == MAT_C_STRUCT && shapeOf(*variable) == std::vector<Index>{1, 1}) {
            for (unsigned field = 0; field < Mat_VarGetNumberOfFields(variable); ++field) {
                if (matvar_t* value = Mat_VarGetStructFieldByIndex(variable, field, 0)) {
                    pending.emplace_back(name + '.' + Mat_VarGetStructFieldnames(variable)[field], value);
                }
            }
        } else if (mayHoldNumbers(*variable) && !name.empty()) {
            visit(name, *variable);
        }
    }
}

/// Calls convert() with a pointer to the elements in their own type.
template <typename Convert>
std::vector<double> asDoubles(const void* data, matio_types type, const std::string& source, const Convert& convert)
{
    const auto from = [&]<typename T>(T) { return convert(static_cast<const T*>(data)); };
    switch (type) {
    case MAT_T_DOUBLE: return from(double{});
    case MAT_T_SINGLE: return from(float{});
    case MAT_T_INT8: return from(std::int8_t{});
    case MAT_T_UINT8: return from(std::uint8_t{});
    case MAT_T_INT16: return from(std::int16_t{});
    case MAT_T_UINT16: return from(std::uint16_t{});
    case MAT_T_INT32: return from(std::int32_t{});
    case MAT_T_UINT32: return from(std::uint32_t{});
    case MAT_T_INT64: return from(std::int64_t{});
    case MAT_T_UINT64: return from(std::uint64_t{});
    default: throw InputError(fmt::format("{}: the variable does not hold numbers", source));
    }
}

double elementCountOf(const matvar_t& variable)
{
    const std::vector<Index> shape = shapeOf(variable);
    return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<>());
}

SourcePtr denseFrom(const matvar_t& variable, const ArraySlice& slice, const std::string& source)
{
    const double bytes = elementCountOf(variable) * static_cast<double>(Mat_SizeOf(variable.data_type));
    requireSound(variable.data != nullptr && static_cast<double>(variable.nbytes) >= bytes, source);
    const auto columns = [&](const auto* elements) { return columnsOf(slice, shapeOf(variable), elements); };
    return matrixOfColumns(slice, asDoubles(variable.data, variable.data_type, source, columns), source);
}

EntryList entriesOf(const matvar_t& variable, Index rows, Index cols, const std::string& source)
{
    requireSound(variable.data != nullptr, source);
    const auto& sparse = *static_cast<const mat_sparse_t*>(variable.data);
    const std::span starts(sparse.jc, sparse.jc ? sparse.njc : 0);
    requireSound(std::ssize(starts) == cols + 1 && std::ranges::is_sorted(starts) &&
                     starts.back() <= std::min(sparse.nir, sparse.ndata),
                 source);
    requireRoomToRead(source, static_cast<double>(starts.back()) * (EntryList::bytesPerEntry + bytesPerStoredEntry));
    requireSound(sparse.data != nullptr || starts.back() == 0, source);
    const std::vector<double> values = asDoubles(sparse.data, variable.data_type, source, [&](const auto* elements) {
        return std::vector<double>(elements, elements + starts.back());
    });
    EntryList entries;
    entries.reserve(starts.back());
    for (std::int32_t col = 0; col < cols; ++col) {
        for (std::size_t at = starts[col]; at < starts[col + 1]; ++at) {
            requireSound(std::cmp_less(sparse.ir[at], rows), source);
            requireFiniteElement(values[at], sparse.ir[at], col, source);
            entries.add({static_cast<std::int32_t>(sparse.ir[at]), col, values[at]});
        }
    }
    return entries;
}

/// The description of a variable is enough for this, without its numbers.
ArraySlice readableSliceOf(const matvar_t& variable, const std::string& source, std::string_view subscript)
{
    if (variable.class_type == MAT_C_EMPTY) {
        throw InputError(fmt::format("{}: the class of the variable is unknown; save it as double, with -v7", source));
    }
    if (variable.isComplex != 0) {
        throw InputError(fmt::format("{}: {}", source, complexRefusal));
    }
    ArraySlice slice = sliceOf(source, shapeOf(variable), subscript, Stacking::EitherEnd);
    if (variable.class_type != MAT_C_SPARSE) {
        const double ofMatio = variable.data ? 0.0 : elementCountOf(variable); // If its copy is yet to come.
        requireRoomToRead(source, (ofMatio + static_cast<double>(slice.rows() * slice.cols())) * sizeof(double));
    }
    return slice;
}

SourcePtr matrixFrom(const matvar_t& variable, const ArraySlice& slice, const std::string& source,
                     const Progress& progress)
{
    if (variable.class_type != MAT_C_SPARSE) {
        return denseFrom(variable, slice, source);
    }
    return matrixOfEntries(source, slice.rows(), slice.cols(), entriesOf(variable, slice.rows(), slice.cols(), source),
                           progress);
}

/// Version 4 has no signature. It starts with a small number in four bytes.
bool isMatlab(const Input& input)
{
    const std::string_view start = input.start();
    const bool hasHeader = start.size() >= 128 && (start.substr(124, 4) == std::string_view("\0\1IM", 4) ||
                                                   start.substr(124, 4) == std::string_view("\1\0MI", 4));
    return hasHeader ||
           (extensionOfContents(input.name()) == ".mat" && std::ranges::count(start.substr(0, 4), '\0') >= 2);
}

OpenedSource readMatlab(const Input& input)
{
    input.requireWhole("a MATLAB file from before version 7.3");
    const std::filesystem::path path = input.plainFile("a MATLAB file");
    static std::mutex logMutex; // matio has one log for all threads.
    const std::scoped_lock lock(logMutex);
    loggedFailure.clear();
    Mat_LogInitFunc("spamm", [](int level, auto* message) { // Newer versions of matio make it const.
        if (level <= MATIO_LOG_LEVEL_CRITICAL && loggedFailure.empty()) {
            const std::string_view text = message;
            loggedFailure = text.substr(0, text.find('\n'));
        }
    });
    const std::unique_ptr<mat_t, int (*)(mat_t*)> file(Mat_Open(path.c_str(), MAT_ACC_RDONLY), Mat_Close);
    requireSound(file != nullptr, input.name());
    const mat_ft version = Mat_GetVersion(file.get());
    if (version == MAT_FT_MAT4) {
        requireWholeMatlab4(input);
    } else if (version == MAT_FT_MAT5) {
        requireWholeMatlab5(input);
    }

    std::vector<Variable> described;
    std::vector<NamedArray> arrays;
    std::vector<std::pair<const matvar_t*, const matvar_t*>> arraysAndOwners;
    while (Variable variable{Mat_VarReadNextInfo(file.get()), Mat_VarFree}) {
        input.progress().throwIfStopped();
        forEachNumericArray(*variable, [&](const std::string& name, const matvar_t& array) {
            // Version 4 describes a sparse matrix by the size of its list of entries.
            const bool hasShape = version != MAT_FT_MAT4 || array.class_type != MAT_C_SPARSE;
            arrays.push_back({name, hasShape ? std::optional(shapeOf(array)) : std::nullopt, Stacking::EitherEnd});
            arraysAndOwners.emplace_back(&array, variable.get());
        });
        described.push_back(std::move(variable));
    }
    requireSound(true, input.name());

    return readChosen(input, arrays, [&](std::size_t place, const std::string& source, std::string_view subscript) {
        const auto [description, owner] = arraysAndOwners[place];
        if (arrays[place].shape) {
            readableSliceOf(*description, source, subscript);
        }
        const Variable variable(Mat_VarRead(file.get(), owner->name), Mat_VarFree);
        requireSound(variable != nullptr, source);
        OpenedSource opened;
        forEachNumericArray(*variable, [&](const std::string& name, const matvar_t& array) {
            if (name == arrays[place].name) {
                opened.source = matrixFrom(array, readableSliceOf(array, source, subscript), source, input.progress());
            }
        });
        requireSound(opened.source != nullptr, source);
        return opened;
    });
}

} // namespace

const Reader matlabReader{isMatlab, readMatlab, Reader::Holds::NamedMatrices};

} // namespace spamm
