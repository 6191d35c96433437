#include "compute/io/readers/reader.h"
#include "tests/fuzz/fuzz_support.h"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    // The length picks the options, so that an input stays a file that anyone can open.
    using Presence = spamm::ReadOptions::Presence;
    const spamm::ReadOptions options{.header = static_cast<Presence>(size % 3),
                                     .rowLabels = static_cast<Presence>(size / 3 % 3)};
    spamm::test::MemoryStream stream({data, size});
    spamm::test::requireSoundOrRefused([&] { return spamm::readMatrix({stream, "", options, {}}).source; });
    return 0;
}
