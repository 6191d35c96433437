#include "compute/io/numpy/scipy_sparse.h"

#include "compute/io/numpy/npz_member.h"
#include "compute/io/read_limits.h"
#include "compute/io/streams/zip_reader.h"
#include "compute/io/text/number_text.h"
#include "compute/sources/complex_source.h"
#include "compute/sources/sparse_source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

namespace spamm {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& archive, std::string_view cause)
{
    throw InputError(fmt::format("{}: {}", archive.string(), cause));
}

/// What is to be read of which file.
struct ScipyArchive {
    fs::path path;
    Index rows = 0;
    Index cols = 0;
    ComplexAs complexAs = ComplexAs::RealPart;
    RowPart part;
};

/// Gives the rows, or the columns, of the next entries. A row outside the matrix leaves its entry out.
using IndexReader = std::function<void(std::span<std::int32_t>)>;

/// For data in dense pieces, where an element's position in the array tells its row or column.
template <std::size_t Dimensions, typename IndexAt>
IndexReader byPosition(const NpyHeader& data, IndexAt indexAt)
{
    return [&data, indexAt, position = std::array<Index, Dimensions>{}](std::span<std::int32_t> indices) mutable {
        for (std::int32_t& index : indices) {
            index = static_cast<std::int32_t>(std::clamp<Index>(std::apply(indexAt, position), -1, maxFileSide));
            for (std::size_t step = 0; step < Dimensions; ++step) {
                const std::size_t axis = data.fortranOrder ? step : Dimensions - 1 - step;
                if (++position[axis] < data.shape[axis]) {
                    break;
                }
                position[axis] = 0;
            }
        }
    };
}

/// Streams the arrays of scipy.sparse.save_npz into compressed rows, which are all that it allocates.
class SparseReader {
public:
    SparseReader(const ScipyArchive& archive, std::size_t dimensionsOfData, Progress progress)
        : m_archive(archive.path),
          m_rows(archive.rows),
          m_cols(archive.cols),
          m_own(archive.part.of(m_rows)),
          m_progress(std::move(progress)),
          m_data(m_archive, "data.npy", dimensionsOfData, archive.complexAs)
    {
        const double pointers = 2.0 * static_cast<double>(m_rows) + static_cast<double>(m_cols);
        requireRoomToRead(m_archive.string(),
                          static_cast<double>(ceilDiv(m_data.count(), archive.part.parts)) * bytesPerStoredEntry +
                              pointers * sizeof(Index));
    }

    SparseGrid<double> readCsr()
    {
        std::vector<Index> starts = readPointers(m_rows, m_data.count());
        const Interval own{starts[m_own.first], starts[m_own.end()] - starts[m_own.first]};
        std::ranges::transform(starts, starts.begin(),
                               [&](Index start) { return std::clamp<Index>(start - own.first, 0, own.count); });
        NpzMember indices = openIndices("indices.npy", m_data.count());
        indices.skipTo(own.first);
        m_data.skipTo(own.first);
        auto columns = unfilledVector<std::int32_t>(own.count);
        auto values = unfilledVector<double>(own.count);
        forEachBatch(own.count, [&](const Interval& batch) {
            inParallel(
                {[&] { m_data.read(std::span(values).subspan(batch.first, batch.count)); },
                 [&] { indices.readIndices(std::span(columns).subspan(batch.first, batch.count), {0, m_cols}); }});
        });
        if (own.end() == m_data.count()) {
            indices.finish();
            m_data.finish();
        }
        return {m_cols, std::move(starts), std::move(columns), std::move(values)};
    }

    SparseGrid<double> readCsc()
    {
        const std::vector<Index> starts = readPointers(m_cols, m_data.count());
        Index entry = 0;
        std::int32_t col = 0;
        return scattered([this] { return listed("indices.npy", m_rows); },
                         [&](std::span<std::int32_t> cols) {
                             for (std::int32_t& colOfEntry : cols) {
                                 for (++entry; starts[col + 1] < entry;) {
                                     ++col;
                                 }
                                 colOfEntry = col;
                             }
                         });
    }

    SparseGrid<double> readCoo()
    {
        return scattered([this] { return listed("row.npy", m_rows); }, listed("col.npy", m_cols));
    }

