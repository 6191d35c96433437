#pragma once

#include "compute/mpi/post.h"

namespace spamm::mpi {

/// Each rank packs into an outbox on its GPU, from which the ranks of its machine copy what is theirs. The bytes for
/// other machines go to MPI as they lie if that can take them, and otherwise through pinned memory.
///
/// It serves the present call of the ranks, which keeps it until its end.
std::shared_ptr<Post> makeGpuPost(Ranks& ranks, std::unique_ptr<GpuBuffers> buffers);

} // namespace spamm::mpi
