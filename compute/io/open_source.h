#pragma once

#include "compute/core/errors.h"
#include "compute/core/progress.h"
#include "compute/io/read_options.h"
#include "compute/io/streams/byte_stream.h"
#include "compute/sources/matrix_source.h"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace spamm {

/// One of several matrices in a file.
struct MatrixChoice {
    std::string source; ///< FILE:NAME, which opens it.
    std::string label;  ///< Its name and, where that is known, its size.
};

struct OpenedSource {
    SourcePtr source;
    std::vector<std::string> notes;         ///< What the user should know, such as that line 1 was taken as a header.
    std::vector<MatrixChoice> choices = {}; ///< Empty unless the file holds several matrices.
};

/// The file holds several matrices, and none of them was named.
class ChoiceNeeded : public InputError {
public:
    ChoiceNeeded(const std::string& message, std::vector<MatrixChoice> choices)
        : InputError(message), m_choices(std::make_shared<std::vector<MatrixChoice>>(std::move(choices)))
    {
    }

    const std::vector<MatrixChoice>& choices() const { return *m_choices; }

private:
    std::shared_ptr<const std::vector<MatrixChoice>> m_choices; ///< Copying an exception must not throw.
};

struct FileAndName {
    std::string file;
    std::string name; ///< Of a matrix in the file, with its subscript. May be empty.
};

/// Splits FILE:NAME or FILE[1] after the longest start that is a file, so both may have colons and brackets of their
/// own.
FileAndName splitFileAndName(std::string_view text);

/// Opens a generator, such as `exp:n=4096`, or reads FILE or FILE:NAME. Throws InputError, naming the file, line and
/// cause.
OpenedSource openSource(std::string_view specOrPath, const ReadOptions& options, const Progress& progress);

} // namespace spamm
