#include "compute/io/numpy/scipy_sparse.h"

#include "compute/io/numpy/npy_elements.h"
#include "compute/io/numpy/scipy_blocks.h"
#include "compute/io/read_limits.h"
#include "compute/io/streams/zip_reader.h"
#include "compute/io/text/number_text.h"
#include "compute/sources/complex_source.h"
#include "compute/sources/sparse_source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace spamm {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& archive, std::string_view cause)
{
    throw InputError(fmt::format("{}: {}", archive.string(), cause));
}

/// One of the flat arrays of a sparse matrix, read from front to back.
class Member {
public:
    Member(const fs::path& archive, std::string name, ComplexAs part = ComplexAs::Refused)
        : m_name(std::move(name)), m_stream(openZipMember(archive, m_name)), m_elements(*m_stream, flatHeader(), part)
    {
    }

    Index count() const { return m_elements.count(); }
    void read(std::span<double> values) { m_elements.read(values); }
    void skipTo(Index offset) { m_elements.skipTo(offset); }
    void requireEnd() { m_elements.requireEnd(); }

    /// Checked to be whole numbers below `limit`.
    template <typename Integer>
    void readIndices(std::span<Integer> indices, Index limit)
    {
        constexpr std::size_t chunkIndices = std::size_t{1} << 14U;
        std::vector<double> chunk;
        for (std::size_t done = 0; done < indices.size(); done += chunkIndices) {
            chunk.resize(std::min(chunkIndices, indices.size() - done));
            read(chunk);
            std::ranges::transform(chunk, indices.begin() + done, [&](double value) {
                if (value < 0.0 || value >= static_cast<double>(limit) ||
                    static_cast<double>(static_cast<Integer>(value)) != value) {
                    failOutside(value, limit);
                }
                return static_cast<Integer>(value);
            });
        }
    }

    std::vector<Index> allIndices(Index limit)
    {
        requireRoomToRead(m_stream->name(), static_cast<double>(count()) * sizeof(Index));
        std::vector<Index> indices(count());
        readIndices(std::span(indices), limit);
        requireEnd();
        return indices;
    }

private:
    NpyHeader flatHeader() const
    {
        NpyHeader header = readNpyHeader(*m_stream);
        if (header.shape.size() != 1) {
            fail(m_stream->name(), fmt::format("{} must have one dimension", m_name));
        }
        return header;
    }

    [[noreturn]] void failOutside(double value, Index limit) const
    {
        fail(m_stream->name(),
             fmt::format("{} holds {}, which is outside the range 0 to {}", m_name, value, limit - 1));
    }

    std::string m_name;
    std::unique_ptr<ByteStream> m_stream;
    NpyElements m_elements;
};

/// Streams the arrays of scipy.sparse.save_npz into compressed rows, which are all that it allocates.
class SparseReader {
public:
    SparseReader(const ScipyArchive& archive, Progress progress)
        : m_archive(archive.path),
          m_rows(archive.rows),
          m_cols(archive.cols),
          m_own(archive.part.of(m_rows)),
          m_progress(std::move(progress)),
          m_data(m_archive, "data.npy", archive.complexAs)
    {
        const double pointers = 2.0 * static_cast<double>(m_rows) + static_cast<double>(m_cols);
        requireRoomToRead(m_archive.string(),
                          static_cast<double>(ceilDiv(m_data.count(), archive.part.parts)) * bytesPerStoredEntry +
                              pointers * sizeof(Index));
    }

    SparseGrid<double> readCsr()
    {
        std::vector<Index> starts = readPointers(m_rows);
        const Interval own{starts[m_own.first], starts[m_own.end()] - starts[m_own.first]};
        std::ranges::transform(starts, starts.begin(),
                               [&](Index start) { return std::clamp<Index>(start - own.first, 0, own.count); });
        Member indices = openIndices("indices.npy");
        indices.skipTo(own.first);
        m_data.skipTo(own.first);
        auto columns = unfilledVector<std::int32_t>(own.count);
        auto values = unfilledVector<double>(own.count);
        forEachBatch(own.count, [&](const Interval& batch) {
            inParallel({[&] { m_data.read(std::span(values).subspan(batch.first, batch.count)); },
                        [&] { indices.readIndices(std::span(columns).subspan(batch.first, batch.count), m_cols); }});
        });
        if (own.end() == m_data.count()) {
            indices.requireEnd();
            m_data.requireEnd();
        }
        return {m_cols, std::move(starts), std::move(columns), std::move(values)};
    }

