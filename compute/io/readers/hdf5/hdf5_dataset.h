#pragma once

#include "compute/core/progress.h"
#include "compute/io/numpy/array_slice.h"
#include "compute/io/readers/hdf5/hdf5_handle.h"

#include <vector>

// Every failure throws InputError, which `where` opens.
namespace spamm {

/// As h5py and h5dump show it.
std::vector<Index> shapeOfDataset(const Hdf5Handle& dataset, std::string_view where);

/// Not text, and no references to other objects.
bool mayHoldNumbers(const Hdf5Handle& dataset, std::string_view where);

/// The elements of a slice, row by row. They need not be finite.
std::vector<double> readDatasetSlice(const Hdf5Handle& dataset, const ArraySlice& slice, std::string_view where,
                                     const Progress& progress);

/// A list lies along the longest axis of its dataset.
Index lengthOfList(const Hdf5Handle& dataset, std::string_view where);

/// The run is within the list, and not empty.
std::vector<double> readFromList(const Hdf5Handle& dataset, const Interval& run, std::string_view where);

} // namespace spamm
