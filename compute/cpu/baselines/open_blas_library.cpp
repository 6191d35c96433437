#include "compute/cpu/baselines/open_blas_library.h"

#include "compute/core/memory.h"
#include "compute/core/parallel.h"
#include "compute/cpu/baselines/open_blas.h"
#include "compute/cpu/kernels.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

namespace spamm::cpu {
namespace {

constexpr Index openBlasBufferBytes = Index{129} << 20;
constexpr Index openBlasCodeBytes = Index{64} << 20;

/// Beside those of the threads, for the routine that is called and one that it calls in turn.
constexpr Index openBlasCallBytes = 2 * openBlasBufferBytes;

struct LoadedOpenBlas {
    const OpenBlas* routines = nullptr;
    std::string name;
};

LoadedOpenBlas loadOpenBlas()
{
    if (reservableHostBytes() < openBlasCodeBytes + threadCount() * openBlasBufferBytes + openBlasCallBytes) {
        return {nullptr, "OpenBLAS (not loaded: its buffers exceed ulimit -v)"};
    }
    try {
        static const OpenBlas library;
        const std::string_view words = library.openblas_get_config();
        return {&library, fmt::format("{} ({})", words.substr(0, words.find(' ', words.find(' ') + 1)),
                                      describeKernel(library.openblas_get_corename(), kernels().instructionSet))};
    } catch (const DeviceError& error) {
        return {nullptr, fmt::format("OpenBLAS ({})", error.what())};
    }
}

/// After a failure it tries again, since memory may have been freed.
LoadedOpenBlas loadedOpenBlas()
{
    static std::mutex mutex;
    static LoadedOpenBlas loaded;
    const std::scoped_lock lock(mutex);
    if (!loaded.routines) {
        loaded = loadOpenBlas();
    }
    return loaded;
}

} // namespace

OpenBlas::OpenBlas() : SharedLibrary(SPAMM_OPENBLAS, 0) {}

const OpenBlas* openBlasWithRoomFor(double bytes)
{
    if (bytes > static_cast<double>(availableHostBytes())) {
        return nullptr;
    }
    const OpenBlas* routines = loadedOpenBlas().routines;
    if (!routines) {
        return nullptr;
    }
    // It starts with no more threads than cores, and adds the buffers of further ones in its first call.
    const Index buffers =
        openBlasCallBytes + std::max(threadCount() - routines->openblas_get_num_threads(), 0) * openBlasBufferBytes;
    return bytes <= static_cast<double>(reservableHostBytes() - buffers) ? routines : nullptr;
}

std::string openBlasName()
{
    return loadedOpenBlas().name;
}

} // namespace spamm::cpu
