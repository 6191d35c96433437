#pragma once

#include "compute/core/progress.h"
#include "compute/core/sparse_grid.h"

#include <cstdint>
#include <string_view>

// Turns entries in any order into compressed rows without repeats. Zeros stay, since they are places of a pattern.
namespace spamm {

struct SparseEntry {
    std::int32_t row = 0;
    std::int32_t col = 0;
    double value = 0.0;
};

enum class Symmetry { General, Symmetric, Skew };

/// The entries of a row, in order of their columns.
using SparseRow = SparseLine<double>;

inline constexpr Index bytesPerStoredEntry = sizeof(std::int32_t) + sizeof(double);

/// Entries in three arrays, so that two of them can become compressed rows where they lie.
struct EntryList {
    static constexpr Index bytesPerEntry = sizeof(std::int32_t) + bytesPerStoredEntry;

    UnfilledVector<std::int32_t> rows;
    UnfilledVector<std::int32_t> cols;
    UnfilledVector<double> values;

    Index size() const { return std::ssize(values); }
    SparseEntry operator[](Index at) const { return {rows[at], cols[at], values[at]}; }

    void add(const SparseEntry& entry)
    {
        rows.push_back(entry.row);
        cols.push_back(entry.col);
        values.push_back(entry.value);
    }

    void reserve(Index count);

    /// Moves the other's entries to the end of these.
    void take(EntryList& other);
};

/// Sorts each row in place, and sums the entries at one position in the order given. Throws InputError, with the name,
/// if a sum is not finite.
void tidy(SparseGrid<double>& entries, std::string_view name, const Progress& progress);

/// What compressed() allocates: nothing for general entries that come row by row.
Index bytesToCompress(const EntryList& entries, Symmetry symmetry);

/// The result is tidy. With a symmetry, each entry stands for its mirror image too, unless that is given as well.
/// Throws InputError if the two then disagree. The list's memory goes back to the system as it is consumed.
SparseGrid<double> compressed(std::string_view name, Index rows, Index cols, EntryList entries, Symmetry symmetry,
                              const Progress& progress);

} // namespace spamm
