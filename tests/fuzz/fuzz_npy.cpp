#include "compute/io/numpy/npy.h"
#include "tests/fuzz/fuzz_support.h"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    spamm::test::MemoryStream stream({data, size});
    spamm::test::requireSoundOrRefused(
        [&] { return spamm::readNpyMatrix(stream, spamm::readNpyHeader(stream), "", {}); });
    return 0;
}
