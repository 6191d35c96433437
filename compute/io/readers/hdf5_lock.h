#pragma once

#include <mutex>

namespace spamm {

/// libhdf5 is not always built for threads, and matio calls it too.
inline std::mutex hdf5Mutex;

} // namespace spamm
