// ELSI's binary CSC: a header of 16 integers, the start of each column, the row
// of each entry in 32 bits, and the values as doubles. Starts and rows count from 1.

#include "compute/io/read_limits.h"
#include "compute/io/readers/reader.h"
#include "compute/io/sparse_entries.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

constexpr Index elsiFileVersion = 170915;
constexpr Index elsiHeaderLength = 16;
constexpr Index elsiChunk = Index{1} << 17;

template <typename Integer>
bool startsWithElsiVersion(const Input& input)
{
    Integer version = 0;
    input.start().copy(reinterpret_cast<char*>(&version), sizeof version);
    return version == elsiFileVersion;
}

[[noreturn]] void failTruncatedElsi(const Input& input)
{
    input.fail("the ELSI file is truncated: it ends before the entries that it declares");
}

template <typename T>
UnfilledVector<T> readElsiArray(const Input& input, Index count)
{
    UnfilledVector<T> array = unfilledVector<T>(count);
    for (Index done = 0; done < count; done += elsiChunk) {
        input.stream().report(input.progress());
        const std::span bytes(reinterpret_cast<char*>(&array[done]), std::min(elsiChunk, count - done) * sizeof(T));
        if (input.stream().read(bytes) < std::ssize(bytes)) {
            failTruncatedElsi(input);
        }
    }
    return array;
}

/// Visits the elements in order, without holding them all.
template <typename T, typename Visit>
void streamElsiArray(const Input& input, Index count, const Visit& visit)
{
    for (Index at = 0; at < count;) {
        for (const T element : readElsiArray<T>(input, std::min(elsiChunk, count - at))) {
            visit(at++, element);
        }
    }
}

/// Those in these rows. `starts` count from 1.
EntryList readElsiEntries(const Input& input, std::span<const Index> starts, Index count, const Interval& own)
{
    const Index n = std::ssize(starts);
    EntryList entries;
    entries.reserve(count / input.options().part.parts);
    std::vector<bool> isOwn(count);
    std::int32_t col = 0;
    streamElsiArray<std::int32_t>(input, count, [&](Index at, std::int32_t row) {
        while (col + 1 < n && starts[col + 1] <= at + 1) {
            ++col;
        }
        if (row < 1 || row > n) {
            input.fail(fmt::format("the ELSI file is damaged: column {} has row {} of {}", col + 1, row, n));
        }
        if (own.contains(row - 1)) {
            isOwn[at] = true;
            entries.add({row - 1, col, 0.0});
        }
    });
    Index next = 0;
    streamElsiArray<double>(input, count, [&](Index at, double value) {
        if (isOwn[at] && !std::isfinite(value)) {
            input.fail(
                fmt::format("element ({}, {}) is not a finite number", entries.rows[next] + 1, entries.cols[next] + 1));
        }
        if (isOwn[at]) {
            entries.values[next++] = value;
        }
    });
    return entries;
}

/// Integer is the type of the header and of the starts.
template <typename Integer>
OpenedSource readElsiWith(const Input& input)
{
    const UnfilledVector<Integer> header = readElsiArray<Integer>(input, elsiHeaderLength);
    const bool isComplex = header[2] == 1;
    const Index n = header[3];
    const Index count = header[5];
    if (isComplex) {
        input.fail(complexRefusal);
    }
    requireReadableShape(input.name(), n, n);
    if (count < 0 || count > n * n) {
        input.fail(fmt::format("the ELSI file is damaged: it declares {} entries in {} rows", count, n));
    }
    if (count * bytesPerStoredEntry > input.stream().sizeBound()) {
        failTruncatedElsi(input);
    }
    const RowPart& part = input.options().part;
    requireRoomToRead(input.name(), static_cast<double>(ceilDiv(count, part.parts)) *
                                        (EntryList::bytesPerEntry + bytesPerStoredEntry));

    const UnfilledVector<Integer> starts = readElsiArray<Integer>(input, n);
    if (starts.front() != 1 || !std::ranges::is_sorted(starts) || starts.back() > count + 1) {
        input.fail("the ELSI file is damaged: the starts of its columns do not rise from 1 to its number of entries");
    }
    EntryList entries = readElsiEntries(input, std::vector<Index>(starts.begin(), starts.end()), count, part.of(n));
    if (!input.stream().peek(1).empty()) {
        input.fail("the ELSI file is damaged: more bytes follow the entries that it declares");
    }
    return {matrixOfEntries(input.name(), n, n, std::move(entries), input.progress()), {}};
}

/// Early releases wrote integers of 32 bits. Their second one is never 0, so the two kinds start differently.
OpenedSource readElsi(const Input& input)
{
    return startsWithElsiVersion<std::int64_t>(input) ? readElsiWith<std::int64_t>(input)
                                                      : readElsiWith<std::int32_t>(input);
}

} // namespace

const Reader elsiReader{startsWithElsiVersion<std::int32_t>, readElsi};

} // namespace spamm
