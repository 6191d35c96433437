// NumPy's .npy, and the .npz of numpy.savez and scipy.sparse.save_npz.

#include "compute/io/numpy/npy.h"
#include "compute/io/numpy/npy_header.h"
#include "compute/io/numpy/scipy_sparse.h"
#include "compute/io/readers/matrix_choice.h"
#include "compute/io/streams/archive_reader.h"
#include "compute/io/streams/zip_reader.h"
#include "compute/io/text/number_text.h"
#include "compute/io/writers/matrix_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace spamm {
namespace {

constexpr std::string_view extension = ".npy";

bool isNpy(const Input& input)
{
    return input.start().starts_with(npyMagic) || matrixFormatOf(input.name()) == MatrixFormat::Npy;
}

OpenedSource readOneArray(const Input& input)
{
    if (!input.choice().empty() && !input.choice().starts_with('[')) {
        input.fail(
            fmt::format("this kind of file holds one matrix, or one array of them, which has no name; leave out {}",
                        excerpt(':' + input.choice())));
    }
    const NpyHeader header = readNpyHeader(input.stream());
    const std::array arrays{NamedArray{"", header.shape}};
    return readChosen(input, arrays, [&](std::size_t, const std::string& source, std::string_view subscript) {
        input.stream().rename(source);
        return OpenedSource{readNpyMatrix(input.stream(), header, subscript, input.progress(), input.options().part),
                            {}};
    });
}

bool isNpyMember(const std::string& member)
{
    return member.ends_with(extension);
}

/// NumPy lets an .npz hold other files too.
bool isNpz(const Input& input)
{
    if (!input.start().starts_with("PK\3\4") || !input.stream().isPlainFile()) {
        return false;
    }
    const std::vector<std::string> members = zipMembers(input.name());
    return matrixFormatOf(input.name()) == MatrixFormat::Npz ? std::ranges::any_of(members, isNpyMember)
                                                             : std::ranges::all_of(members, isNpyMember);
}

/// The name of its next array, if there is one.
std::optional<std::string> nextArray(ArchiveReader& archive)
{
    while (const std::optional<std::string> member = archive.nextFile()) {
        if (isNpyMember(*member)) {
            return member->substr(0, member->size() - extension.size());
        }
    }
    return std::nullopt;
}

std::shared_ptr<ArchiveReader> archiveAt(const std::filesystem::path& file, std::size_t place)
{
    auto archive = std::make_shared<ArchiveReader>(file);
    for (std::size_t passed = 0; passed <= place; ++passed) {
        nextArray(*archive);
    }
    return archive;
}

std::vector<NamedArray> arraysOf(const std::filesystem::path& file)
{
    std::vector<NamedArray> arrays;
    for (auto archive = std::make_shared<ArchiveReader>(file); const auto name = nextArray(*archive);) {
        try {
            const NpyHeader header = readNpyHeader(*ArchiveReader::openPresentFile(archive, file.string()));
            // A pickled sparse matrix has no shape, and must not pass for a scalar.
            arrays.push_back(header.dtype.starts_with("|O") ? unreadableArray(*name) : NamedArray{*name, header.shape});
        } catch (const InputError&) {
            archive = archiveAt(file, arrays.size()); // After damaged data, libarchive goes no further.
            arrays.push_back(unreadableArray(*name));
        }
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
        return {readScipySparse(file, input.progress(), input.options().part), {}};
    }
    return readChosen(input, arrays, [&](std::size_t place, const std::string& source, std::string_view subscript) {
        const bool isAlone = arrays.size() == 1 && subscript.empty();
        const auto stream = ArchiveReader::openPresentFile(archiveAt(file, place), isAlone ? input.name() : source);
        const NpyHeader header = readNpyHeader(*stream);
        return OpenedSource{readNpyMatrix(*stream, header, subscript, input.progress(), input.options().part), {}};
    });
}

} // namespace

const Reader npyReader{isNpy, readOneArray, Reader::Holds::NamedMatrices};
const Reader npzReader{isNpz, readNpz, Reader::Holds::NamedMatrices};

} // namespace spamm
