#include "compute/io/readers/hdf5/hdf5_storage.h"

#include "compute/core/errors.h"
#include "compute/io/readers/hdf5/hdf5_objects.h"
#include "compute/io/text/number_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>

namespace spamm {
namespace {

namespace fs = std::filesystem;

/// A folder that one of the library's environment variables gives. ${ORIGIN} is that of the dataset's file.
fs::path prefixFolder(std::string_view prefix, const Hdf5Handle& dataset)
{
    constexpr std::string_view origin = "${ORIGIN}";
    if (!prefix.starts_with(origin)) {
        return prefix;
    }
    return fs::absolute(fileNameOf(dataset)).parent_path() += prefix.substr(origin.size());
}

std::string_view environmentText(const char* name)
{
    const char* text = std::getenv(name); // NOLINT(concurrency-mt-unsafe): nothing of ours sets a variable
    return text ? text : "";
}

void requireRawFiles(const Hdf5Handle& dataset, const Hdf5Handle& creation, std::string_view where)
{
    const Hdf5Handle space(H5Dget_space(dataset.id()), where);
    const Hdf5Handle type(H5Dget_type(dataset.id()), where);
    hsize_t bytesLeft = H5Sget_simple_extent_npoints(space.id()) * H5Tget_size(type.id());
    for (int place = 0; place < H5Pget_external_count(creation.id()) && bytesLeft > 0; ++place) {
        std::array<char, PATH_MAX> name{};
        off_t offset = 0;
        hsize_t bytes = 0;
        H5Pget_external(creation.id(), place, name.size() - 1, name.data(), &offset, &bytes);
        bytes = std::min(bytes, bytesLeft);
        bytesLeft -= bytes;
        const fs::path file = prefixFolder(environmentText("HDF5_EXTFILE_PREFIX"), dataset) / name.data();
        std::error_code failure;
        const std::uintmax_t size = fs::file_size(file, failure);
        if (failure) {
            throw InputError(fmt::format("{}: the dataset keeps its numbers in {}, which cannot be read: {}; if that "
                                         "lies in another folder, give the folder as HDF5_EXTFILE_PREFIX",
                                         where, file.string(), failure.message()));
        }
        if (size < offset + bytes) {
            throw InputError(fmt::format("{}: the dataset keeps its numbers in {}, which is truncated: it has {} of "
                                         "{} bytes",
                                         where, file.string(), size, offset + bytes));
        }
    }
}

/// In the name of a source, %b counts a series that ends where one is missing, and %% is a percent sign.
std::string firstOfSeries(std::string name)
{
    for (std::size_t at = name.find('%'); at != std::string::npos; at = name.find('%', at + 1)) {
        name[at] = name[at + 1] == 'b' ? '0' : '%';
        name.erase(at + 1, 1);
    }
    return name;
}

/// In the order of the library's own search, which it does not offer by itself. Empty if there is none.
fs::path findSourceFile(fs::path name, const Hdf5Handle& dataset)
{
    if (name == ".") {
        return fileNameOf(dataset);
    }
    std::vector<fs::path> places;
    if (name.is_absolute()) {
        places.push_back(std::exchange(name, name.filename()));
    }
    for (const std::string_view prefix : wordsOf(environmentText("HDF5_VDS_PREFIX"), ":")) {
        places.push_back(prefixFolder(prefix, dataset) / name);
    }
    std::error_code ignored;
    const fs::path own = fileNameOf(dataset);
    places.insert(places.end(), {own.parent_path() / name, name, fs::canonical(own, ignored).parent_path() / name});
    const auto found = std::ranges::find_if(places, [&](const fs::path& place) { return fs::exists(place, ignored); });
    return found == places.end() ? fs::path() : *found;
}

bool touches(const Hdf5Handle& selection, const ArraySlice& slice)
{
    const std::vector<hsize_t> first(slice.first.begin(), slice.first.end());
    const std::vector<Index> end = slice.positionOf(slice.rows() - 1, slice.cols() - 1);
    const std::vector<hsize_t> last(end.begin(), end.end());
    // A selection without an end has no count, and cannot be intersected.
    return H5Sget_select_npoints(selection.id()) < 0 ||
           H5Sselect_intersect_block(selection.id(), first.data(), last.data()) != 0;
}

/// A source may have been written again, smaller.
bool coversMapping(const Hdf5Handle& source, const Hdf5Handle& creation, std::size_t mapping, std::string_view where)
{
    const Hdf5Handle space(H5Dget_space(source.id()), where);
    const Hdf5Handle filled(H5Pget_virtual_vspace(creation.id(), mapping), where);
    if (H5Sget_select_npoints(filled.id()) < 0) {
        return true;
    }
    const Hdf5Handle taken(H5Pget_virtual_srcspace(creation.id(), mapping), where);
    if (H5Sget_select_type(taken.id()) != H5S_SEL_HYPERSLABS) {
        return H5Sget_simple_extent_npoints(space.id()) >= H5Sget_select_npoints(filled.id());
    }
    std::array<hsize_t, H5S_MAX_RANK> sides{};
    std::array<hsize_t, H5S_MAX_RANK> first{};
    std::array<hsize_t, H5S_MAX_RANK> last{};
    const int rank = H5Sget_simple_extent_dims(space.id(), sides.data(), nullptr);
    H5Sget_select_bounds(taken.id(), first.data(), last.data());
    return rank == H5Sget_simple_extent_ndims(taken.id()) &&
           std::equal(last.begin(), last.begin() + std::max(rank, 0), sides.begin(), std::less());
}

// NOLINTNEXTLINE(misc-no-recursion): a source may be virtual itself, and the depth is limited
void requireSources(const Hdf5Handle& dataset, const ArraySlice* slice, std::string_view where, int depth)
{
    constexpr int deepest = 8;
    const Hdf5Handle creation(H5Dget_create_plist(dataset.id()), where);
    std::size_t mappings = 0;
    if (H5Pget_layout(creation.id()) != H5D_VIRTUAL || H5Pget_virtual_count(creation.id(), &mappings) < 0) {
        requireRawFiles(dataset, creation, where);
        return;
    }
    if (depth == deepest) {
        throw InputError(fmt::format("{}: too many virtual datasets lie within one another", where));
    }
    for (std::size_t mapping = 0; mapping < mappings; ++mapping) {
        if (slice != nullptr && !touches(Hdf5Handle(H5Pget_virtual_vspace(creation.id(), mapping), where), *slice)) {
            continue;
        }
        const auto nameFrom = [&](const auto& get) {
            return firstOfSeries(
                hdf5Text([&](char* text, std::size_t size) { return get(creation.id(), mapping, text, size); }));
        };
        const std::string fileName = nameFrom(H5Pget_virtual_filename);
        const std::string path = nameFrom(H5Pget_virtual_dsetname);
        const std::string ofSource =
            fmt::format("{}: the virtual dataset's source {}{}", where, fileName == "." ? "" : fileName + ':', path);
        const fs::path found = findSourceFile(fileName, dataset);
        if (found.empty()) {
            throw InputError(fmt::format("{} is missing; put its file beside this one", ofSource));
        }
        const Hdf5Handle file = openHdf5File(found, ofSource);
        if (H5Lexists(file.id(), path.c_str(), H5P_DEFAULT) <= 0) {
            throw InputError(fmt::format("{} is missing from its file", ofSource));
        }
        const Hdf5Handle source = openHdf5Object(file, path, ofSource);
        if (!coversMapping(source, creation, mapping, ofSource)) {
            throw InputError(fmt::format("{} is smaller than the part that is taken from it", ofSource));
        }
        requireSources(source, nullptr, depth == 0 ? std::string_view(ofSource) : where, depth + 1);
    }
}

} // namespace

void requireStoredData(const Hdf5Handle& dataset, const ArraySlice* slice, std::string_view where)
{
    requireSources(dataset, slice, where, 0);
}

} // namespace spamm
