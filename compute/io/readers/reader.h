#pragma once

#include "compute/io/open_source.h"

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace spamm {

/// A file that is about to be read. None of its bytes has been consumed.
class Input {
public:
    /// All but the choice must outlive this. `depth` counts the archives around the stream.
    Input(ByteStream& stream, std::string choice, const ReadOptions& options, const Progress& progress, int depth = 0);

    ByteStream& stream() const { return m_stream; }
    const std::string& name() const { return m_stream.name(); }
    const ReadOptions& options() const { return m_options; }
    const Progress& progress() const { return m_progress; }

    /// The NAME of FILE:NAME, or empty.
    const std::string& choice() const { return m_choice; }

    /// The first 64 KiB.
    std::string_view start() const { return m_start; }

    /// The lines of start(), empty ones too, without blanks around them.
    std::vector<std::string_view> firstLines() const;

    /// For a library that opens the file itself. Refuses a pipe and a packed file, calling it `kind`.
    std::filesystem::path plainFile(std::string_view kind) const;

    /// A file that is packed into this one.
    Input within(ByteStream& stream, std::string choice) const;

    /// The text after the file's name, as notes and errors have it.
    std::string message(std::string_view text) const;
    [[noreturn]] void fail(std::string_view cause) const;

private:
    ByteStream& m_stream;
    std::string m_choice;
    const ReadOptions& m_options;
    const Progress& m_progress;
    int m_depth;
    std::string m_start;
};

/// One format. To add one, define its Reader in a file of this folder, and name it here and in reader.cpp.
struct Reader {
    enum class Holds { OneMatrix, NamedMatrices };

    bool (*recognises)(const Input&);
    OpenedSource (*read)(const Input&);
    Holds holds = Holds::OneMatrix;
};

extern const Reader columnBlocksReader;
extern const Reader compressedReader;
extern const Reader dftbReader;
extern const Reader elsiReader;
extern const Reader hdf5Reader;
extern const Reader hessianReader;
extern const Reader matlab4Reader;
extern const Reader matlab5Reader;
extern const Reader matlab73Reader;
extern const Reader npyReader;
extern const Reader npzReader;
extern const Reader octaveReader;
extern const Reader sizedTableReader;
extern const Reader tableReader;
extern const Reader tarReader;
extern const Reader tripletsReader;
extern const Reader unreadableReader;
extern const Reader zipReader;

/// With the first reader that recognises the input.
OpenedSource readMatrix(const Input& input);

inline constexpr std::string_view complexRefusal =
    "the matrix is complex, and those are read only from .npy, .npz and Matrix Market files";

} // namespace spamm
