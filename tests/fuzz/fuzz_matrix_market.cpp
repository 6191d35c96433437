#include "compute/io/text/matrix_market.h"
#include "tests/fuzz/fuzz_support.h"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    spamm::test::MemoryStream stream({data, size});
    spamm::test::requireSoundOrRefused([&] { return spamm::readMatrixMarket(stream, {}).source; });
    return 0;
}
