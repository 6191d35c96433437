#include "compute/io/readers/hdf5/hdf5_handle.h"

#include "compute/core/errors.h"

#include <fmt/format.h>

#include <array>
#include <cerrno>

namespace spamm {
namespace {

/// The library has no code of its own for a lock, nor for a writer's mark, so its words tell.
std::string explainedHdf5Error(std::string_view error)
{
    const auto says = [&](std::string_view words) { return error.find(words) != std::string_view::npos; };
    if (says("unable to lock") && says(fmt::format("errno = {},", EWOULDBLOCK))) {
        return "the HDF5 file is locked by a program that has it open for writing; close it there, or read a copy";
    }
    if (says("unable to lock")) {
        return "the file system cannot lock the HDF5 file; set HDF5_USE_FILE_LOCKING=FALSE";
    }
    if (says("already open for write")) {
        return "the HDF5 file is marked as open for writing; close it in the program that writes it, or if that has "
               "ended, remove the mark with h5clear -s";
    }
    return fmt::format("the HDF5 file is damaged, or needs a newer libhdf5: {}", error);
}

} // namespace

std::unique_lock<std::mutex> lockHdf5()
{
    static std::mutex mutex;
    std::unique_lock lock(mutex);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    return lock;
}

void failHdf5(std::string_view where)
{
    std::array<char, 256> innermost{};
    const auto keepInnermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
        if (depth == 0 && error->desc) {
            std::string_view(error->desc).copy(static_cast<char*>(text), sizeof innermost - 1);
        }
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keepInnermost, innermost.data());
    throw InputError(fmt::format("{}: {}", where, explainedHdf5Error(innermost.data())));
}

Hdf5Handle::Hdf5Handle(hid_t id, std::string_view where) : m_id(id)
{
    if (id < 0) {
        failHdf5(where);
    }
}

Hdf5Handle::~Hdf5Handle()
{
    if (m_id >= 0) {
        H5Idec_ref(m_id);
    }
}

Hdf5Handle openHdf5File(const std::filesystem::path& path, std::string_view where)
{
    return {H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), where};
}

std::string fileNameOf(const Hdf5Handle& object)
{
    return hdf5Text([&](char* text, std::size_t size) { return H5Fget_name(object.id(), text, size); });
}

} // namespace spamm
