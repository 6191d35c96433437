#include "compute/io/read_limits.h"

#include "compute/core/errors.h"
#include "compute/core/memory.h"

#include <fmt/format.h>

#include <cmath>

namespace spamm {

bool isIndex(double value)
{
    return value >= 0.0 && value <= static_cast<double>(maxFileSide) && value == std::floor(value);
}

void requireReadableShape(std::string_view where, Index rows, Index cols)
{
    if (rows < 1 || cols < 1) {
        throw InputError(fmt::format("{}: the matrix is empty ({}×{})", where, rows, cols));
    }
    if (rows > maxFileSide || cols > maxFileSide) {
        throw InputError(fmt::format("{}: {}×{} is too large; the limit is {} rows and as many columns", where, rows,
                                     cols, maxFileSide));
    }
}

void requireRoomToRead(std::string_view where, double bytes)
{
    constexpr double gibibyte = 1 << 30;
    const auto available = static_cast<double>(availableHostBytes());
    if (bytes > available) {
        throw InputError(fmt::format("{}: too large: reading it needs {:.3g} GiB of memory, and {:.3g} GiB are free. A "
                                     "sparse file (.mtx or .npz) needs memory for its non-zero entries only",
                                     where, bytes / gibibyte, available / gibibyte));
    }
}

} // namespace spamm
