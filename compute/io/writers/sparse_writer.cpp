#include "compute/io/writers/sparse_writer.h"

#include "compute/io/numpy/npy_header.h"
#include "compute/io/writers/matrix_output.h"
#include "compute/sources/nonzero_rows.h"

#include <fmt/compile.h>

#include <array>
#include <limits>

namespace spamm {
namespace {

/// Turns the rows into bytes on all threads, and hands those out in order.
class RowEncoder {
public:
    using Encode = void (*)(Index row, const SparseRow& entries, std::string& bytes);

    RowEncoder(const MatrixSource& matrix, std::span<const Index> starts, Encode encode)
        : m_matrix(matrix), m_starts(starts), m_encode(encode), m_pieces(Index{4} * threadCount())
    {
    }

    Index rowsDone() const { return m_row; }
    bool atEnd() const { return m_row == m_matrix.rows() && m_taken == m_filled; }

    /// Good until the next call.
    std::string_view nextPiece()
    {
        if (m_taken == m_filled) {
            encodeMore();
        }
        return m_pieces[m_taken++];
    }

private:
    void encodeMore()
    {
        constexpr Index entriesPerPiece = Index{1} << 17;
        std::vector<Interval> runs;
        while (runs.size() < m_pieces.size() && m_row < m_matrix.rows()) {
            const Index end = std::ranges::lower_bound(m_starts, m_starts[m_row] + entriesPerPiece) - m_starts.begin();
            runs.push_back({m_row, std::min(end, m_matrix.rows()) - m_row});
            m_row = runs.back().end();
        }
        parallelFor(std::ssize(runs), [&](Index piece) {
            // On the stack, since neighbouring pieces share cache lines.
            std::string bytes = std::move(m_pieces[piece]);
            bytes.clear();
            visitNonzeroRows(m_matrix, runs[piece],
                             [&](Index row, const SparseRow& entries) { m_encode(row, entries, bytes); });
            m_pieces[piece] = std::move(bytes);
        });
        m_filled = std::ssize(runs);
        m_taken = 0;
    }

    const MatrixSource& m_matrix;
    std::span<const Index> m_starts;
    Encode m_encode;
    std::vector<std::string> m_pieces;
    Index m_row = 0;
    Index m_filled = 0;
    Index m_taken = 0;
};

template <typename T>
std::string_view bytesOf(std::span<const T> values)
{
    return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

void encodeColumns(Index /*row*/, const SparseRow& entries, std::string& bytes)
{
    bytes += bytesOf(entries.cols);
}

void encodeValues(Index /*row*/, const SparseRow& entries, std::string& bytes)
{
    bytes += bytesOf(entries.values);
}

void encodeLines(Index row, const SparseRow& entries, std::string& bytes)
{
    std::array<char, 64> line{}; // Two indices of ten digits and a double of 24 characters.
    char* const afterRow = fmt::format_to(line.data(), FMT_COMPILE("{} "), row + 1);
    for (Index at = 0; at < entries.size(); ++at) {
        bytes.append(line.data(),
                     fmt::format_to(afterRow, FMT_COMPILE("{} {}\n"), entries.cols[at] + 1, entries.values[at]));
    }
}

void encodeColumnsOfPairs(Index /*row*/, const SparseRow& entries, std::string& bytes)
{
    for (Index at = 0; at < entries.size(); at += 2) {
        bytes += bytesOf<std::int32_t>(std::array{entries.cols[at] / 2});
    }
}

void encodeLinesOfPairs(Index row, const SparseRow& entries, std::string& bytes)
{
    for (Index at = 0; at < entries.size(); at += 2) {
        fmt::format_to(std::back_inserter(bytes), FMT_COMPILE("{} {} {} {}\n"), row + 1, entries.cols[at] / 2 + 1,
                       entries.values[at], entries.values[at + 1]);
    }
}

template <typename Integer>
std::string npyOfIntegers(std::span<const Index> values)
{
    const std::vector<Integer> narrowed(values.begin(), values.end());
    return npyPreamble(fmt::format("i{}", sizeof(Integer)), std::array{std::ssize(values)})
        .append(bytesOf<Integer>(narrowed));
}

} // namespace

SparseWriter::SparseWriter(std::filesystem::path path, const MatrixSource& matrix, bool isComplex, Progress progress)
    : m_path(std::move(path)),
      m_matrix(matrix),
      m_isComplex(isComplex),
      m_progress(std::move(progress)),
      m_starts(nonzerosInRows(matrix, m_progress, "Counting the entries"))
{
    m_starts.push_back(0);
    std::exclusive_scan(m_starts.begin(), m_starts.end(), m_starts.begin(), Index{0});
}

void SparseWriter::writeNpz() const
{
    std::vector<ZipMember> members{
        {"format.npy", npyPreamble("S3", {}) + "csr"},
        {"_is_array.npy", npyPreamble("b1", {}) + '\1'},
        {"shape.npy", npyOfIntegers<Index>(std::array{m_matrix.rows(), m_matrix.cols() / width()})}};
    std::ranges::move(csrArrays(""), std::back_inserter(members));
    writeZip(m_path, members);
}

std::vector<ZipMember> SparseWriter::csrArrays(const std::string& prefix) const
{
    const auto columns =
        std::make_shared<RowEncoder>(m_matrix, m_starts, m_isComplex ? encodeColumnsOfPairs : encodeColumns);
    const auto values = std::make_shared<RowEncoder>(m_matrix, m_starts, encodeValues);
    const auto piecesOf = [&](const std::shared_ptr<RowEncoder>& encoder) {
        return [this, columns, values, encoder, activity = "Writing " + m_path.filename().string()] {
            m_progress.report(activity, static_cast<double>(columns->rowsDone() + 2 * values->rowsDone()) /
                                            static_cast<double>(3 * m_matrix.rows()));
            return encoder->nextPiece();
        };
    };
    // SciPy widens the column indices to the type of the pointers.
    const bool narrow = count() <= std::numeric_limits<std::int32_t>::max();
    const std::array length{count()};
    std::vector<Index> starts(m_starts.size());
    std::ranges::transform(m_starts, starts.begin(), [this](Index start) { return start / width(); });
    return {
        {prefix + "indptr.npy", narrow ? npyOfIntegers<std::int32_t>(starts) : npyOfIntegers<Index>(starts)},
        {prefix + "indices.npy", npyPreamble("i4", length), count() * Index{sizeof(std::int32_t)}, piecesOf(columns)},
        {prefix + "data.npy", npyPreamble(m_isComplex ? "c16" : "f8", length), m_starts.back() * Index{sizeof(double)},
         piecesOf(values)}};
}

void SparseWriter::writeCoordinates() const
{
    MatrixOutput output(m_path, m_progress);
    output.write(fmt::format("%%MatrixMarket matrix coordinate {} general\n{} {} {}\n",
                             m_isComplex ? "complex" : "real", m_matrix.rows(), m_matrix.cols() / width(), count()));
    for (RowEncoder lines(m_matrix, m_starts, m_isComplex ? encodeLinesOfPairs : encodeLines); !lines.atEnd();) {
        output.report(lines.rowsDone(), m_matrix.rows());
        output.write(lines.nextPiece());
    }
    output.commit();
}

} // namespace spamm
