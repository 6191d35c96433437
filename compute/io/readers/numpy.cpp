// NumPy's .npy, and the .npz of numpy.savez and scipy.sparse.save_npz.

#include "compute/io/archive_reader.h"
#include "compute/io/matrix_writer.h"
#include "compute/io/npy.h"
#include "compute/io/npy_header.h"
#include "compute/io/readers/matrix_choice.h"
#include "compute/io/scipy_sparse.h"
#include "compute/io/zip_reader.h"

#include <algorithm>

namespace spamm {
namespace {

constexpr std::string_view extension = ".npy";

bool isNpy(const Input& input)
{
    return input.start().starts_with(npyMagic) || matrixFormatOf(input.name()) == MatrixFormat::Npy;
}

OpenedSource readOneArray(const Input& input)
{
    return {readNpyMatrix(input.stream(), input.progress()), {}};
}

bool isNpz(const Input& input)
{
    if (!input.start().starts_with("PK\3\4") || !input.stream().isPlainFile()) {
        return false;
    }
    return std::ranges::all_of(zipMembers(input.name()),
                               [](const std::string& one) { return one.ends_with(extension); });
}

std::vector<NamedArray> arraysOf(const std::filesystem::path& file)
{
    std::vector<NamedArray> arrays;
    const auto archive = std::make_shared<ArchiveReader>(file);
    while (const std::optional<std::string> member = archive->nextFile()) {
        const NpyHeader header = readNpyHeader(*ArchiveReader::openPresentFile(archive, file.string()));
        // A pickled sparse matrix has no shape, and must not pass for a scalar beside the matrix.
        const bool isPickle = header.dtype.starts_with("|O");
        arrays.push_back({member->substr(0, member->size() - extension.size()),
                          isPickle ? std::nullopt : std::optional(header.shape)});
    }
    return arrays;
}

OpenedSource readNpz(const Input& input)
{
    const std::filesystem::path file = input.name();
    const std::vector<NamedArray> arrays = arraysOf(file);
    const auto holds = [&](std::string_view name) { return std::ranges::count(arrays, name, &NamedArray::name) > 0; };
    if (holds("format") && holds("shape") && holds("data")) {
        if (!input.choice().empty()) {
            input.fail("the file holds one sparse matrix, which has no name; give the file alone");
        }
        return {readScipySparse(file, input.progress()), {}};
    }
    return readChosen(input, arrays, [&](std::size_t place, const std::string& source) -> OpenedSource {
        const auto archive = std::make_shared<ArchiveReader>(file);
        for (std::size_t passed = 0; passed <= place; ++passed) {
            archive->nextFile();
        }
        const std::string name = arrays.size() == 1 ? input.name() : source;
        return {readNpyMatrix(*ArchiveReader::openPresentFile(archive, name), input.progress()), {}};
    });
}

} // namespace

const Reader npyReader{isNpy, readOneArray};
const Reader npzReader{isNpz, readNpz, Reader::Holds::NamedMatrices};

} // namespace spamm
