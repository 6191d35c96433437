// MATLAB's .mat of versions 5 to 7. A field of a struct is named as in MATLAB: Problem.A.
//
// matio is not used for it, since that reads a sparse variable only whole, which a rank may not, and verifies neither
// lengths nor checksums.

#include "compute/io/read_limits.h"
#include "compute/io/readers/matlab/matlab_variables.h"
#include "compute/io/readers/matrix_choice.h"

#include <fmt/format.h>

#include <array>

namespace spamm {
namespace {

constexpr Index int32Element = 5;
constexpr Index matrixElement = 14;
constexpr Index compressedElement = 15;

constexpr Index structClass = 2;
constexpr Index sparseClass = 5;
constexpr Index uint8Class = 9;
constexpr Index lastNumericClass = 15;
constexpr Index lastClass = 18;

/// What opens each element of the file.
struct Tag {
    Index type = 0;
    Index bytes = 0;
    Index end = 0; ///< With its padding.
};

Tag readTag(MatlabBytes& bytes)
{
    const Index first = bytes.word();
    // Up to four bytes may take the place of the second word.
    if (const Index few = first >> 16; few != 0) {
        bytes.require(few <= 4);
        return {first & 0xFFFF, few, bytes.position() + 4};
    }
    const Index count = bytes.word();
    bytes.requireRoomFor(static_cast<double>(count));
    return {first, count, bytes.position() + (first == compressedElement ? count : roundUp(count, 8))};
}

StoredNumbers numbersIn(const Tag& tag, const MatlabBytes& bytes)
{
    constexpr std::array<std::string_view, 14> types{"",   "i1", "u1", "i2", "u2", "i4", "u4",
                                                     "f4", "",   "f8", "",   "",   "i8", "u8"};
    bytes.require(tag.type < std::ssize(types) && !types[tag.type].empty());
    return {types[tag.type], tag.bytes / bytes.bytesOf(types[tag.type])};
}

/// Of an element that holds a few.
std::vector<Index> readWords(MatlabBytes& bytes)
{
    constexpr Index mostBytes = 256;
    const Tag tag = readTag(bytes);
    bytes.require(tag.bytes >= 4 && tag.bytes <= mostBytes);
    std::vector<Index> words(tag.bytes / 4);
    std::ranges::generate(words, [&] { return bytes.word(); });
    bytes.skipTo(tag.end);
    return words;
}

std::string readText(MatlabBytes& bytes)
{
    const Tag tag = readTag(bytes);
    std::string text = bytes.text(tag.bytes);
    bytes.skipTo(tag.end);
    return text;
}

/// All of an array that precedes its numbers or its fields.
struct ArrayHead {
    Index kind = 0;
    bool isComplex = false;
    bool isLogical = false;
    std::vector<Index> shape = {};
    std::string name = {};

