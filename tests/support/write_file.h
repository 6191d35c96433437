#pragma once

#include "compute/io/streams/output_file.h"

namespace spamm {

inline void writeFile(const std::filesystem::path& target, std::string_view bytes)
{
    OutputFile file(target);
    file.write(bytes);
    file.commit();
}

} // namespace spamm
