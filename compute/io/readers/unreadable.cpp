// Formats that are known but not read. Each is refused by its name, with the way to convert it.

#include "compute/io/readers/reader.h"
#include "compute/io/text/number_text.h"
#include "compute/io/writers/matrix_output.h"

#include <algorithm>
#include <array>

namespace spamm {
namespace {

using namespace std::string_view_literals;

/// The third line has a type such as RUA, and then the sizes.
bool isHarwellBoeing(const Input& input)
{
    const std::vector<std::string_view> lines = input.firstLines();
    const std::vector<std::string_view> words = wordsOf(lines.size() > 3 ? lines[2] : "");
    const std::string type = lowerCase(words.size() >= 4 ? words[0] : "");
    const auto isOneOf = [](char letter, std::string_view letters) {
        return letters.find(letter) != std::string_view::npos;
    };
    return type.size() == 3 && isOneOf(type[0], "rcpiq") && isOneOf(type[1], "suhzr") && isOneOf(type[2], "ae") &&
           parseCount(words[1]) && lines[3].starts_with('(');
}

/// The length of a JSON header in eight bytes, and then that header.
bool isSafetensors(const Input& input)
{
    return input.start().size() > 8 && input.start().substr(4).starts_with("\0\0\0\0{"sv);
}

/// With a byte-order mark, or with a zero beside each character.
bool isUtf16(const Input& input)
{
    const std::string_view start = input.start().substr(0, 16);
    const auto isZeroAt = [&](std::size_t parity) {
        bool alternates = start.size() >= 4;
        for (std::size_t place = 0; place < start.size(); ++place) {
            alternates = alternates && (start[place] == '\0') == (place % 2 == parity);
        }
        return alternates;
    };
    return start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") || isZeroAt(0) || isZeroAt(1);
}

bool isPickle(const Input& input)
{
    const std::string_view start = input.start();
    return start.size() > 2 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5;
}

bool isBinaryCsr(const Input& input)
{
    return extensionOfContents(input.name()) == ".csr" && input.start().find('\0') != std::string_view::npos;
}

bool isPrintedByMatlab(const Input& input)
{
    return std::ranges::any_of(input.firstLines(), [](std::string_view line) {
        return line.starts_with("Columns 1 through ") || line.starts_with("Columns 1 and 2");
    });
}

/// The signs and commas of complex numbers would mislead the search for a separator, so the first numbers tell.
bool isComplexText(const Input& input)
{
    const std::vector<std::string_view> lines = input.firstLines();
    const auto skipped = std::min(input.options().skipLines, std::ssize(lines));
    const auto first = std::find_if(lines.begin() + skipped, lines.end(), [](std::string_view line) {
        return !line.empty() && (isDigit(line.front()) || line.front() == '-' || line.front() == '(');
    });
    const std::string_view line = first == lines.end() ? "" : *first;
    const std::size_t end = line.find_first_of(line.starts_with('(') ? ")" : "ij");
    return end != std::string_view::npos && isComplexNumber(line.substr(0, end + 1));
}

struct Refusal {
    bool (*applies)(const Input&);
    std::string_view cause;
};

constexpr auto refusals = std::to_array<Refusal>({
    {isHarwellBoeing, "Harwell-Boeing and Rutherford-Boeing files are not read; take the collection's Matrix Market "
                      "file, or convert it in Python: scipy.io.mmwrite('a.mtx', scipy.io.hb_read(FILE))"},
    {isSafetensors, "safetensors files are not read; convert the tensor in Python: "
                    "numpy.save('a.npy', safetensors.numpy.load_file(FILE)[NAME])"},
    {isUtf16, "the text is UTF-16; save it as UTF-8, or convert it: iconv -f UTF-16 -t UTF-8 FILE > a.txt"},
    {isComplexText, complexRefusal},
    {isPickle, "this is a Python pickle, which is never loaded; save the matrix with numpy.save or "
               "scipy.sparse.save_npz"},
    {isBinaryCsr, "CP2K's binary .csr is not read; have it write text, with BINARY F in the section that prints it"},
    {isPrintedByMatlab, "the matrix is printed in blocks of columns, as MATLAB and Octave show it; write it with their "
                        "command save instead"},
    {[](const Input& input) { return input.start().starts_with("Octave-1-"); },
     "Octave's own binary format is not read; write the matrix with save -v7 or save -text"},
});

const Refusal* refusalOf(const Input& input)
{
    const auto* found = std::ranges::find_if(refusals, [&](const Refusal& one) { return one.applies(input); });
    return found == refusals.end() ? nullptr : found;
}

bool isUnreadable(const Input& input)
{
    return refusalOf(input) != nullptr;
}

OpenedSource refuse(const Input& input)
{
    input.fail(refusalOf(input)->cause);
}

} // namespace

const Reader unreadableReader{isUnreadable, refuse, Reader::Holds::NamedMatrices};

} // namespace spamm
