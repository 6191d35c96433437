// A row, a column and a value on each line: CP2K's .csr, and any table that the user says is one.

#include "compute/io/read_limits.h"
#include "compute/io/readers/size_line.h"
#include "compute/io/sparse_entries.h"
#include "compute/io/text/text_table.h"
#include "compute/io/writers/matrix_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

namespace spamm {
namespace {

using IndexBase = ReadOptions::IndexBase;

/// The rows and columns that entries reach.
struct Reach {
    Index lowest = maxFileSide;
    Index highestRow = 0;
    Index highestCol = 0;
    bool above = false;
    bool below = false;

    void include(const SparseEntry& entry)
    {
        lowest = std::min<Index>({lowest, entry.row, entry.col});
        highestRow = std::max<Index>(highestRow, entry.row);
        highestCol = std::max<Index>(highestCol, entry.col);
        above = above || (entry.row < entry.col && entry.value != 0.0);
        below = below || (entry.row > entry.col && entry.value != 0.0);
    }
};

/// Gathers the triplets that this part of the rows needs, with their indices as in the file. The first is set aside,
/// since only the others can show whether it is "rows columns entries", as in Matrix Market.
class Triplets {
public:
    explicit Triplets(const Input& input) : m_input(input) {}

    void read(std::span<const double> values, Index width)
    {
        if (width != 3) {
            m_input.fail(fmt::format("expected a row, a column and a value on each line, but found {} numbers{}", width,
                                     width == 4 ? "; if the values are complex, save them as Matrix Market" : ""));
        }
        if (const Index needed = m_own.size() + std::ssize(values) / 3;
            std::cmp_greater(needed, m_own.values.capacity())) {
            requireRoomToRead(m_input.name(), static_cast<double>(2 * needed * EntryList::bytesPerEntry));
            m_own.reserve(2 * needed);
        }
        for (; !values.empty(); values = values.subspan(3)) {
            ++m_count;
            if (!isIndex(values[0]) || !isIndex(values[1])) {
                m_input.fail(fmt::format("triplet {} starts with {} and {}, but a row and a column are whole numbers "
                                         "from 0 to {}",
                                         m_count, values[0], values[1], maxFileSide));
            }
            const SparseEntry entry{static_cast<std::int32_t>(values[0]), static_cast<std::int32_t>(values[1]),
                                    values[2]};
            if (m_count == 1) {
                m_first = entry;
            } else {
                add(entry, m_count);
            }
        }
    }

    Index count() const { return m_count; }
    const Reach& reach() const { return m_reach; }

    /// The rows and columns that the first triplet gives, if it can be a size.
    std::vector<Index> sizesInFirst() const
    {
        const bool isSize = m_count > 1 && m_first.value == static_cast<double>(m_count - 1) &&
                            m_first.row >= m_reach.highestRow && m_first.col >= m_reach.highestCol;
        return isSize ? std::vector<Index>{m_first.row, m_first.col} : std::vector<Index>();
    }

    /// In front, so that a file in the order of its rows needs no sorting, and repeats add up as given.
    void takeFirstAsEntry()
    {
        const Index others = m_own.size();
        add(m_first, 1);
        const auto toFront = [others](auto& array) { std::ranges::rotate(array, array.begin() + others); };
        toFront(m_own.rows);
        toFront(m_own.cols);
        toFront(m_own.values);
    }

    SourcePtr matrix(Index rows, Index cols, Index base, Symmetry symmetry) &&
    {
        for (UnfilledVector<std::int32_t>* indices : {&m_own.rows, &m_own.cols}) {
            std::ranges::for_each(*indices, [base](std::int32_t& index) { index -= static_cast<std::int32_t>(base); });
        }
        const RowPart& part = m_input.options().part;
        return matrixOfEntries(
            m_input.name(), rows, cols, std::move(m_own), m_input.progress(), symmetry,
            part.isWhole() ? RowTest() : [&](Index row) { return part.hasInTurn(row + base); });
    }

private:
    void add(const SparseEntry& entry, Index number)
    {
        const ReadOptions& options = m_input.options();
        const Symmetry symmetry = options.symmetry.value_or(Symmetry::General);
        if (symmetry == Symmetry::Skew && entry.row == entry.col && entry.value != 0.0) {
            m_input.fail(fmt::format("triplet {} lies on the diagonal, where a skew-symmetric matrix is zero", number));
        }
        m_reach.include(entry);
        if (options.part.hasInTurn(entry.row) || (symmetry != Symmetry::General && options.part.hasInTurn(entry.col))) {
            m_own.add(entry);
        }
    }

