#pragma once

#include "compute/cuda/runtime.h"
#include "compute/matrix/matrix_source.h"

#include <memory>

namespace spamm::cuda {

/// Brings blocks of a source onto the device, as doubles. Generators and im2col are evaluated there.
class DeviceSource {
public:
    virtual ~DeviceSource() = default;

    /// Queues the filling of block.rows × block.cols entries, with no gaps between the rows.
    virtual void fill(const Block& block, double* panel) = 0;
};

/// The source and the stream must outlive it.
std::unique_ptr<DeviceSource> deviceSource(const MatrixSource& source, const Stream& stream);

} // namespace spamm::cuda
