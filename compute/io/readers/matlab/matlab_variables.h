#pragma once

#include "compute/io/numpy/array_slice.h"
#include "compute/io/readers/matlab/matlab_bytes.h"

// The numbers of a variable, which all versions before 7.3 keep in the same order.
namespace spamm {

SourcePtr readFullVariable(MatlabBytes& bytes, const StoredNumbers& numbers, std::span<const Index> shape,
                           const std::string& source, std::string_view subscript);

/// A sparse variable lists the rows of all its entries first, and their columns and values later. This keeps those in
/// the rows of the input's part.
class ListedEntries {
public:
    /// `base` is the number of the first row.
    ListedEntries(MatlabBytes& bytes, const StoredNumbers& rows, Index base, std::string source);

    /// From a number for each entry, which counts from 1.
    void readColumns(const StoredNumbers& columns);

    /// From the entry at which each starts, and the end of the last. Returns that end, and forgets the rows beyond it.
    Index readStartsOfColumns(const StoredNumbers& starts);

    void readValues(const StoredNumbers& values);
    SourcePtr matrix(Index rows, Index cols) &&;

private:
    /// Calls take(entry, number) for those that are kept.
    template <typename Take>
    void pickFrom(const StoredNumbers& numbers, const Take& take);

    MatlabBytes& m_bytes;
    std::string m_source;
    Index m_listed;
    EntryList m_entries; ///< Until the values are read, each holds the entry's place in the lists.
};

} // namespace spamm
