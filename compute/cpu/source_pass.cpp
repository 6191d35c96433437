#include "compute/cpu/source_pass.h"

#include "compute/core/norm.h"
#include "compute/core/parallel.h"
#include "compute/cpu/kernels.h"
#include "compute/cpu/subnormals.h"
#include "compute/sources/tile_pattern.h"

#include <bit>
#include <cmath>
#include <limits>
#include <vector>

namespace spamm::cpu {
namespace {

/// Entries that one task covers, and that it reads at once: few enough to stay in cache.
constexpr Index taskEntries = Index{1} << 18;
constexpr Index pieceEntries = panelUnit * panelUnit;

const NumberFormat* formatOf(Precision precision)
{
    static constexpr NumberFormat fp32{24, std::numeric_limits<float>::min(), std::numeric_limits<float>::max()};
    static constexpr NumberFormat fp16{11, 0x1p-14, 65504.0};
    static constexpr NumberFormat bf16{8, std::numeric_limits<float>::min(), 0x1.fep127};
    switch (precision) {
    case Precision::Fp16: return &fp16;
    case Precision::Bf16: return &bf16;
    case Precision::Mixed:
    case Precision::Fp64: return nullptr;
    case Precision::Fp32:
    case Precision::Tf32: break;
    }
    return &fp32;
}

/// Deals the cells of a map to the threads, some consecutive ones at a time.
void forEachShare(const SparseGrid<double>& map, Index edge, const Progress& progress, std::string_view activity,
                  const std::function<void(const Interval& cells)>& visit)
{
    const Index each = taskEntries / (edge * edge);
    parallelFor(ceilDiv(map.count(), each), progress, activity,
                [&](Index task) { visit({task * each, std::min(each, map.count() - task * each)}); });
}

/// Calls visit(cell, entries, stride) for each tile of the map, on any thread, with its rounded and padded entries.
/// Neighbouring tiles are read at once.
template <typename Visit>
EntryTally forEachRoundedTile(const MatrixSource& source, const SparseGrid<double>& map, const MatrixLayout& layout,
                              const Progress& progress, std::string_view activity, const Visit& visit)
{
    const Index edge = edgeOf(layout.tile);
    const std::span<const Index> starts = map.starts();
    const std::span<const std::int32_t> columns = map.columns();
    HostMatrix<double> buffers(threadCount(), pieceEntries);
    std::vector<EntryTally> tallies(threadCount());
    forEachShare(map, edge, progress, activity, [&](const Interval& cells) {
        for (Index cell = cells.first; cell < cells.end();) {
            const Index i = std::ranges::upper_bound(starts, cell) - starts.begin() - 1;
            const Index most = std::min({cells.end() - cell, starts[i + 1] - cell, pieceEntries / (edge * edge)});
            Index tiles = 1;
            while (tiles < most && columns[cell + tiles] == columns[cell] + tiles) {
                ++tiles;
            }
            const Index stride = tiles * edge;
            Block piece = insideOf(layout, i, columns[cell]);
            piece.cols = std::min(stride, layout.cols - piece.col);
            const std::span<double> entries(buffers.at(threadIndex(), 0), edge * stride);
            if (piece.rows != edge || piece.cols != stride) {
                std::ranges::fill(entries, 0.0);
            }
            source.read(piece, entries.data(), stride);
            kernels().roundEntries(entries, formatOf(layout.precision), tallies[threadIndex()]);
            for (Index tile = 0; tile < tiles; ++tile) {
                visit(cell++, &entries[tile * edge], stride);
            }
        }
    });
    EntryTally total;
    for (const EntryTally& part : tallies) {
        total.largest = std::max(total.largest, part.largest);
        total.flushed += part.flushed;
    }
    return total;
}

std::uint16_t bf16BitsOf(double rounded)
{
    return static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(static_cast<float>(rounded)) >> 16U);
}

std::uint16_t fp16BitsOf(double rounded)
{
    constexpr std::uint32_t biasDifference = 127 - 15;
    const auto size = static_cast<float>(std::abs(rounded));
    const std::uint32_t magnitude = size < 0x1p-14F
                                        ? static_cast<std::uint32_t>(size * 0x1p24F)
                                        : (std::bit_cast<std::uint32_t>(size) >> 13U) - (biasDifference << 10U);
    return static_cast<std::uint16_t>(magnitude | (std::signbit(rounded) ? 0x8000U : 0U));
}

void store(const double* rounded, Index stride, const MatrixLayout& layout, std::byte* tile)
{
    const Index edge = edgeOf(layout.tile);
    const auto storeWith = [&](const auto& convert) {
        auto* out = reinterpret_cast<decltype(convert(0.0))*>(tile);
        for (Index row = 0; row < edge; ++row) {
            std::transform(rounded + row * stride, rounded + row * stride + edge, out + row * edge, convert);
        }
    };
    switch (layout.precision) {
    case Precision::Fp16: storeWith([](double entry) { return fp16BitsOf(entry); }); break;
    case Precision::Bf16: storeWith([](double entry) { return bf16BitsOf(entry); }); break;
    case Precision::Mixed:
    case Precision::Fp64: storeWith([](double entry) { return entry; }); break;
    case Precision::Fp32:
    case Precision::Tf32: storeWith([](double entry) { return static_cast<float>(entry); }); break;
    }
}

template <typename Real>
SparseGrid<double> normsAs(const TileMatrix& matrix, const Progress& progress)
{
    const Index edge = matrix.edge();
    SparseGrid<double> norms = matrix.norms();
    HostMatrix<Real> widened(threadCount(), edge * edge);
    forEachShare(norms, edge, progress, "Computing tile norms", [&](const Interval& cells) {
        // A subnormal float is a normal double, so inputs must stay.
        const FlushSubnormals flush(std::is_same_v<Real, float> ? Flush::Results : Flush::ResultsAndInputs);
        const auto squaresOfTile = kernels().of<Real>().squaresOfTile;
        for (Index cell = cells.first; cell < cells.end(); ++cell) {
            const Real* entries = matrix.entries(matrix.tile(cell), widened.at(threadIndex(), 0));
            norms.values()[cell] = tileNormOf(squaresOfTile(entries, edge, edge));
        }
    });
    return norms;
}

} // namespace

