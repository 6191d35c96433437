// MATLAB's .mat of versions 4 to 7.3, through matio. A field of a struct is named as in MATLAB: Problem.A.

#include "compute/io/matrix_output.h"
#include "compute/io/read_limits.h"
#include "compute/io/readers/hdf5_lock.h"
#include "compute/io/readers/matlab_integrity.h"
#include "compute/io/readers/matrix_choice.h"
#include "compute/io/stored_array_source.h"
#include "compute/matrix/sparse_source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <matio.h>

#include <algorithm>
#include <cmath>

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

std::vector<double> asDoubles(const void* data, matio_types type, Index count, const std::string& source)
{
    const auto from = [&]<typename T>(T) {
        return std::vector<double>(static_cast<const T*>(data), static_cast<const T*>(data) + count);
    };
    requireSound(data != nullptr || count == 0, source);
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

void requireFinite(double value, Index row, Index col, const std::string& source)
{
    if (!std::isfinite(value)) {
        throw InputError(fmt::format("{}: element ({}, {}) is not a finite number", source, row + 1, col + 1));
    }
}

SourcePtr denseFrom(const matvar_t& variable, Index rows, Index cols, const std::string& source)
{
    requireSound(variable.nbytes >= rows * cols * Mat_SizeOf(variable.data_type), source);
    std::vector<double> values = asDoubles(variable.data, variable.data_type, rows * cols, source);
    for (Index col = 0; col < cols; ++col) {
        for (Index row = 0; row < rows; ++row) {
            requireFinite(values[col * rows + row], row, col, source);
        }
    }
    return std::make_shared<StoredArraySource>(source, rows, cols, std::move(values), Symmetry::General);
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
    const std::vector<double> values = asDoubles(sparse.data, variable.data_type, starts.back(), source);
    EntryList entries;
    entries.reserve(starts.back());
    for (std::int32_t col = 0; col < cols; ++col) {
        for (std::size_t at = starts[col]; at < starts[col + 1]; ++at) {
            requireSound(std::cmp_less(sparse.ir[at], rows), source);
            requireFinite(values[at], sparse.ir[at], col, source);
            entries.add({static_cast<std::int32_t>(sparse.ir[at]), col, values[at]});
        }
    }
    return entries;
}

/// The description of a variable is enough for this, without its numbers.
void requireReadable(const matvar_t& variable, const std::string& source)
{
    const std::vector<Index> shape = shapeOf(variable);
    if (shape.size() != 2) {
        throw InputError(
            fmt::format("{}: the array is {}, but a matrix has two dimensions", source, fmt::join(shape, "×")));
    }
    if (variable.class_type == MAT_C_EMPTY) {
        throw InputError(fmt::format("{}: the class of the variable is unknown; save it as double, with -v7", source));
    }
    if (variable.isComplex != 0) {
        throw InputError(fmt::format("{}: {}", source, complexRefusal));
    }
    requireReadableShape(source, shape[0], shape[1]);
    if (variable.class_type != MAT_C_SPARSE) {
        const double copies = variable.data ? 1.0 : 2.0; // Ours, and matio's if it is yet to come.
        requireRoomToRead(source, copies * static_cast<double>(shape[0] * shape[1]) * sizeof(double));
    }
}

SourcePtr matrixFrom(const matvar_t& variable, const std::string& source, const Progress& progress)
{
    const std::vector<Index> shape = shapeOf(variable);
    if (variable.class_type != MAT_C_SPARSE) {
        return denseFrom(variable, shape[0], shape[1], source);
    }
    EntryList entries = entriesOf(variable, shape[0], shape[1], source);
    return std::make_shared<SparseSource>(
        source, compressed(source, shape[0], shape[1], std::move(entries), Symmetry::General, progress), progress);
}

/// Version 4 has no signature. It starts with a small number in four bytes.
bool isMatlab(const Input& input)
{
    const std::string_view start = input.start();
    const bool hasHeader = start.size() >= 128 && (start.substr(124, 4) == std::string_view("\0\1IM", 4) ||
                                                   start.substr(124, 4) == std::string_view("\0\2IM", 4) ||
                                                   start.substr(124, 4) == std::string_view("\1\0MI", 4));
    return hasHeader ||
           (extensionOfContents(input.name()) == ".mat" && std::ranges::count(start.substr(0, 4), '\0') >= 2);
}

OpenedSource readMatlab(const Input& input)
{
    const std::filesystem::path path = input.plainFile("a MATLAB file");
    const std::scoped_lock lock(hdf5Mutex);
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
            arrays.push_back({name, hasShape ? std::optional(shapeOf(array)) : std::nullopt});
            arraysAndOwners.emplace_back(&array, variable.get());
        });
        described.push_back(std::move(variable));
    }
    requireSound(true, input.name());

    return readChosen(input, arrays, [&](std::size_t place, const std::string& source) {
        const auto [description, owner] = arraysAndOwners[place];
        if (arrays[place].shape) {
            requireReadable(*description, source);
        }
        const Variable variable(Mat_VarRead(file.get(), owner->name), Mat_VarFree);
        requireSound(variable != nullptr, source);
        OpenedSource opened;
        forEachNumericArray(*variable, [&](const std::string& name, const matvar_t& array) {
            if (name == arrays[place].name) {
                requireReadable(array, source);
                opened.source = matrixFrom(array, source, input.progress());
            }
        });
        requireSound(opened.source != nullptr, source);
        return opened;
    });
}

} // namespace

const Reader matlabReader{isMatlab, readMatlab, Reader::Holds::NamedMatrices};

} // namespace spamm
