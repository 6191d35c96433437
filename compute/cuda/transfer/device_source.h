#pragma once

#include "compute/cuda/kernels/transfer/entries.h"
#include "compute/cuda/runtime/runtime.h"
#include "compute/sources/matrix_source.h"

#include <memory>
#include <span>

namespace spamm::cuda {

/// Brings quarters of a source onto the device, as doubles. Generators and im2col are evaluated there,
/// compressed rows are spread out there, and a matrix that is there already is read in place.
class DeviceSource {
public:
    virtual ~DeviceSource() = default;

    /// Waits for the stream's earlier work, so that a stop has little to wait for, and then queues the filling of the
    /// batch. `places` is the host's copy of the batch's.
    virtual void fill(const QuarterBatch& batch, std::span<const QuarterPlace> places) = 0;
};

/// For batches of up to so many quarters. The source and the stream must outlive it.
std::unique_ptr<DeviceSource> deviceSource(const MatrixSource& source, Index mostQuarters, const Stream& stream);

} // namespace spamm::cuda
