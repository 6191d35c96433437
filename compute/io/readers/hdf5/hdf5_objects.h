#pragma once

#include "compute/io/readers/hdf5/hdf5_handle.h"
#include "compute/io/readers/reader.h"

#include <functional>
#include <string>

// The groups and datasets of an HDF5 file.
namespace spamm {

/// Follows links. Throws InputError, which names the target of one that leads nowhere.
Hdf5Handle openHdf5Object(const Hdf5Handle& file, const std::string& path, std::string_view where);

/// Gets null for an object that cannot be opened. Returns whether to go into it, if it is a group.
using Hdf5Visitor = std::function<bool(const std::string& path, const Hdf5Handle* object)>;

/// An object that several links lead to is visited once, and again by a path that the input's choice starts with.
void forEachHdf5Object(const Input& input, const Hdf5Handle& file, const Hdf5Visitor& visit);

} // namespace spamm
