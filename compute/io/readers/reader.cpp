#include "compute/io/readers/reader.h"

#include "compute/io/text/matrix_market.h"
#include "compute/io/text/matrix_market_head.h"
#include "compute/io/text/number_text.h"
#include "compute/io/writers/matrix_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace spamm {
namespace {

bool isMatrixMarket(const Input& input)
{
    return hasMatrixMarketBanner(input.start()) || (input.options().format == ReadOptions::Format::Detect &&
                                                    matrixFormatOf(input.name()) == MatrixFormat::MatrixMarket);
}

constexpr Reader matrixMarketReader{isMatrixMarket, [](const Input& input) {
                                        return readMatrixMarket(input.stream(), input.progress(), input.options().part);
                                    }};

/// From the surest signs to the weakest. The last takes anything.
constexpr std::array readers{&tarReader,        &compressedReader,   &npzReader,          &zipReader,  &matlab73Reader,
                             &matlab5Reader,    &matlab4Reader,      &hdf5Reader,         &elsiReader, &npyReader,
                             &unreadableReader, &octaveReader,       &matrixMarketReader, &dftbReader, &hessianReader,
                             &tripletsReader,   &columnBlocksReader, &sizedTableReader,   &tableReader};

} // namespace

Input::Input(ByteStream& stream, std::string choice, const ReadOptions& options, const Progress& progress, int depth)
    : m_stream(stream),
      m_choice(std::move(choice)),
      m_options(options),
      m_progress(progress),
      m_depth(depth),
      m_start(stream.peek(Index{64} << 10))
{
}

std::vector<std::string_view> Input::firstLines() const
{
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    const std::string_view text = start().substr(m_start.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
    std::vector<std::string_view> lines = partsOf(text, text.find('\n') == std::string_view::npos ? '\r' : '\n');
    std::ranges::transform(lines, lines.begin(), trimmed);
    return lines;
}

std::filesystem::path Input::plainFile(std::string_view kind) const
{
    if (!m_stream.isPlainFile()) {
        fail(fmt::format("{} cannot be read from a pipe, an archive or a compressed file; unpack it first", kind));
    }
    return name();
}

Input Input::within(ByteStream& stream, std::string choice) const
{
    constexpr int deepest = 4;
    if (m_depth == deepest) {
        fail("too many archives lie within one another; unpack it first");
    }
    return {stream, std::move(choice), m_options, m_progress, m_depth + 1};
}

std::string Input::message(std::string_view text) const
{
    return fmt::format("{}: {}", name(), text);
}

void Input::fail(std::string_view cause) const
{
    throw InputError(message(cause));
}

OpenedSource readMatrix(const Input& input)
{
    if (input.start().empty()) {
        input.fail("the file is empty");
    }
    const Reader& reader = **std::ranges::find_if(readers, [&](const Reader* one) { return one->recognises(input); });
    if (reader.holds == Reader::Holds::OneMatrix && !input.choice().empty()) {
        input.fail(fmt::format("this kind of file holds one matrix, which has no name; leave out {}",
                               excerpt((input.choice().starts_with('[') ? "" : ":") + input.choice())));
    }
    return reader.read(input);
}

} // namespace spamm
