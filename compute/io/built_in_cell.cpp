#include "compute/io/built_in_cell.h"

#include "compute/io/numpy/npy.h"
#include "compute/io/streams/zip_reader.h"

#include <fmt/format.h>

// C++20 has no #embed.
asm(".pushsection .rodata\n"
    "spammCellsStart: .incbin \"" SPAMM_CELLS "\"\n"
    "spammCellsEnd:\n"
    ".popsection");

extern "C" [[gnu::visibility("hidden")]] const char spammCellsStart;
extern "C" [[gnu::visibility("hidden")]] const char spammCellsEnd;

namespace spamm {

PeriodicCell builtInCell(const Material& material, BoxSpec::Matrix matrix)
{
    const auto read = [&](std::string_view array) {
        const std::string member = fmt::format("{}-{}/{}.npy", material.generator, material.basis, array);
        return readNpy(*openZipMember({&spammCellsStart, &spammCellsEnd}, "the built-in cells", member), {});
    };
    const Tensor sides = read("sides");
    return {{sides.values[0], sides.values[1], sides.values[2]},
            read("atoms"),
            read("shifts"),
            read(matrix == BoxSpec::Matrix::Fock ? "fock" : "overlap")};
}

} // namespace spamm
