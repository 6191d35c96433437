#pragma once

#include "compute/io/numpy/array_slice.h"
#include "compute/io/readers/hdf5/hdf5_handle.h"

namespace spamm {

/// A dataset may keep its numbers in other datasets or in raw files. libhdf5 reads zeros where those are missing or
/// too short, so this throws InputError, naming them. The slice is null for all of the dataset.
void requireStoredData(const Hdf5Handle& dataset, const ArraySlice* slice, std::string_view where);

} // namespace spamm
