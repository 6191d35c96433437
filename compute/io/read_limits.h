#pragma once

#include "compute/core/index.h"

#include <string_view>

namespace spamm {

/// The most rows or columns of a matrix in a file.
inline constexpr Index maxFileSide = Index{1} << 24;

inline constexpr Index maxLineBytes = Index{64} << 20;

/// A gzip file does not declare its size. Past so many bytes, what has been read may expand by this factor at most.
inline constexpr Index gzipAllowanceBytes = Index{16} << 20;
inline constexpr Index maxGzipExpansion = 500;

/// No data inflate by more.
inline constexpr Index bestDeflateRatio = 1032;

/// Whether a file may mean a row or a column by this number.
bool isIndex(double value);

/// Throws InputError unless both sides are from 1 to maxFileSide. `where` opens the message.
void requireReadableShape(std::string_view where, Index rows, Index cols);

/// Throws InputError if the host cannot spare the bytes. They are a double because a file may declare any size.
void requireRoomToRead(std::string_view where, double bytes);

} // namespace spamm
