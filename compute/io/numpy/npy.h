#pragma once

#include "compute/io/numpy/npy_elements.h"
#include "compute/io/read_options.h"
#include "compute/sources/convolution/tensor.h"
#include "compute/sources/matrix_source.h"

#include <filesystem>

namespace spamm {

/// Reads booleans, integers and floats of up to 64 bits, in either order and byte order. Throws InputError.
Tensor readNpy(const std::filesystem::path& path, const Progress& progress);
Tensor readNpy(ByteStream& stream, const Progress& progress);

/// The same for a real or complex matrix, or for the one that a subscript such as [1] picks from more dimensions. The
/// stream is past its header. Memory is taken for that matrix alone, or for that part of it.
SourcePtr readNpyMatrix(ByteStream& stream, const NpyHeader& header, std::string_view subscript,
                        const Progress& progress, const RowPart& part = {});

/// As float64, through an OutputFile.
void writeNpy(const std::filesystem::path& path, const Tensor& tensor, const Progress& progress);

} // namespace spamm