    SparseGrid<double> readBsr()
    {
        const Index blocks = m_data.header().shape[0];
        const Index height = m_data.header().shape[1];
        const Index width = m_data.header().shape[2];
        if (height == 0 || width == 0 || m_rows % height != 0 || m_cols % width != 0) {
            fail(m_archive, "the size of the blocks does not fit the shape and the data");
        }
        const std::vector<Index> starts = readPointers(m_rows / height, blocks);
        const Interval own{starts[m_own.first / height],
                           starts[ceilDiv(m_own.end(), height)] - starts[m_own.first / height]};
        requireRoomToRead(m_archive.string(), 2.0 * static_cast<double>(own.count) * sizeof(std::int32_t));
        std::vector<std::int32_t> blockRows;
        for (Index line = m_own.first / height; std::ssize(blockRows) < own.count; ++line) {
            blockRows.resize(starts[line + 1] - own.first, static_cast<std::int32_t>(line));
        }
        std::vector<std::int32_t> blockCols(own.count);
        NpzMember indices = openIndices("indices.npy", blocks);
        indices.skipTo(own.first);
        indices.readIndices(std::span(blockCols), {0, m_cols / width});
        indices.finish();

        const auto rowAt = [&](Index block, Index row, Index) {
            return own.contains(block) ? blockRows[block - own.first] * height + row : -1;
        };
        const auto colAt = [&](Index block, Index, Index col) {
            return own.contains(block) ? blockCols[block - own.first] * width + col : -1;
        };
        return scattered([&] { return byPosition<3>(m_data.header(), rowAt); }, byPosition<3>(m_data.header(), colAt));
    }

    SparseGrid<double> readDia()
    {
        constexpr Index farthest = Index{1} << 53; // A diagonal may lie wholly outside the matrix.
        const std::vector<Index> offsets =
            openIndices("offsets.npy", m_data.header().shape[0]).allIndices({-farthest, 2 * farthest});
        const auto rowAt = [&](Index diagonal, Index col) { return col < m_cols ? col - offsets[diagonal] : -1; };
        const auto colAt = [](Index, Index col) { return col; };
        return scattered([&] { return byPosition<2>(m_data.header(), rowAt); }, byPosition<2>(m_data.header(), colAt));
    }

private:
    static void inParallel(const std::vector<std::function<void()>>& tasks)
    {
        parallelFor(std::ssize(tasks), [&](Index task) { tasks[task](); });
    }

    void forEachBatch(Index count, const std::function<void(const Interval&)>& visit) const
    {
        constexpr Index batchEntries = Index{1} << 20;
        const std::string activity = "Reading " + m_archive.filename().string();
        for (Index first = 0; first < count; first += batchEntries) {
            m_progress.report(activity, static_cast<double>(first) / static_cast<double>(count));
            visit({first, std::min(batchEntries, count - first)});
        }
    }

    NpzMember openIndices(const std::string& name, Index count) const
    {
        NpzMember member(m_archive, name);
        if (member.count() != count) {
            fail(m_archive, fmt::format("{} and the data differ in length", name));
        }
        return member;
    }

    /// From a member with an index for each entry.
    IndexReader listed(const std::string& name, Index limit) const
    {
        const auto member = std::make_shared<NpzMember>(openIndices(name, m_data.count()));
        return [member, limit, left = member->count()](std::span<std::int32_t> indices) mutable {
            member->readIndices(indices, {0, limit});
            left -= std::ssize(indices);
            if (left == 0) {
                member->finish();
            }
        };
    }

    std::vector<Index> readPointers(Index lines, Index end) const
    {
        std::vector<Index> pointers = NpzMember(m_archive, "indptr.npy").allIndices({0, end + 1});
        if (std::ssize(pointers) != lines + 1 || !std::ranges::is_sorted(pointers) || pointers.front() != 0 ||
            pointers.back() != end) {
            fail(m_archive, "indptr.npy does not fit the shape and the data");
        }
        return pointers;
    }