NormMap normMapOf(const MatrixSource& source, TileSize tile, Precision precision, const Progress& progress)
{
    SparseGrid<double> norms = occupiedMap(source, tile, precision, 0.0);
    const auto squaresOfTile = kernels().doubles.squaresOfTile;
    const EntryTally tally =
        forEachRoundedTile(source, norms, {source.rows(), source.cols(), tile, precision}, progress,
                           "Computing tile norms", [&](Index cell, const double* entries, Index stride) {
                               const FlushSubnormals flush(Flush::ResultsAndInputs);
                               norms.values()[cell] = tileNormOf(squaresOfTile(entries, stride, edgeOf(tile)));
                           });
    norms.eraseZeros();
    return {std::move(norms), tally.largest, tally.flushed + source.entriesLeftOut(tile, precision)};
}

SparseGrid<double> normsOf(const TileMatrix& matrix, const Progress& progress)
{
    return matrix.layout().precision == Precision::Fp64 ? normsAs<double>(matrix, progress)
                                                        : normsAs<float>(matrix, progress);
}

std::unique_ptr<TileMatrix> loadTiles(const MatrixSource& source, const NormMap& map, TileSize tile,
                                      Precision precision, const Progress& progress)
{
    const MatrixLayout layout{source.rows(), source.cols(), tile, precision};
    const Index tileBytes = TileMatrix::tileBytes(layout);
    requireRoom(source.name(), map.norms.count() * TileMatrix::bytesPerTile(layout), availableHostBytes(), "host");
    HostBuffer storage(map.norms.count() * tileBytes);
    std::vector<const std::byte*> tiles(map.norms.count());
    forEachRoundedTile(source, map.norms, layout, progress, "Loading the matrices",
                       [&](Index cell, const double* entries, Index stride) {
                           std::byte* place = storage.as<std::byte>() + cell * tileBytes;
                           store(entries, stride, layout, place);
                           tiles[cell] = place;
                       });
    return std::make_unique<TileMatrix>(layout, map.norms, map.largestEntry, std::move(storage), std::move(tiles));
}

} // namespace spamm::cpu
