#pragma once

#include "compute/mpi/spread_matrix.h"

namespace spamm::mpi {

// As the calls of a Device, on all ranks together. The figures of a result are those of this rank's band.

void multiplyAddBands(const std::shared_ptr<Crew>& crew, const DeviceMatrix& a, const DeviceMatrix& b,
                      const ProductOptions& options, const Combination& combination, DeviceResult& work,
                      DeviceResult& result, const Progress& progress);

void combineBands(const std::shared_ptr<Crew>& crew, const Combination& combination, DeviceResult& result,
                  const Progress& progress);

double innerProductOfBands(const Crew& crew, const DeviceMatrix& a, const DeviceMatrix& b, const Progress& progress);

/// Of this rank's band of `approx` against the product in fp64, which is formed in so many slices of rows.
ErrorSums compareBands(const std::shared_ptr<Crew>& crew, const DeviceMatrix& approx, const DeviceMatrix& a,
                       const DeviceMatrix& b, double threshold, Index slices, const Progress& progress);

} // namespace spamm::mpi
