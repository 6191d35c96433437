// The datasets of two dimensions in an HDF5 file, in the order of rows and columns that h5py and h5dump show.

#include "compute/core/large_vector.h"
#include "compute/io/read_limits.h"
#include "compute/io/readers/hdf5_lock.h"
#include "compute/io/readers/matrix_choice.h"
#include "compute/matrix/dense_source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hdf5.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace spamm {
namespace {

/// The innermost of the errors that the library has just stacked up.
[[noreturn]] void fail(std::string_view where)
{
    std::array<char, 256> cause{};
    const auto keepInnermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
        if (depth == 0 && error->desc) {
            std::string_view(error->desc).copy(static_cast<char*>(text), sizeof cause - 1);
        }
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keepInnermost, cause.data());
    throw InputError(
        fmt::format("{}: the HDF5 file is damaged, or needs a newer libhdf5 or a filter that is not installed: {}",
                    where, cause.data()));
}

class Handle {
public:
    Handle(hid_t id, std::string_view where) : m_id(id)
    {
        if (id < 0) {
            fail(where);
        }
    }

    ~Handle() { H5Idec_ref(m_id); }
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;

    hid_t id() const { return m_id; }

private:
    hid_t m_id;
};

/// Soft and external links are not followed.
std::vector<std::string> objectPaths(const Handle& file, std::string_view where)
{
    std::vector<std::string> paths;
    const auto add = [](hid_t, const char* path, const H5L_info_t* link, void* list) noexcept -> herr_t {
        if (link->type == H5L_TYPE_HARD) {
            static_cast<std::vector<std::string>*>(list)->emplace_back(path);
        }
        return 0;
    };
    if (H5Lvisit(file.id(), H5_INDEX_NAME, H5_ITER_INC, add, &paths) < 0) {
        fail(where);
    }
    return paths;
}

H5T_class_t classOf(const Handle& dataset, std::string_view where)
{
    return H5Tget_class(Handle(H5Dget_type(dataset.id()), where).id());
}

std::vector<Index> shapeOf(const Handle& dataset, std::string_view where)
{
    std::array<hsize_t, H5S_MAX_RANK> sides{};
    const int rank = H5Sget_simple_extent_dims(Handle(H5Dget_space(dataset.id()), where).id(), sides.data(), nullptr);
    return {sides.begin(), sides.begin() + std::max(rank, 0)};
}

std::vector<NamedArray> datasetsOf(const Handle& file, std::string_view where)
{
    std::vector<NamedArray> datasets;
    for (const std::string& path : objectPaths(file, where)) {
        const Handle object(H5Oopen(file.id(), path.c_str(), H5P_DEFAULT), where);
        if (H5Iget_type(object.id()) == H5I_DATASET && classOf(object, where) != H5T_STRING) {
            datasets.push_back({path, shapeOf(object, where)});
        }
    }
    return datasets;
}

/// Whole chunks, so that none is decompressed twice.
Index rowsPerRead(const Handle& dataset, Index cols, std::string_view where)
{
    const Handle layout(H5Dget_create_plist(dataset.id()), where);
    std::array<hsize_t, 2> chunk{1, 1};
    if (H5Pget_layout(layout.id()) == H5D_CHUNKED) {
        H5Pget_chunk(layout.id(), 2, chunk.data());
    }
    return roundUp(ceilDiv(Index{1} << 21, cols), std::max(static_cast<Index>(chunk[0]), Index{1}));
}

SourcePtr readDataset(const Handle& dataset, const std::string& source, const Progress& progress)
{
    const std::vector<Index> shape = shapeOf(dataset, source);
    if (shape.size() != 2) {
        throw InputError(fmt::format("{}: the HDF5 dataset has shape ({}), but a matrix has two dimensions", source,
                                     fmt::join(shape, ", ")));
    }
    if (const H5T_class_t kind = classOf(dataset, source);
        kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM) {
        throw InputError(fmt::format("{}: the HDF5 dataset is complex or holds records; save real numbers", source));
    }
    const Index rows = shape[0];
    const Index cols = shape[1];
    requireReadableShape(source, rows, cols);
    requireRoomToRead(source, static_cast<double>(rows * cols) * sizeof(double));

    std::vector<double> values;
    reserveLarge(values, rows * cols);
    const Handle inFile(H5Dget_space(dataset.id()), source);
    const Index step = rowsPerRead(dataset, cols, source);
    for (Index row = 0; row < rows; row += step) {
        progress.report("Reading a dataset", static_cast<double>(row) / static_cast<double>(rows));
        const std::array<hsize_t, 2> first{static_cast<hsize_t>(row), 0};
        const std::array<hsize_t, 2> count{static_cast<hsize_t>(std::min(step, rows - row)),
                                           static_cast<hsize_t>(cols)};
        values.resize(values.size() + count[0] * count[1]);
        const Handle inMemory(H5Screate_simple(2, count.data(), nullptr), source);
        if (H5Sselect_hyperslab(inFile.id(), H5S_SELECT_SET, first.data(), nullptr, count.data(), nullptr) < 0 ||
            H5Dread(dataset.id(), H5T_NATIVE_DOUBLE, inMemory.id(), inFile.id(), H5P_DEFAULT, &values[row * cols]) <
                0) {
            fail(source);
        }
    }
    if (const Index bad = std::ranges::find_if_not(values, [](double x) { return std::isfinite(x); }) - values.begin();
        bad < rows * cols) {
        throw InputError(fmt::format("{}: element [{}, {}] is not a finite number", source, bad / cols, bad % cols));
    }
    return std::make_shared<DenseSource>(source, Grid<double>(rows, cols, std::move(values)));
}

/// The signature may follow a block of the user's, of 512 bytes or a higher power of two.
bool isHdf5(const Input& input)
{
    for (std::size_t place = 0; place < input.start().size(); place = std::max<std::size_t>(512, 2 * place)) {
        if (input.start().substr(place).starts_with("\x89HDF\r\n\x1A\n")) {
            return true;
        }
    }
    return false;
}

OpenedSource readHdf5(const Input& input)
{
    const std::filesystem::path path = input.plainFile("an HDF5 file");
    const std::scoped_lock lock(hdf5Mutex);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); // It would print its errors.
    const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), input.name());
    const std::vector<NamedArray> datasets = datasetsOf(file, input.name());
    return readChosen(input, datasets, [&](std::size_t place, const std::string& source) -> OpenedSource {
        const Handle dataset(H5Dopen2(file.id(), datasets[place].name.c_str(), H5P_DEFAULT), source);
        return {readDataset(dataset, source, input.progress()), {}};
    });
}

} // namespace

const Reader hdf5Reader{isHdf5, readHdf5, Reader::Holds::NamedMatrices};

} // namespace spamm
