#include "compute/cpu/open_blas_library.h"

#include "compute/core/memory.h"
#include "compute/core/parallel.h"
#include "compute/cpu/kernels.h"
#include "compute/cpu/open_blas.h"

#include <dlfcn.h>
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
    static OpenBlas routines{};
    decltype(&openblas_get_config) config = nullptr;
    decltype(&openblas_get_corename) kernel = nullptr;
    void* library = dlopen(SPAMM_OPENBLAS_FILE, RTLD_NOW | RTLD_LOCAL);
    const auto find = [library]<typename Routine>(Routine& routine, const char* name) {
        routine = reinterpret_cast<Routine>(dlsym(library, name));
        return routine != nullptr;
    };
    if (!library || !find(routines.threads, "openblas_get_num_threads") || !find(routines.sgemm, "cblas_sgemm") ||
        !find(routines.dgemm, "cblas_dgemm") || !find(routines.ssyrk, "cblas_ssyrk") ||
        !find(routines.dsyrk, "cblas_dsyrk") || !find(routines.dsyevd, "dsyevd_") ||
        !find(routines.dsygvd, "dsygvd_") || !find(config, "openblas_get_config") ||
        !find(kernel, "openblas_get_corename")) {
        // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message for each thread
        return {nullptr, fmt::format("OpenBLAS (not loaded: {})", dlerror())};
    }
    const std::string_view words = config();
    return {&routines, fmt::format("{} ({})", words.substr(0, words.find(' ', words.find(' ') + 1)),
                                   describeKernel(kernel(), kernels().instructionSet))};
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
    const Index buffers = openBlasCallBytes + std::max(threadCount() - routines->threads(), 0) * openBlasBufferBytes;
    return bytes <= static_cast<double>(reservableHostBytes() - buffers) ? routines : nullptr;
}

std::string openBlasName()
{
    return loadedOpenBlas().name;
}

} // namespace spamm::cpu
