#pragma once

#include "compute/io/byte_stream.h"
#include "compute/matrix/matrix_source.h"
#include "compute/matrix/tensor.h"

#include <filesystem>

namespace spamm {

/// Reads booleans, integers and floats of up to 64 bits, in either order and byte order. Throws InputError.
Tensor readNpy(const std::filesystem::path& path, const Progress& progress);
Tensor readNpy(ByteStream& stream, const Progress& progress);

/// As above, refusing anything but two dimensions before it reads the elements.
SourcePtr readNpyMatrix(ByteStream& stream, const Progress& progress);

/// As float64, through an OutputFile.
void writeNpy(const std::filesystem::path& path, const Tensor& tensor, const Progress& progress);

} // namespace spamm
