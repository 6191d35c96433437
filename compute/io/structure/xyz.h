#pragma once

#include "compute/io/streams/byte_stream.h"
#include "compute/io/structure/open_structure.h"

namespace spamm {

/// The first frame. `rows` are dealt to atoms that have no column of orbitals. Throws InputError.
OpenedStructure readXyz(ByteStream& stream, Index rows, const Progress& progress);

} // namespace spamm
