#include "compute/io/npz.h"

#include "compute/io/npy.h"
#include "compute/io/number_text.h"
#include "compute/io/scipy_sparse.h"
#include "compute/io/zip_reader.h"

#include <fmt/core.h>

#include <algorithm>

namespace spamm {

SourcePtr readNpz(const std::filesystem::path& path, const Progress& progress)
{
    std::vector<std::string> arrays = zipMembers(path);
    std::erase_if(arrays, [](const std::string& member) { return !member.ends_with(".npy"); });
    if (std::ranges::count(arrays, "format.npy") > 0 && std::ranges::count(arrays, "shape.npy") > 0) {
        return readScipySparse(path, progress);
    }
    if (arrays.empty()) {
        throw InputError(fmt::format(
            "{}: the zip archive holds no NumPy array; export a spreadsheet as CSV, and unpack any other archive",
            path.string()));
    }
    if (arrays.size() > 1) {
        throw InputError(fmt::format("{}: the archive holds {} arrays, among them {} and {}; save the matrix alone",
                                     path.string(), arrays.size(), excerpt(arrays[0]), excerpt(arrays[1])));
    }
    return readNpyMatrix(*openZipMember(path, arrays.front()), progress);
}

} // namespace spamm
