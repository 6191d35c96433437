#include "compute/sources/complex_source.h"

#include "compute/sources/nonzero_rows.h"
#include "compute/sources/sparse_source.h"

#include <fmt/format.h>

#include <array>
#include <limits>

namespace spamm {
namespace {

/// The whole blocks of 2×2 that a block touches, counted in such blocks.
Block halved(const Block& block)
{
    return {block.row / 2, block.col / 2, ceilDiv(block.row + block.rows, 2) - block.row / 2,
            ceilDiv(block.col + block.cols, 2) - block.col / 2};
}

Grid<double> blockOrZeros(const MatrixSource* source, const Block& block)
{
    Grid<double> entries(block.rows, block.cols);
    if (source) {
        source->read(block, entries.cells().data(), block.cols);
    }
    return entries;
}

/// Entry (row, col) of the real form of a + ib.
double entryOfBlock(double a, double b, Index row, Index col)
{
    const double offDiagonal = row % 2 == 0 ? -b : b;
    return row % 2 == col % 2 ? a : offDiagonal;
}

/// The real or the imaginary part, by the column, from that column's upper entry and the other column's lower one.
double partOfBlock(double upper, double lower, Index col)
{
    return std::midpoint(col % 2 == 0 ? upper : -upper, lower);
}

/// Calls visit(group, x, y) for each group of Width columns in which either row has a place, with the entries of both.
template <int Width, typename Visit>
void forEachGroup(const SparseRow& first, const SparseRow& second, const Visit& visit)
{
    const std::array<SparseRow, 2> rows{first, second};
    std::array<Index, 2> at{};
    const auto groupOf = [&](int row) {
        return at[row] < rows[row].size() ? rows[row].cols[at[row]] / Width : std::numeric_limits<std::int32_t>::max();
    };
    while (at[0] < first.size() || at[1] < second.size()) {
        const std::int32_t group = std::min(groupOf(0), groupOf(1));
        std::array<std::array<double, Width>, 2> values{};
        for (const int row : {0, 1}) {
            for (; groupOf(row) == group; ++at[row]) {
                values[row][rows[row].cols[at[row]] % Width] = rows[row].values[at[row]];
            }
        }
        visit(group, values[0], values[1]);
    }
}

/// forEachInRow(row, add) calls add(col, value) for each cell of the row, from left to right.
template <typename ForEachInRow>
SparseGrid<double> gridOfCells(std::string_view name, Index rows, Index cols, const Progress& progress,
                               const ForEachInRow& forEachInRow)
{
    std::vector<Index> lengths(rows);
    parallelFor(rows, progress.silent(), {}, [&](Index row) {
        Index length = 0;
        forEachInRow(row, [&](Index, double) { ++length; });
        lengths[row] = length;
    });
    SparseGrid<double> grid = gridWithRoom(name, lengths, cols);
    grid.forEachRow([&](Index row) {
        Index place = grid.starts()[row];
        forEachInRow(row, [&](Index col, double value) {
            grid.columns()[place] = static_cast<std::int32_t>(col);
            grid.values()[place++] = value;
        });
    });
    return grid;
}

/// The source's own rows, stored zeros too, or else those of a copy that `owner` then holds.
CsrView storedRowsOf(const MatrixSource& source, SparseGrid<double>& owner, const Progress& progress)
{
    if (const auto* sparse = dynamic_cast<const SparseSource*>(&source)) {
        return sparse->entries();
    }
    owner = source.nonzeros(0.0, progress);
    return owner.view();
}

class DenseRealForm final : public MatrixSource {
public:
    DenseRealForm(SourcePtr real, SourcePtr imaginary)
        : MatrixSource(real->name(), 2 * real->rows(), 2 * real->cols()),
          m_real(std::move(real)),
          m_imaginary(std::move(imaginary))
    {
    }

    void read(const Block& block, double* out, Index stride) const override
    {
        const Block half = halved(block);
        const Grid<double> a = blockOrZeros(m_real.get(), half);
        const Grid<double> b = blockOrZeros(m_imaginary.get(), half);
        for (Index r = 0, row = block.row % 2; r < block.rows; ++r, ++row) {
            for (Index c = 0, col = block.col % 2; c < block.cols; ++c, ++col) {
                out[r * stride + c] = entryOfBlock(a(row / 2, col / 2), b(row / 2, col / 2), row, col);
            }
        }
    }

private:
    SourcePtr m_real;
    SourcePtr m_imaginary;
};

/// Calls add(col, value) for both parts of each entry that two rows of a real form hold.
template <typename Add>
void addPairs(const SparseRow& upperRow, const SparseRow& lowerRow, const Add& add)
{
    forEachGroup<2>(upperRow, lowerRow, [&](Index col, const auto& upper, const auto& lower) {
        add(2 * col, partOfBlock(upper[0], lower[1], 0));
        add(2 * col + 1, partOfBlock(upper[1], lower[0], 1));
    });
}

class PairsSource final : public MatrixSource {
public:
    explicit PairsSource(SourcePtr realForm)
        : MatrixSource(realForm->name(), realForm->rows() / 2, realForm->cols()), m_realForm(std::move(realForm))
    {
    }

