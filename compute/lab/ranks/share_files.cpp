#include "compute/lab/ranks/share_files.h"

#include "compute/io/writers/matrix_writer.h"
#include "compute/lab/records/record_file.h"
#include "compute/mpi/row_exchange.h"
#include "compute/sources/complex_source.h"
#include "compute/sources/nonzero_rows.h"

#include <fmt/format.h>

namespace spamm {
namespace {

/// The source is null on a rank that reads nothing.
OpenedSource openPart(mpi::Ranks& ranks, const SourceSetting& setting, const Progress& progress)
{
    namespace fs = std::filesystem;
    const fs::path file = setting.isFile() ? splitFileAndName(setting.text).file : "";
    std::error_code ignored;
    if (!ranks.any(ranks.rank() == 0 && fs::is_other(file, ignored))) {
        ReadOptions options = setting.read;
        options.part = {ranks.rank(), ranks.size()};
        return openSource(setting.text, options, progress);
    }
    if (ranks.size() > 1 && !ranks.areThreads()) {
        throw InputError(fmt::format("{}: each rank reads its own rows, which a pipe does not allow; save it as a file",
                                     setting.text));
    }
    return ranks.rank() == 0 ? openSource(setting.text, setting.read, progress) : OpenedSource();
}

SourcePtr onlyRows(const SourcePtr& source, const Interval& rows, const Progress& progress)
{
    if (const auto* sparse = dynamic_cast<const SparseSource*>(source.get())) {
        if (const CsrView& entries = sparse->entries();
            entries.starts[rows.end()] - entries.starts[rows.first] == entries.count()) {
            return source;
        }
    }
    constexpr Index rowsPerTask = 32;
    std::vector<RowCells<double>> kept(source->rows());
    parallelFor(ceilDiv(rows.count, rowsPerTask), progress, "Reading this rank's rows", [&](Index task) {
        const Index first = rows.first + task * rowsPerTask;
        visitNonzeroRows(*source, {first, std::min(rowsPerTask, rows.end() - first)},
                         [&](Index row, const SparseRow& entries) {
                             kept[row] = {{entries.cols.begin(), entries.cols.end()},
                                          {entries.values.begin(), entries.values.end()}};
                         });
    });
    return std::make_shared<const SparseSource>(source->name(), SparseGrid<double>(std::move(kept), source->cols()),
                                                progress);
}

} // namespace

OpenedSource openShare(mpi::Ranks& ranks, const SourceSetting& setting, const Progress& progress)
{
    OpenedSource opened = openPart(ranks, setting, progress);

    const ComplexSource* complex = opened.source ? asComplex(*opened.source) : nullptr;
    SourcePtr form = complex ? complex->realForm() : opened.source;
    const std::array<Index, 3> own{form ? form->rows() : 0, form ? form->cols() : 0, complex ? 2 : 1};
    const auto first = ranks.gathered(own).front();
    const auto [rows, cols, copies] = first;
    if (form && own != first) {
        throw InputError(fmt::format("{} is not the file that rank 0 has under this name", setting.text));
    }
    // A file has been cut while it was read.
    const Interval part = (setting.isFile() ? RowPart() : RowPart{ranks.rank(), ranks.size()}).of(rows / copies);
    form = form ? onlyRows(form, {copies * part.first, copies * part.count}, progress)
                : std::make_shared<const SparseSource>(setting.text, SparseGrid<double>(rows, cols));
    opened.source = copies == 2 ? std::make_shared<const ComplexSource>(form) : form;
    return opened;
}

void writeShares(mpi::Ranks& ranks, const std::filesystem::path& path, const SourcePtr& share, const Progress& progress)
{
    const ComplexSource* complex = asComplex(*share);
    const auto write = [&](std::span<const SourcePtr> whole) {
        writeMatrix(path, *(complex ? std::make_shared<const ComplexSource>(whole.front()) : whole.front()), progress);
    };
    mpi::withWholeOnFirstRank(ranks, std::array{complex ? complex->realForm() : share}, write, progress);
}

void writeRecordOfRanks(mpi::Ranks& ranks, const std::filesystem::path& path, Record& record, const Progress& progress)
{
    std::vector<SourcePtr> shares(record.mapShares.size());
    std::ranges::transform(record.mapShares, shares.begin(), &MapShare::norms);
    const auto write = [&](std::span<const SourcePtr> whole) {
        for (std::size_t map = 0; map < whole.size(); ++map) {
            record.mapShares[map].norms = whole[map];
        }
        writeRecord(path, record);
    };
    mpi::withWholeOnFirstRank(ranks, shares, write, progress);
    record.mapShares.clear();
}

} // namespace spamm
