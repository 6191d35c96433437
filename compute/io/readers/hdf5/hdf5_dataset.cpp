#include "compute/io/readers/hdf5/hdf5_dataset.h"

#include "compute/core/errors.h"
#include "compute/core/large_vector.h"
#include "compute/io/read_limits.h"
#include "compute/io/readers/hdf5/hdf5_storage.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace spamm {
namespace {

H5T_class_t typeClassOf(const Hdf5Handle& dataset, std::string_view where)
{
    return H5Tget_class(Hdf5Handle(H5Dget_type(dataset.id()), where).id());
}

void requireRealNumbers(const Hdf5Handle& dataset, std::string_view where)
{
    if (const H5T_class_t kind = typeClassOf(dataset, where);
        kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM) {
        throw InputError(fmt::format("{}: the dataset is complex or holds records; save real numbers", where));
    }
}

/// Whole chunks, so that none is decompressed twice.
Index rowsPerRead(const Hdf5Handle& dataset, const ArraySlice& slice, std::string_view where)
{
    const Hdf5Handle creation(H5Dget_create_plist(dataset.id()), where);
    std::array<hsize_t, H5S_MAX_RANK> chunk{};
    if (H5Pget_layout(creation.id()) == H5D_CHUNKED) {
        H5Pget_chunk(creation.id(), H5S_MAX_RANK, chunk.data());
    }
    return roundUp(ceilDiv(Index{1} << 21, slice.cols()), std::max(static_cast<Index>(chunk[slice.rowAxis]), Index{1}));
}

/// A filter that is not installed matters only if a chunk has gone through it, which only reading tells.
[[noreturn]] void failToRead(const Hdf5Handle& dataset, std::string_view where)
{
    const hid_t errors = H5Eget_current_stack();
    const Hdf5Handle creation(H5Dget_create_plist(dataset.id()), where);
    for (int place = 0; place < H5Pget_nfilters(creation.id()); ++place) {
        std::array<char, 64> name{};
        const H5Z_filter_t filter =
            H5Pget_filter2(creation.id(), place, nullptr, nullptr, nullptr, name.size() - 1, name.data(), nullptr);
        if (H5Zfilter_avail(filter) <= 0) {
            H5Eclose_stack(errors);
            throw InputError(fmt::format("{}: the dataset is compressed with the HDF5 filter {} ({}), which is not "
                                         "installed; save it with gzip, or set HDF5_PLUGIN_PATH",
                                         where, filter, name.data()));
        }
    }
    H5Eset_current_stack(errors);
    failHdf5(where);
}

} // namespace

std::vector<Index> shapeOfDataset(const Hdf5Handle& dataset, std::string_view where)
{
    std::array<hsize_t, H5S_MAX_RANK> sides{};
    const Hdf5Handle space(H5Dget_space(dataset.id()), where);
    const int rank = H5Sget_simple_extent_dims(space.id(), sides.data(), nullptr);
    return {sides.begin(), sides.begin() + std::max(rank, 0)};
}

bool mayHoldNumbers(const Hdf5Handle& dataset, std::string_view where)
{
    const H5T_class_t kind = typeClassOf(dataset, where);
    return kind != H5T_STRING && kind != H5T_REFERENCE;
}

std::vector<double> readDatasetSlice(const Hdf5Handle& dataset, const ArraySlice& slice, std::string_view where,
                                     const Progress& progress)
{
    requireRealNumbers(dataset, where);
    const Index rows = slice.rows();
    const Index cols = slice.cols();
    requireRoomToRead(where, static_cast<double>(rows * cols) * sizeof(double));
    requireStoredData(dataset, &slice, where);

    std::vector<double> values;
    reserveLarge(values, rows * cols);
    std::vector<hsize_t> first(slice.first.begin(), slice.first.end());
    std::vector<hsize_t> counts(slice.counts.begin(), slice.counts.end());
    const Hdf5Handle inFile(H5Dget_space(dataset.id()), where);
    const Index step = rowsPerRead(dataset, slice, where);
    for (Index row = 0; row < rows; row += step) {
        progress.report("Reading a dataset", static_cast<double>(row) / static_cast<double>(rows));
        first[slice.rowAxis] = slice.first[slice.rowAxis] + row;
        counts[slice.rowAxis] = std::min(step, rows - row);
        values.resize(std::min(row + step, rows) * cols);
        const Hdf5Handle inMemory(H5Screate_simple(static_cast<int>(counts.size()), counts.data(), nullptr), where);
        double* out = &values[row * cols];
        if (H5Sselect_hyperslab(inFile.id(), H5S_SELECT_SET, first.data(), nullptr, counts.data(), nullptr) < 0 ||
            H5Dread(dataset.id(), H5T_NATIVE_DOUBLE, inMemory.id(), inFile.id(), H5P_DEFAULT, out) < 0) {
            failToRead(dataset, where);
        }
    }
    return values;
}

Index lengthOfList(const Hdf5Handle& dataset, std::string_view where)
{
    const std::vector<Index> shape = shapeOfDataset(dataset, where);
    return shape.empty() || std::ranges::min(shape) == 0 ? 0 : std::ranges::max(shape);
}

std::vector<double> readFromList(const Hdf5Handle& dataset, const Interval& run, std::string_view where)
{
    const std::vector<Index> shape = shapeOfDataset(dataset, where);
    const std::size_t axis = std::ranges::max_element(shape) - shape.begin();
    // As a slice it is a column, whose one element in each row is counted along an axis past the dataset's own.
    ArraySlice slice{std::vector<Index>(shape.size() + 1), std::vector<Index>(shape.size() + 1, 1), axis, shape.size()};
    slice.first[axis] = run.first;
    slice.counts[axis] = run.count;
    return readDatasetSlice(dataset, slice, where, {});
}

} // namespace spamm
