#include "compute/core/shared_library.h"

#include "compute/core/errors.h"

#include <dlfcn.h>
#include <fmt/format.h>

namespace spamm {
namespace {

void* requireLoaded(void* address)
{
    if (!address) {
        // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message for each thread
        throw DeviceError(fmt::format("a library cannot be loaded: {}", dlerror()));
    }
    return address;
}

} // namespace

SharedLibrary::SharedLibrary(std::string_view name, int majorVersion)
    : m_handle(requireLoaded(dlopen(fmt::format("{}.so.{}", name, majorVersion).c_str(), RTLD_LAZY)))
{
}

void* SharedLibrary::addressOf(const char* function) const
{
    return requireLoaded(dlsym(m_handle, function));
}

} // namespace spamm