    bool isNumeric() const { return kind >= sparseClass && kind <= lastNumericClass; }
};

ArrayHead readArrayHead(MatlabBytes& bytes)
{
    const Index flags = readWords(bytes).front();
    ArrayHead head{flags & 0xFF, (flags & 0x800) != 0, (flags & 0x200) != 0};
    bytes.require(head.kind > 0 && head.kind <= lastClass);
    if (head.isNumeric() || head.kind == structClass) {
        head.shape = readWords(bytes);
        head.name = readText(bytes);
    }
    return head;
}

SourcePtr readCompressedColumns(MatlabBytes& bytes, const ArrayHead& head, const Tag& rows, const std::string& source,
                                std::string_view subscript)
{
    const ArraySlice slice = sliceOf(source, head.shape, subscript, Stacking::EitherEnd);
    ListedEntries entries(bytes, numbersIn(rows, bytes), 0, source);
    bytes.skipTo(rows.end);

    const Tag starts = readTag(bytes);
    bytes.require(numbersIn(starts, bytes).count > slice.cols());
    const Index count = entries.readStartsOfColumns({numbersIn(starts, bytes).type, slice.cols() + 1});
    bytes.skipTo(starts.end);

    // MATLAB gives each logical value one byte, even where it calls them doubles.
    const Tag values = readTag(bytes);
    const StoredNumbers declared = numbersIn(values, bytes);
    entries.readValues(head.isLogical && declared.count < count ? StoredNumbers{"u1", values.bytes} : declared);
    return std::move(entries).matrix(slice.rows(), slice.cols());
}

SourcePtr readArray(MatlabBytes& bytes, const ArrayHead& head, const std::string& source, std::string_view subscript)
{
    if (head.isComplex) {
        throw InputError(fmt::format("{}: {}", source, complexRefusal));
    }
    const Tag first = readTag(bytes);
    // Octave gives a sparse logical matrix the class of a full one, so only its indices show what it is.
    if (head.kind == sparseClass || (head.kind == uint8Class && head.isLogical && first.type == int32Element)) {
        return readCompressedColumns(bytes, head, first, source, subscript);
    }
    return readFullVariable(bytes, numbersIn(first, bytes), head.shape, source, subscript);
}

/// The last comes first.
void pushFields(MatlabBytes& bytes, const std::string& owner, std::vector<std::string>& names)
{
    const Index length = readWords(bytes).front();
    const std::string padded = readText(bytes);
    const Index count = length > 0 ? std::ssize(padded) / length : 0;
    // A few compressed bytes could otherwise declare names that fill the memory.
    bytes.require((std::ssize(names) + count) * (std::ssize(owner) + length + Index{sizeof(std::string)}) <=
                  maxLineBytes);
    for (Index field = count; field-- > 0;) {
        const std::string name = padded.substr(field * length, length);
        names.push_back(owner + '.' + name.substr(0, name.find('\0')));
    }
}

/// The fields of a struct follow its head, each as an array of its own.
void offerVariable(MatlabBytes& bytes, Tag tag, OnePassChoice& choice)
{
    for (std::vector<std::string> fields{""};; tag = readTag(bytes)) {
        bytes.require(tag.type == matrixElement);
        ArrayHead head = tag.bytes > 0 ? readArrayHead(bytes) : ArrayHead();
        head.name = fields.back().empty() ? head.name : fields.back();
        fields.pop_back();
        const bool isOneStruct = head.kind == structClass && head.shape == std::vector<Index>{1, 1};
        if (isOneStruct) {
            pushFields(bytes, head.name, fields);
        } else if (head.isNumeric() && !head.name.empty()) { // MATLAB keeps its objects in an array without a name.
            choice.offer({head.name, head.shape, Stacking::EitherEnd},
                         [&](const std::string& source, std::string_view subscript) {
                             return OpenedSource{readArray(bytes, head, source, subscript), {}};
                         });
        }
        if (fields.empty()) {
            return;
        }
        if (!isOneStruct) {
            bytes.skipTo(tag.end);
        }
    }
}

constexpr Index headerBytes = 128;

bool endsHeaderWith(const Input& input, std::string_view version)
{
    return input.start().size() >= headerBytes && input.start().substr(0, headerBytes).ends_with(version);
}

constexpr std::string_view littleEndianVersion("\0\1IM", 4);
constexpr std::string_view bigEndianVersion("\1\0MI", 4);

/// The text that most writers put first tells a file that is cut within its header.
bool isMatlab5(const Input& input)
{
    return endsHeaderWith(input, littleEndianVersion) || endsHeaderWith(input, bigEndianVersion) ||
           input.start().starts_with("MATLAB 5.0 MAT-file");
}

OpenedSource readMatlab5(const Input& input)
{
    MatlabBytes file(input, input.stream(),
                     endsHeaderWith(input, bigEndianVersion) ? std::endian::big : std::endian::little);
    OnePassChoice choice(input);
    for (file.skipTo(headerBytes); !file.atEnd();) {
        const Tag tag = readTag(file);
        if (tag.type == compressedElement) {
            file.inflate(tag.bytes, [&](MatlabBytes& inflated) { offerVariable(inflated, readTag(inflated), choice); });
        } else {
            offerVariable(file, tag, choice);
        }
        file.skipTo(tag.end);
    }
    return choice.result();
}

} // namespace

const Reader matlab5Reader{isMatlab5, readMatlab5, Reader::Holds::NamedMatrices};

} // namespace spamm
