#include "compute/io/npz.h"
#include "tests/fuzz/fuzz_support.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    // libzip wants a file.
    static const int file = memfd_create("input", 0);
    if (ftruncate(file, 0) != 0 || std::cmp_not_equal(pwrite(file, data, size, 0), size)) {
        std::abort();
    }
    spamm::test::requireSoundOrRefused([] { return spamm::readNpz("/proc/self/fd/" + std::to_string(file), {}); });
    return 0;
}
