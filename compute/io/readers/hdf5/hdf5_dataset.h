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

/// All elements, in the order of the file.
std::vector<double> readWholeDataset(const Hdf5Handle& dataset, std::string_view where);

} // namespace spamm
