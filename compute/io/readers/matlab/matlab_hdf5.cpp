// MATLAB's .mat of version 7.3, which is an HDF5 file with the axes of each array reversed.

#include "compute/io/own_band.h"
#include "compute/io/read_limits.h"
#include "compute/io/readers/hdf5/hdf5_dataset.h"
#include "compute/io/readers/hdf5/hdf5_objects.h"
#include "compute/io/readers/matlab/matlab_arrays.h"
#include "compute/io/readers/matrix_choice.h"
#include "compute/io/sparse_entries.h"

#include <fmt/format.h>

#include <algorithm>

namespace spamm {
namespace {

bool hasAttribute(const Hdf5Handle& object, const char* name)
{
    return H5Aexists(object.id(), name) > 0;
}

/// Throws InputError unless the attribute is a single value that converts to the type.
void readAttribute(const Hdf5Handle& attribute, hid_t type, void* value, std::string_view where)
{
    const Hdf5Handle space(H5Aget_space(attribute.id()), where);
    if (H5Sget_simple_extent_npoints(space.id()) != 1 || H5Aread(attribute.id(), type, value) < 0) {
        failHdf5(where);
    }
}

/// Empty where the writer gave none.
std::string matlabClassOf(const Hdf5Handle& object, std::string_view where)
{
    if (!hasAttribute(object, "MATLAB_class")) {
        return {};
    }
    const Hdf5Handle attribute(H5Aopen(object.id(), "MATLAB_class", H5P_DEFAULT), where);
    const Hdf5Handle type(H5Aget_type(attribute.id()), where);
    if (H5Tis_variable_str(type.id()) > 0) {
        char* text = nullptr;
        readAttribute(attribute, type.id(), static_cast<void*>(&text), where);
        const std::unique_ptr<char, herr_t (*)(void*)> owner(text, H5free_memory);
        return text ? text : "";
    }
    std::vector<char> text(H5Tget_size(type.id()) + 1);
    readAttribute(attribute, type.id(), text.data(), where);
    return text.data();
}

bool isNumericClass(std::string_view name)
{
    return name.empty() || name == "double" || name == "single" || name == "logical" || name.starts_with("int") ||
           name.starts_with("uint");
}

bool isSparseVariable(const Hdf5Handle& object)
{
    return hasAttribute(object, "MATLAB_sparse");
}

std::vector<Index> shapeOfVariable(const Hdf5Handle& object, std::string_view where)
{
    if (isSparseVariable(object)) {
        std::int64_t rows = 0;
        readAttribute({H5Aopen(object.id(), "MATLAB_sparse", H5P_DEFAULT), where}, H5T_NATIVE_INT64, &rows, where);
        const std::vector<Index> starts = shapeOfDataset(openHdf5Object(object, "jc", where), where);
        return {rows, starts.empty() ? 0 : std::ranges::max(starts) - 1};
    }
    if (hasAttribute(object, "MATLAB_empty")) { // Its elements are its sizes.
        return {0, 0};
    }
    const std::vector<Index> stored = shapeOfDataset(object, where);
    return {stored.rbegin(), stored.rend()};
}

SourcePtr readDenseVariable(const Hdf5Handle& dataset, const ArraySlice& slice, const std::string& source,
                            const Progress& progress)
{
    const std::size_t last = slice.first.size() - 1;
    const ArraySlice stored{{slice.first.rbegin(), slice.first.rend()},
                            {slice.counts.rbegin(), slice.counts.rend()},
                            last - slice.colAxis,
                            last - slice.rowAxis};
    return matrixOfColumns(slice, readDatasetSlice(dataset, stored, source, progress), source);
}

SourcePtr readSparseVariable(const Hdf5Handle& group, Index rows, Index cols, const std::string& source,
                             const Input& input)
{
    const auto require = [&](bool isSound) {
        if (!isSound) {
            throw InputError(fmt::format("{}: the indices of the sparse matrix are damaged", source));
        }
    };
    // A matrix of zeros has its column starts alone.
    const auto lengthOf = [&](const char* name) {
        return H5Lexists(group.id(), name, H5P_DEFAULT) > 0 ? lengthOfList(openHdf5Object(group, name, source), source)
                                                            : 0;
    };
    const auto read = [&](const char* name, const Interval& run) {
        return readFromList(openHdf5Object(group, name, source), run, source);
    };
    require(lengthOf("jc") == cols + 1);
    const std::vector<double> starts = read("jc", {0, cols + 1});
    const auto stored = static_cast<double>(std::min(lengthOf("ir"), lengthOf("data")));
    const auto isStart = [&](double start) { return start >= 0.0 && start <= stored; };
    require(std::ranges::all_of(starts, isStart) && std::ranges::is_sorted(starts));

    const auto end = static_cast<Index>(starts.back());
    const RowPart& part = input.options().part;
    const Interval own = part.of(rows);
    requireRoomToRead(source,
                      static_cast<double>(ceilDiv(end, part.parts)) * (EntryList::bytesPerEntry + bytesPerStoredEntry));
    EntryList entries;
    entries.reserve(end / part.parts);
    constexpr Index runLength = Index{1} << 20;
    std::int32_t col = 0;
    for (auto first = static_cast<Index>(starts.front()); first < end; first += runLength) {
        input.progress().report("Reading a sparse matrix", static_cast<double>(first) / starts.back());
        const Interval run{first, std::min(runLength, end - first)};
        const std::vector<double> rowOf = read("ir", run);
        const std::vector<double> values = read("data", run);
        for (Index at = 0; at < run.count; ++at) {
            while (static_cast<Index>(starts[col + 1]) <= first + at) {
                ++col;
            }
            require(rowOf[at] >= 0.0 && rowOf[at] < static_cast<double>(rows));
            const auto row = static_cast<std::int32_t>(rowOf[at]);
            requireFiniteElement(values[at], row, col, source);
            if (own.contains(row)) {
                entries.add({row, col, values[at]});
            }
        }
    }
    return matrixOfEntries(source, rows, cols, std::move(entries), input.progress());
}

bool isMatlab73(const Input& input)
{
    const std::string_view version = input.start().substr(std::min<std::size_t>(124, input.start().size()), 4);
    return version == std::string_view("\0\2IM", 4) || version == std::string_view("\2\0MI", 4);
}

OpenedSource readMatlab73(const Input& input)
{
    const std::filesystem::path fileName = input.plainFile("a MATLAB file");
    const std::unique_lock lock = lockHdf5();
    const Hdf5Handle file = openHdf5File(fileName, input.name());
    std::vector<NamedArray> arrays;
    std::vector<std::string> paths;
    forEachHdf5Object(input, file, [&](const std::string& path, const Hdf5Handle* object) {
        if (path.starts_with('#')) { // The contents of cells and objects.
            return false;
        }
        std::string name = path;
        std::ranges::replace(name, '/', '.');
        if (!object) {
            arrays.push_back(unreadableArray(name));
            paths.push_back(path);
            return false;
        }
        const std::string kind = matlabClassOf(*object, path);
        const bool isDense = H5Iget_type(object->id()) == H5I_DATASET && mayHoldNumbers(*object, path);
        if ((isDense || isSparseVariable(*object)) && isNumericClass(kind)) {
            arrays.push_back({name, shapeOfVariable(*object, path), Stacking::EitherEnd});
            paths.push_back(path);
            return false;
        }
        return kind.empty() || kind == "struct";
    });
    return readChosen(input, arrays, [&](std::size_t place, const std::string& source, std::string_view subscript) {
        const Hdf5Handle object = openHdf5Object(file, paths[place], source);
        const ArraySlice slice = sliceOf(source, shapeOfVariable(object, source), subscript, Stacking::EitherEnd);
        const auto readBand = [&](const ArraySlice& band) {
            return readDenseVariable(object, band, source, input.progress());
        };
        return OpenedSource{isSparseVariable(object)
                                ? readSparseVariable(object, slice.rows(), slice.cols(), source, input)
                                : readOwnBand(slice, input.options().part, readBand, input.progress()),
                            {}};
    });
}

} // namespace

const Reader matlab73Reader{isMatlab73, readMatlab73, Reader::Holds::NamedMatrices};

} // namespace spamm
