// The datasets of an HDF5 file, in the order of rows and columns that h5py and h5dump show.

#include "compute/io/own_band.h"
#include "compute/io/readers/hdf5/hdf5_dataset.h"
#include "compute/io/readers/hdf5/hdf5_objects.h"
#include "compute/io/readers/hdf5/hdf5_storage.h"
#include "compute/io/readers/matrix_choice.h"
#include "compute/sources/dense_source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

std::vector<NamedArray> datasetsOf(const Input& input, const Hdf5Handle& file)
{
    std::vector<NamedArray> datasets;
    forEachHdf5Object(input, file, [&](const std::string& path, const Hdf5Handle* object) {
        if (!object) {
            datasets.push_back(unreadableArray(path));
        } else if (H5Iget_type(object->id()) == H5I_DATASET && mayHoldNumbers(*object, path)) {
            datasets.push_back({path, shapeOfDataset(*object, path)});
        }
        return true;
    });
    return datasets;
}

SourcePtr readBand(const Hdf5Handle& dataset, const ArraySlice& slice, const std::string& source,
                   const Progress& progress)
{
    std::vector<double> values = readDatasetSlice(dataset, slice, source, progress);
    if (const Index bad = std::ranges::find_if_not(values, [](double x) { return std::isfinite(x); }) - values.begin();
        bad < std::ssize(values)) {
        throw InputError(fmt::format("{}: element [{}] is not a finite number", source,
                                     fmt::join(slice.positionOf(bad / slice.cols(), bad % slice.cols()), ", ")));
    }
    return std::make_shared<DenseSource>(source, Grid<double>(slice.rows(), slice.cols(), std::move(values)));
}

SourcePtr readDataset(const Hdf5Handle& dataset, const std::string& source, std::string_view subscript,
                      const Input& input)
{
    const std::vector<Index> shape = shapeOfDataset(dataset, source);
    if (std::ranges::count(shape, 0) > 0) { // One that grows with its sources is empty without them.
        requireStoredData(dataset, nullptr, source);
    }
    const auto read = [&](const ArraySlice& band) { return readBand(dataset, band, source, input.progress()); };
    return readOwnBand(sliceOf(source, shape, subscript), input.options().part, read, input.progress());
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
    const std::unique_lock lock = lockHdf5();
    const Hdf5Handle file = openHdf5File(path, input.name());
    const std::vector<NamedArray> datasets = datasetsOf(input, file);
    return readChosen(input, datasets, [&](std::size_t place, const std::string& source, std::string_view subscript) {
        const Hdf5Handle dataset = openHdf5Object(file, datasets[place].name, source);
        return OpenedSource{readDataset(dataset, source, subscript, input), {}};
    });
}

} // namespace

const Reader hdf5Reader{isHdf5, readHdf5, Reader::Holds::NamedMatrices};

} // namespace spamm