    const Input& m_input;
    SparseEntry m_first;
    Index m_count = 0;
    Reach m_reach;
    EntryList m_own;
};

bool isCp2k(const Input& input)
{
    return input.options().format == ReadOptions::Format::Detect && extensionOfContents(input.name()) == ".csr";
}

Index baseOf(const Input& input, const Reach& reach)
{
    const IndexBase given = input.options().indexBase;
    if (given == IndexBase::One && reach.lowest == 0) {
        input.fail("an index is 0, though they were said to count from 1; give --index-base 0");
    }
    return given == IndexBase::Zero || reach.lowest == 0 ? 0 : 1;
}

Symmetry symmetryOf(const Input& input, const Reach& reach)
{
    if (!input.options().symmetry && reach.above != reach.below) {
        input.fail(fmt::format("the triplets fill only the {} triangle; give --symmetry symmetric to mirror it, or "
                               "--symmetry general to leave the other one zero (in the window: Read As)",
                               reach.above ? "upper" : "lower"));
    }
    return input.options().symmetry.value_or(Symmetry::General);
}

OpenedSource readTriplets(const Input& input)
{
    const SizeLine line = sizeLineOf(input);
    Triplets triplets(input);
    std::vector<std::string> notes =
        readTextTable(input.stream(), line.optionsBelow, input.progress(), std::bind_front(&Triplets::read, &triplets));
    std::vector<Index> sizes = line.sizes.empty() ? triplets.sizesInFirst() : line.sizes;
    if (line.sizes.empty() && !sizes.empty()) {
        notes.push_back(input.message("the first three numbers were taken as the rows, columns and entries"));
    } else if (triplets.count() == 0) {
        input.fail("there are no triplets");
    } else {
        triplets.takeFirstAsEntry();
    }
    if (!line.sizes.empty()) {
        notes.push_back(input.message(line.note));
        if (sizes.back() == triplets.count()) {
            sizes.pop_back(); // It counts the entries.
        }
    }
    const Reach& reach = triplets.reach();
    const Index base = baseOf(input, reach);
    const Symmetry symmetry = symmetryOf(input, reach);
    Index rows = reach.highestRow + 1 - base;
    Index cols = reach.highestCol + 1 - base;
    if (symmetry != Symmetry::General || isCp2k(input)) {
        rows = cols = std::max(rows, cols);
    }
    if (!sizes.empty()) {
        if (sizes.front() < rows || sizes.back() < cols ||
            (symmetry != Symmetry::General && sizes.front() != sizes.back())) {
            input.fail(fmt::format("the file declares {}×{}, but its triplets make a matrix of {}×{}", sizes.front(),
                                   sizes.back(), rows, cols));
        }
        rows = sizes.front();
        cols = sizes.back();
    }
    requireReadableShape(input.name(), rows, cols);

    // What the table reader doubts about a first column that counts up is no doubt here.
    std::erase_if(notes, [](const std::string& note) { return note.find(" counts up") != std::string::npos; });
    notes.push_back(
        input.message(fmt::format("read as triplets that count from {}, which make {}×{}", base, rows, cols)));
    return {std::move(triplets).matrix(rows, cols, base, symmetry), std::move(notes)};
}

bool isTriplets(const Input& input)
{
    return input.options().format == ReadOptions::Format::Triplets || isCp2k(input);
}

} // namespace

const Reader tripletsReader{isTriplets, readTriplets};

} // namespace spamm
