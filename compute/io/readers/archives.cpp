// Archives and compressed files. What they hold goes through the list of readers again.

#include "compute/io/readers/matrix_choice.h"
#include "compute/io/streams/archive_reader.h"
#include "compute/io/text/matrix_market_head.h"
#include "compute/io/text/number_text.h"

#include <algorithm>
#include <array>

namespace spamm {
namespace {

using namespace std::string_view_literals;

/// What comes along with matrices: their description, and what desktops leave in folders.
bool isCompanion(const std::filesystem::path& path)
{
    constexpr std::array extensions{".md"sv,  ".rst"sv, ".pdf"sv, ".html"sv, ".json"sv, ".xml"sv, ".yaml"sv, ".png"sv,
                                    ".jpg"sv, ".svg"sv, ".py"sv,  ".m"sv,    ".sh"sv,   ".xyz"sv, ".ini"sv,  ".db"sv};
    const std::string name = lowerCase(path.filename().string());
    return name.starts_with('.') || name.find("readme") != std::string::npos || name.starts_with("licen") ||
           std::ranges::count(extensions, lowerCase(path.extension().string())) > 0;
}

/// Collections ship right-hand sides beside a matrix, and the size line tells them apart.
std::optional<std::vector<Index>> declaredShape(std::string_view start)
{
    if (!hasMatrixMarketBanner(start)) {
        return std::nullopt;
    }
    for (const std::string_view line : wordsOf(start, "\r\n")) {
        const std::vector<std::string_view> words = wordsOf(line);
        const std::optional<Index> rows = words.size() > 1 ? parseCount(words[0]) : std::nullopt;
        if (const std::optional<Index> cols = rows ? parseCount(words[1]) : std::nullopt; rows && cols) {
            return std::vector{*rows, *cols};
        }
    }
    return std::nullopt;
}

void refuseDocuments(const Input& input, const std::string& member)
{
    if (member == "xl/workbook.xml" || member == "content.xml") {
        input.fail("this is a spreadsheet; export the sheet as CSV");
    }
    if (member.ends_with("/data.pkl")) {
        input.fail("this is a pickle from torch.save, which is never loaded; use numpy.save on the tensor instead");
    }
}

void offerFiles(const Input& input, const std::shared_ptr<ArchiveReader>& archive, OnePassChoice& choice)
{
    while (std::optional<std::string> member = archive->nextFile()) {
        input.stream().report(input.progress());
        member->erase(0, member->starts_with("./") ? 2 : 0);
        refuseDocuments(input, *member);
        if (isCompanion(*member) && *member != input.choice()) {
            continue;
        }
        const auto stream = ArchiveReader::openPresentFile(archive, input.name() + ':' + *member);
        const bool namesMore = input.choice().starts_with(*member + ':');
        const std::string innerChoice = namesMore ? input.choice().substr(member->size() + 1) : "";
        try {
            const std::optional<std::vector<Index>> shape = declaredShape(input.within(*stream, "").start());
            choice.offer({*member, shape}, [&](const std::string&, std::string_view subscript) {
                return readMatrix(input.within(*stream, innerChoice + std::string(subscript)));
            });
        } catch (const InputError&) {
            choice.offer(unreadableArray(*member), [](const std::string&, std::string_view) -> OpenedSource { throw; });
        }
    }
}

constexpr std::string_view emptyZip = "PK\5\6";

OpenedSource readZip(const Input& input)
{
    if (input.start().starts_with(emptyZip)) {
        input.fail("the archive is empty");
    }
    OnePassChoice choice(input);
    offerFiles(input, std::make_shared<ArchiveReader>(input.plainFile("a zip archive")), choice);
    return choice.result();
}

OpenedSource readTar(const Input& input)
{
    OnePassChoice choice(input);
    offerFiles(input, std::make_shared<ArchiveReader>(input.stream(), ArchiveReader::Packing::Tar), choice);
    // The checksum of a compressed archive comes after its padding.
    for (std::array<char, 4096> padding{}; input.stream().read(padding) > 0;) {
        input.progress().throwIfStopped();
    }
    return choice.result();
}

OpenedSource readCompressed(const Input& input)
{
    const auto archive = std::make_shared<ArchiveReader>(input.stream(), ArchiveReader::Packing::Compressed);
    if (!archive->nextFile()) {
        input.fail("the file is empty");
    }
    return readMatrix(input.within(*ArchiveReader::openPresentFile(archive, input.name()), input.choice()));
}

bool isZip(const Input& input)
{
    return input.start().starts_with("PK\3\4") || input.start().starts_with(emptyZip);
}

bool isTar(const Input& input)
{
    constexpr std::size_t magicPlace = 257;
    const std::string_view magic = input.start().substr(std::min(magicPlace, input.start().size()));
    return magic.starts_with("ustar\0"sv) || magic.starts_with("ustar  \0"sv);
}

bool isCompressed(const Input& input)
{
    constexpr std::array magics{"BZh"sv, "\3757zXZ"sv, "\x28\xB5\x2F\xFD"sv, "\x1F\x8B"sv};
    const std::string_view start = input.start();
    // pzstd puts a frame that decoders skip before each one of data.
    const bool hasSkippableFrame = (start[0] & 0xF0) == 0x50 && start.substr(1).starts_with("\x2A\x4D\x18");
    return hasSkippableFrame ||
           std::ranges::any_of(magics, [&](std::string_view magic) { return start.starts_with(magic); });
}

} // namespace

const Reader zipReader{isZip, readZip, Reader::Holds::NamedMatrices};
const Reader tarReader{isTar, readTar, Reader::Holds::NamedMatrices};
const Reader compressedReader{isCompressed, readCompressed, Reader::Holds::NamedMatrices};

} // namespace spamm
