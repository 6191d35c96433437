#include "compute/io/npz.h"

#include "compute/io/npy.h"
#include "compute/io/npy_header.h"
#include "compute/io/number_text.h"
#include "compute/io/read_limits.h"
#include "compute/matrix/sparse_source.h"

#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

/// Bears the name of its archive, which is the name of the matrix.
class MemberStream final : public ByteStream {
public:
    MemberStream(zip_t* archive, const std::string& archiveName, const std::string& member)
        : ByteStream(archiveName), m_file(zip_fopen(archive, member.c_str(), 0), zip_fclose)
    {
        zip_stat_t status{};
        if (!m_file || zip_stat(archive, member.c_str(), 0, &status) != 0) {
            throw InputError(fmt::format("{}: cannot read {}: {}", name(), excerpt(member), zip_strerror(archive)));
        }
        m_size = static_cast<Index>(std::min(status.size, zip_uint64_t{1} << 62U));
    }

    Index sizeBound() const override { return m_size; }
    double fraction() const override { return static_cast<double>(m_fetched) / static_cast<double>(m_size + 1); }

protected:
    Index fetch(std::span<char> buffer) override
    {
        const Index count = zip_fread(m_file.get(), buffer.data(), buffer.size());
        if (count < 0) {
            throw InputError(fmt::format("{}: the archive is damaged: {}", name(), zip_file_strerror(m_file.get())));
        }
        m_fetched += count;
        return count;
    }

private:
    std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> m_file;
    Index m_size = 0;
    Index m_fetched = 0;
};

class Archive {
public:
    Archive(const std::filesystem::path& path, Progress progress)
        : m_name(path.string()),
          m_zip(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard),
          m_progress(std::move(progress))
    {
        if (!m_zip) {
            fail("the zip archive is truncated, damaged or not a regular file");
        }
        for (Index index = 0; index < zip_get_num_entries(m_zip.get(), 0); ++index) {
            const char* member = zip_get_name(m_zip.get(), index, 0);
            if (member != nullptr && std::string_view(member).ends_with(".npy")) {
                m_arrays.emplace_back(member);
            }
        }
    }

    const std::string& name() const { return m_name; }
    const std::vector<std::string>& arrays() const { return m_arrays; }
    bool has(std::string_view member) const { return std::ranges::count(m_arrays, member) > 0; }

    MemberStream open(const std::string& member) const { return {m_zip.get(), m_name, member}; }

    std::vector<double> numbers(const std::string& member) const
    {
        MemberStream stream = open(member);
        return readNpy(stream, m_progress).values;
    }

    /// Checked to be whole numbers below `limit`.
    std::vector<double> indices(const std::string& member, Index limit) const
    {
        std::vector<double> values = numbers(member);
        for (const double value : values) {
            if (value < 0.0 || value >= static_cast<double>(limit) || value != std::floor(value)) {
                fail(fmt::format("{} holds {}, which is outside the range 0 to {}", member, value, limit - 1));
            }
        }
        return values;
    }

    [[noreturn]] void fail(std::string_view cause) const { throw InputError(fmt::format("{}: {}", m_name, cause)); }

private:
    std::string m_name;
    std::unique_ptr<zip_t, void (*)(zip_t*)> m_zip;
    Progress m_progress;
    std::vector<std::string> m_arrays;
};

/// A string of bytes or, from old versions of SciPy, of 32-bit characters.
std::string sparseFormatOf(const Archive& archive)
{
    MemberStream stream = archive.open("format.npy");
    readNpyHeader(stream);
    std::string format(stream.peek(32));
    std::erase(format, '\0');
    return format;
}

/// Spells out the row of each entry of a CSR matrix, or the column of each entry of a CSC matrix.
std::vector<double> expandedPointers(const Archive& archive, Index lines, Index entries)
{
    const std::vector<double> pointers = archive.indices("indptr.npy", entries + 1);
    if (std::ssize(pointers) != lines + 1 || !std::ranges::is_sorted(pointers) || pointers.front() != 0.0 ||
        static_cast<Index>(pointers.back()) != entries) {
        archive.fail("indptr.npy does not fit the shape and the data");
    }
    std::vector<double> expanded;
    expanded.reserve(entries);
    for (Index line = 0; line < lines; ++line) {
        expanded.resize(static_cast<Index>(pointers[line + 1]), static_cast<double>(line));
    }
    return expanded;
}

std::vector<SparseEntry> readEntries(const Archive& archive, Index rows, Index cols)
{
    const std::string format = sparseFormatOf(archive);
    if (format != "csr" && format != "csc" && format != "coo") {
        archive.fail(fmt::format("the sparse format is {}; save it as CSR, CSC or COO", excerpt(format)));
    }
    const std::vector<double> values = archive.numbers("data.npy");
    const Index count = std::ssize(values);
    requireRoomToRead(archive.name(), static_cast<double>(count) * (2 * sizeof(double) + sizeof(SparseEntry)));
    const auto axis = [&](std::string_view compressedIn, const char* cooMember, Index size) {
        if (format == compressedIn) {
            return expandedPointers(archive, size, count);
        }
        return archive.indices(format == "coo" ? cooMember : "indices.npy", size);
    };
    const std::vector<double> rowOf = axis("csr", "row.npy", rows);
    const std::vector<double> colOf = axis("csc", "col.npy", cols);
    if (std::ssize(rowOf) != count || std::ssize(colOf) != count) {
        archive.fail("the indices and the data differ in length");
    }
    std::vector<SparseEntry> entries(count);
    for (Index entry = 0; entry < count; ++entry) {
        entries[entry] = {static_cast<std::int32_t>(rowOf[entry]), static_cast<std::int32_t>(colOf[entry]),
                          values[entry]};
    }
    return entries;
}

SourcePtr readSparse(const Archive& archive, const Progress& progress)
{
    const std::vector<double> shape = archive.indices("shape.npy", Index{1} << 53);
    if (shape.size() != 2) {
        archive.fail(fmt::format("the array has shape ({}), but a matrix has two dimensions", fmt::join(shape, ", ")));
    }
    const auto rows = static_cast<Index>(shape[0]);
    const auto cols = static_cast<Index>(shape[1]);
    requireReadableShape(archive.name(), rows, cols);
    return std::make_shared<SparseSource>(archive.name(), rows, cols, readEntries(archive, rows, cols),
                                          Symmetry::General, progress);
}

} // namespace

SourcePtr readNpz(const std::filesystem::path& path, const Progress& progress)
{
    const Archive archive(path, progress);
    if (archive.has("format.npy") && archive.has("shape.npy")) {
        return readSparse(archive, progress);
    }
    const std::vector<std::string>& arrays = archive.arrays();
    if (arrays.empty()) {
        archive.fail("the zip archive holds no NumPy array; export a spreadsheet as CSV, and unpack any other archive");
    }
    if (arrays.size() > 1) {
        archive.fail(fmt::format("the archive holds {} arrays, among them {} and {}; save the matrix alone",
                                 arrays.size(), excerpt(arrays[0]), excerpt(arrays[1])));
    }
    MemberStream stream = archive.open(arrays.front());
    return readNpyMatrix(stream, progress);
}

} // namespace spamm