    void read(const Block& block, double* out, Index stride) const override
    {
        const Block half = halved(block);
        const Grid<double> form =
            blockOrZeros(m_realForm.get(), {2 * block.row, 2 * half.col, 2 * block.rows, 2 * half.cols});
        for (Index r = 0; r < block.rows; ++r) {
            for (Index c = 0, col = block.col % 2; c < block.cols; ++c, ++col) {
                out[r * stride + c] = partOfBlock(form(2 * r, col), form(2 * r + 1, col + 1 - 2 * (col % 2)), col);
            }
        }
    }

    bool visitStoredRows(const Interval& wanted, const RowVisitor& visit) const override
    {
        RowCells<double> upper;
        return m_realForm->visitStoredRows({2 * wanted.first, 2 * wanted.count}, [&](Index row,
                                                                                     const SparseRow& entries) {
            if (row % 2 == 0) {
                upper = {{entries.cols.begin(), entries.cols.end()}, {entries.values.begin(), entries.values.end()}};
                return;
            }
            RowCells<double> pairs;
            addPairs({upper.cols, upper.values}, entries, [&](Index col, double value) { pairs.add(col, value); });
            visit(row / 2, {pairs.cols, pairs.values});
        });
    }

    std::optional<int> gpu() const override { return m_realForm->gpu(); }
    Index countNonzeros() const override { return nonzeros(0.0, {}).count(); }

    SparseGrid<double> nonzeros(double /*least*/, const Progress& progress) const override
    {
        SparseGrid<double> owner;
        const CsrView form = storedRowsOf(*m_realForm, owner, progress);
        return gridOfCells(name(), rows(), cols(), progress, [&](Index row, const auto& add) {
            addPairs(form.row(2 * row), form.row(2 * row + 1), add);
        });
    }

private:
    SourcePtr m_realForm;
};

SourcePtr sparseRealForm(const MatrixSource& real, const MatrixSource* imaginary, const Progress& progress)
{
    std::array<SparseGrid<double>, 2> owners{{{}, {real.rows(), real.cols()}}};
    const CsrView a = storedRowsOf(real, owners[0], progress);
    const CsrView b = imaginary ? storedRowsOf(*imaginary, owners[1], progress) : owners[1].view();
    SparseGrid<double> form =
        gridOfCells(real.name(), 2 * real.rows(), 2 * real.cols(), progress, [&](Index row, const auto& add) {
            forEachGroup<1>(a.row(row / 2), b.row(row / 2), [&](Index col, const auto& x, const auto& y) {
                add(2 * col, entryOfBlock(x[0], y[0], row, 0));
                add(2 * col + 1, entryOfBlock(x[0], y[0], row, 1));
            });
        });
    return std::make_shared<const SparseSource>(real.name(), std::move(form), progress);
}

[[noreturn]] void refuseAsComplex(const MatrixSource& source)
{
    throw InputError(fmt::format("{} is complex, but this needs real numbers. Complex matrices can be multiplied and "
                                 "converted, and have an inverse root and a density matrix",
                                 source.name()));
}

} // namespace

ComplexSource::ComplexSource(SourcePtr realForm)
    : MatrixSource(realForm->name(), realForm->rows() / 2, realForm->cols() / 2), m_realForm(std::move(realForm))
{
}

SourcePtr ComplexSource::pairs() const
{
    return std::make_shared<const PairsSource>(m_realForm);
}

void ComplexSource::read(const Block& /*block*/, double* /*out*/, Index /*stride*/) const
{
    refuseAsComplex(*this);
}

std::vector<Interval> ComplexSource::occupiedTiles(Index /*tileRow*/, TileSize /*tile*/, Precision /*precision*/) const
{
    refuseAsComplex(*this);
}

void requireReal(const MatrixSource& source)
{
    if (asComplex(source)) {
        refuseAsComplex(source);
    }
}

SourcePtr complexOf(const SourcePtr& real, const SourcePtr& imaginary, const Progress& progress)
{
    constexpr Index longestSide = std::numeric_limits<std::int32_t>::max() / 2;
    if (std::max(real->rows(), real->cols()) > longestSide) {
        throw InputError(fmt::format("{} is complex, so each side must be at most {}", real->name(), longestSide));
    }
    const bool isCopied = real->isSparse() || real->isFormula() || real->gpu();
    return std::make_shared<const ComplexSource>(isCopied ? sparseRealForm(*real, imaginary.get(), progress)
                                                          : std::make_shared<const DenseRealForm>(real, imaginary));
}

SparseGrid<double> placesOfPairs(const SparseGrid<double>& pairs)
{
    return gridOfCells("the entries", pairs.rows(), pairs.cols() / 2, {}, [&](Index row, const auto& add) {
        const SparseRow cells = pairs.row(row);
        for (Index at = 0; at < cells.size(); at += 2) {
            add(cells.cols[at] / 2, cells.values[at]);
        }
    });
}

} // namespace spamm