    /// One pass over the rows of the entries makes room for each row, and a second puts the entries there.
    SparseGrid<double> scattered(const std::function<IndexReader()>& openRows, const IndexReader& readCols)
    {
        IndexReader readRows = openRows();
        std::vector<Index> filled(m_rows);
        EntryList list;
        forEachBatch(m_data.count(), [&](const Interval& batch) {
            list.rows.resize(batch.count);
            readRows(list.rows);
            for (const std::int32_t row : list.rows) {
                if (m_own.contains(row)) {
                    ++filled[row];
                }
            }
        });
        SparseGrid<double> entries(filled, m_cols);
        std::ranges::fill(filled, 0);
        readRows = openRows();
        forEachBatch(m_data.count(), [&](const Interval& batch) {
            list.rows.resize(batch.count);
            list.cols.resize(batch.count);
            list.values.resize(batch.count);
            inParallel({[&] { m_data.read(list.values); }, [&] { readRows(list.rows); }, [&] { readCols(list.cols); }});
            // Each thread picks out the entries of its own rows, so that repeats keep their order.
            parallelFor(threadCount(), [&](Index part) {
                const Interval rows = evenPart(m_own.count, 1, part, threadCount());
                place(list, {m_own.first + rows.first, rows.count}, filled, entries);
            });
        });
        m_data.finish();
        return entries;
    }

    void place(const EntryList& list, Interval rows, std::span<Index> filled, SparseGrid<double>& entries) const
    {
        for (Index at = 0; at < list.size(); ++at) {
            const Index row = list.rows[at];
            if (static_cast<std::size_t>(row - rows.first) < static_cast<std::size_t>(rows.count)) {
                if (filled[row] == entries.row(row).size()) {
                    fail(m_archive, "the file changed while it was read");
                }
                entries.columnsOf(row)[filled[row]] = list.cols[at];
                entries.valuesOf(row)[filled[row]++] = list.values[at];
            }
        }
    }

    fs::path m_archive;
    Index m_rows;
    Index m_cols;
    Interval m_own; ///< The other rows stay empty.
    Progress m_progress;
    NpzMember m_data;
};

/// A string of bytes or, from old versions of SciPy, of 32-bit characters.
std::string sparseFormatOf(const fs::path& archive)
{
    const std::unique_ptr<ByteStream> stream = openZipMember(archive, "format.npy");
    readNpyHeader(*stream);
    std::string format(stream->peek(32));
    std::erase(format, '\0');
    return format;
}

SparseGrid<double> readEntries(const ScipyArchive& archive, const Progress& progress)
{
    const std::string format = sparseFormatOf(archive.path);
    if (format == "csr") {
        return SparseReader(archive, 1, progress).readCsr();
    }
    if (format == "csc") {
        return SparseReader(archive, 1, progress).readCsc();
    }
    if (format == "coo") {
        return SparseReader(archive, 1, progress).readCoo();
    }
    if (format == "bsr") {
        return SparseReader(archive, 3, progress).readBsr();
    }
    if (format == "dia") {
        return SparseReader(archive, 2, progress).readDia();
    }
    fail(archive.path, fmt::format("the sparse format is {}; save it as CSR, CSC, COO, BSR or DIA", excerpt(format)));
}

} // namespace

SourcePtr readScipySparse(const fs::path& archive, const Progress& progress, const RowPart& rowPart)
{
    const std::vector<Index> shape = NpzMember(archive, "shape.npy").allIndices({0, Index{1} << 53});
    if (shape.size() != 2) {
        fail(archive, fmt::format("the array has shape ({}), but a matrix has two dimensions", fmt::join(shape, ", ")));
    }
    requireReadableShape(archive.string(), shape[0], shape[1]);
    const auto read = [&](ComplexAs part) -> SourcePtr {
        SparseGrid<double> entries = readEntries({archive, shape[0], shape[1], part, rowPart}, progress);
        tidy(entries, archive.string(), progress);
        return std::make_shared<SparseSource>(archive.string(), std::move(entries), progress);
    };
    const SourcePtr real = read(ComplexAs::RealPart);
    const bool isComplex = holdsComplex(readNpyHeader(*openZipMember(archive, "data.npy")));
    return isComplex ? complexOf(real, read(ComplexAs::ImaginaryPart), progress) : real;
}

} // namespace spamm
