#include "compute/io/water_cell.h"

#include "compute/io/numpy/npy.h"
#include "compute/io/streams/zip_reader.h"

// C++20 has no #embed.
asm(".pushsection .rodata\n"
    "spammWaterCellStart: .incbin \"" SPAMM_WATER_CELL "\"\n"
    "spammWaterCellEnd:\n"
    ".popsection");

extern "C" [[gnu::visibility("hidden")]] const char spammWaterCellStart;
extern "C" [[gnu::visibility("hidden")]] const char spammWaterCellEnd;

namespace spamm {

WaterCell builtInWaterCell(WaterSpec::Matrix matrix)
{
    const auto read = [](const std::string& array) {
        return readNpy(*openZipMember({&spammWaterCellStart, &spammWaterCellEnd}, "the water cell", array + ".npy"),
                       {});
    };
    return {read("side").values.front(), read("atoms"), read("shifts"),
            read(matrix == WaterSpec::Matrix::Fock ? "fock" : "overlap")};
}

} // namespace spamm