    SparseGrid<double> readCsc()
    {
        const std::vector<Index> starts = readPointers(m_cols);
        std::int32_t col = 0;
        return scattered("indices.npy", [&](Index entry, std::span<std::int32_t> cols) {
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
        Member colIndices = openIndices("col.npy");
        SparseGrid<double> entries =
            scattered("row.npy", [&](Index, std::span<std::int32_t> cols) { colIndices.readIndices(cols, m_cols); });
        colIndices.requireEnd();
        return entries;
    }

private:
    using ColumnReader = std::function<void(Index firstEntry, std::span<std::int32_t> cols)>;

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

    Member openIndices(const std::string& name) const
    {
        Member member(m_archive, name);
        if (member.count() != m_data.count()) {
            fail(m_archive, "the indices and the data differ in length");
        }
        return member;
    }

    std::vector<Index> readPointers(Index lines) const
    {
        std::vector<Index> pointers = Member(m_archive, "indptr.npy").allIndices(m_data.count() + 1);
        if (std::ssize(pointers) != lines + 1 || !std::ranges::is_sorted(pointers) || pointers.front() != 0 ||
            pointers.back() != m_data.count()) {
            fail(m_archive, "indptr.npy does not fit the shape and the data");
        }
        return pointers;
    }

    std::vector<Index> rowLengths(const std::string& rowMember) const
    {
        Member rowIndices = openIndices(rowMember);
        std::vector<Index> lengths(m_rows);
        std::vector<std::int32_t> rows;
        forEachBatch(m_data.count(), [&](const Interval& batch) {
            rows.resize(batch.count);
            rowIndices.readIndices(std::span(rows), m_rows);
            for (const std::int32_t row : rows) {
                lengths[row] += m_own.contains(row) ? 1 : 0;
            }
        });
        return lengths;
    }

    /// One pass over the row indices makes room for each row, and a second puts the entries there.
    SparseGrid<double> scattered(const std::string& rowMember, const ColumnReader& readColumns)
    {
        std::vector<Index> filled = rowLengths(rowMember);
        SparseGrid<double> entries(filled, m_cols);
        std::ranges::fill(filled, 0);
        Member rowIndices = openIndices(rowMember);
        EntryList list;
        forEachBatch(m_data.count(), [&](const Interval& batch) {
            list.rows.resize(batch.count);
            list.cols.resize(batch.count);
            list.values.resize(batch.count);
            inParallel({[&] { m_data.read(list.values); },
                        [&] { rowIndices.readIndices(std::span(list.rows), m_rows); },
                        [&] { readColumns(batch.first, list.cols); }});
            // Each thread picks out the entries of its own rows, so that repeats keep their order.
            parallelFor(threadCount(), [&](Index part) {
                const Interval rows = evenPart(m_own.count, 1, part, threadCount());
                place(list, {m_own.first + rows.first, rows.count}, filled, entries);
            });
        });
        rowIndices.requireEnd();
        m_data.requireEnd();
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
    Member m_data;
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
        return SparseReader(archive, progress).readCsr();
    }
    if (format == "csc") {
        return SparseReader(archive, progress).readCsc();
    }
    if (format == "coo") {
        return SparseReader(archive, progress).readCoo();
    }
    if (format == "bsr") {
        return readScipyBsr(archive, progress);
    }
    if (format == "dia") {
        return readScipyDia(archive, progress);
    }
    fail(archive.path, fmt::format("the sparse format is {}; save it as CSR, CSC, COO, BSR or DIA", excerpt(format)));
}

} // namespace

SourcePtr readScipySparse(const fs::path& archive, const Progress& progress, const RowPart& rowPart)
{
    const std::vector<Index> shape = Member(archive, "shape.npy").allIndices(Index{1} << 53);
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
