#include "compute/io/open_source.h"
#include "tests/fuzz/fuzz_support.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    // Zip and HDF5 are read from files alone.
    static const int file = memfd_create("input", 0);
    if (ftruncate(file, 0) != 0 || std::cmp_not_equal(pwrite(file, data, size, 0), size)) {
        std::abort();
    }
    spamm::test::requireSoundOrRefused(
        [] { return spamm::openSource("/proc/self/fd/" + std::to_string(file), {}, {}).source; });
    return 0;
}
