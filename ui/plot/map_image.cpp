#include "ui/plot/map_image.h"

#include <algorithm>
#include <cmath>

namespace spamm::ui {
namespace {

/// Neighbouring pixels that show the same cells.
struct Span {
    Index firstCell = 0;
    Index endCell = 0;
    int pixels = 0;
};

/// A pixel takes the cells whose centres it holds; one that holds none takes the cell under its own centre.
std::vector<Span> spansOf(Interval range, Index cells, int pixels)
{
    const double cellsPerPixel = range.size() / pixels;
    const auto cellFrom = [cells](double position) {
        return std::clamp<Index>(static_cast<Index>(std::ceil(position)), 0, cells);
    };
    std::vector<Span> spans;
    for (int pixel = 0; pixel < pixels; ++pixel) {
        Span span{cellFrom(range.low + pixel * cellsPerPixel), cellFrom(range.low + (pixel + 1) * cellsPerPixel), 1};
        if (span.firstCell == span.endCell) {
            span.firstCell = std::min(cellFrom(range.low + (pixel + 0.5) * cellsPerPixel - 0.5), cells - 1);
            span.endCell = span.firstCell + 1;
        }
        if (!spans.empty() && spans.back().firstCell == span.firstCell && spans.back().endCell == span.endCell) {
            ++spans.back().pixels;
        } else {
            spans.push_back(span);
        }
    }
    return spans;
}

/// The same pixels on a level of the pyramid. A coarse cell that two of them share goes to the one that has more of it.
std::vector<Span> coarsened(std::vector<Span> spans, Index factor)
{
    const Index first = spans.front().firstCell / factor;
    const Index end = ceilDiv(spans.back().endCell, factor);
    for (Span& span : spans) {
        span.firstCell = std::min((span.firstCell + factor / 2) / factor, end - 1);
        span.endCell = std::max((span.endCell + factor / 2) / factor, span.firstCell + 1);
    }
    spans.front().firstCell = first;
    spans.back().endCell = end;
    return spans;
}

/// The largest value of each column over some rows. NaN counts as 0.
template <typename T>
void largestOfColumns(const SparseGrid<T>& cells, const Span& rows, Index firstCol, std::span<double> largest)
{
    std::ranges::fill(largest, 0.0);
    for (Index row = rows.firstCell; row < rows.endCell; ++row) {
        const SparseLine<T> line = cells.row(row).within(firstCol, std::ssize(largest));
        for (Index at = 0; at < line.size(); ++at) {
            double& sofar = largest[line.cols[at] - firstCol];
            sofar = std::max<double>(sofar, line.values[at]);
        }
    }
}

/// The same by the offset from the diagonal, of which the first is −reach.
template <typename T>
void largestOfOffsets(const SparseGrid<T>& cells, const Span& rows, std::span<double> largest)
{
    std::ranges::fill(largest, 0.0);
    const Index reach = std::ssize(largest) / 2;
    for (Index row = rows.firstCell; row < rows.endCell; ++row) {
        const SparseLine<T> line = cells.row(row);
        for (Index at = 0; at < line.size(); ++at) {
            double& sofar = largest[offsetOf(row, line.cols[at], cells.rows()) + reach];
            sofar = std::max<double>(sofar, line.values[at]);
        }
    }
}

/// `ofCells` starts with the first cell of the first span.
void largestOfSpans(std::span<const Span> spans, std::span<const double> ofCells, std::span<double> largest)
{
    const Index first = spans.front().firstCell;
    std::ranges::transform(spans, largest.begin(), [&](const Span& span) {
        double value = ofCells[span.firstCell - first];
        for (Index cell = span.firstCell + 1; cell < span.endCell; ++cell) {
            value = std::max(value, ofCells[cell - first]);
        }
        return value;
    });
}

QRgb colourAt(double share, const Axis& colours, const RampColours& ramp, const Theme& theme)
{
    return colours.format == Axis::Format::FloatBits ? theme.colourOf(inkOfArithmetic(colours.valueAt(share))).rgb()
                                                     : rampColour(share, ramp);
}

QImage entriesImage(const Map& map, QSize size, const Theme& theme)
{
    const auto& [matrix, block, values] = *map.entries;
    const auto elementAt = [&](const Axis& axis, int pixel, int pixels) {
        return static_cast<Index>((axis.valueAt((pixel + 0.5) / pixels) + 0.5) * static_cast<double>(map.tileEdge));
    };
    Grid<QRgb> colours(block.rows, block.cols);
    std::ranges::transform(values.cells(), colours.cells().begin(), [&](double entry) {
        return entry == 0.0 ? theme.zero().rgb() : rampColour(map.colours.shareOf(std::abs(entry)), map.ramp);
    });
    std::vector<Index> cols(size.width());
    for (int x = 0; x < size.width(); ++x) {
        cols[x] = elementAt(map.cols.axis, x, size.width()) - block.col;
    }
    QImage image(size, QImage::Format_RGB32);
    for (int y = 0; y < size.height(); ++y) {
        const Index row = elementAt(map.rows.axis, y, size.height()) - block.row;
        std::ranges::transform(
            cols, reinterpret_cast<QRgb*>(image.scanLine(y)), [&, ground = theme.ground().rgb()](Index col) {
                return row >= 0 && row < block.rows && col >= 0 && col < block.cols ? colours(row, col) : ground;
            });
    }
    return image;
}

/// The least norm with which a tile of these is used. 0 where none is to be dimmed.
double leastUsed(const Map& map, const Span& span, Index factor, bool isOfL)
{
    if (!map.partners || !isOfL) {
        return 0.0;
    }
    const std::vector<double>& partners = *map.partners;
    return map.threshold / *std::max_element(partners.begin() + span.firstCell * factor,
                                             partners.begin() + std::min(span.endCell * factor, std::ssize(partners)));
}

} // namespace

QImage mapImage(const Map& map, QSize size, const Theme& theme)
{
    if (map.entries) {
        return entriesImage(map, size, theme);
    }
    const QRgb zeroColour = theme.zero().rgb();
    const Interval rowRange = map.rows.axis.range;
    Interval colRange = map.cols.axis.range;
    Index colCount = map.values.cols();
    if (map.alongDiagonal) {
        colCount = std::llround(colRange.size());
        colRange = {-0.5, colRange.size() - 0.5};
    }
    // The coarser copies would blur a narrow band, which has few cells anyway.
    const TileMap::Level& level =
        map.alongDiagonal ? map.values.levelFor(1.0, 1.0)
                          : map.values.levelFor(rowRange.size() / size.height(), colRange.size() / size.width());
    const std::vector<Span> cols = coarsened(spansOf(colRange, colCount, size.width()), level.colFactor);
    const Index firstCol = cols.front().firstCell;
    const auto scaled = [log = map.colours.log](double value) { return log ? std::log(value) : value; };
    const double low = scaled(map.colours.range.low);
    const double perUnit = 1.0 / (scaled(map.colours.range.high) - low);

    std::vector<double> leastOfCols(cols.size());
    std::ranges::transform(cols, leastOfCols.begin(), [&](const Span& span) {
        // Along the diagonal, a column of the picture has every l.
        return leastUsed(map, map.alongDiagonal ? Span{0, map.values.cols()} : span, level.colFactor,
                         map.cols.dimension == Dimension::L);
    });

    std::vector<std::size_t> spanOfPixel;
    for (std::size_t span = 0; span < cols.size(); ++span) {
        spanOfPixel.insert(spanOfPixel.end(), cols[span].pixels, span);
    }

    QImage image(size, QImage::Format_RGB32);
    std::vector<double> largest(cols.back().endCell - firstCol);
    std::vector<double> values(cols.size());
    std::vector<QRgb> colours(cols.size());
    const RampColours& ramp = coloursOf(map.ramp);
    int y = 0;
    for (const Span& rows : coarsened(spansOf(rowRange, map.values.rows(), size.height()), level.rowFactor)) {
        std::visit(
            [&](const auto& cells) {
                map.alongDiagonal ? largestOfOffsets(*cells, rows, largest)
                                  : largestOfColumns(*cells, rows, firstCol, largest);
            },
            level.cells);
        const double leastOfRows = leastUsed(map, rows, level.rowFactor, map.rows.dimension == Dimension::L);
        largestOfSpans(cols, largest, values);
        std::ranges::transform(values, colours.begin(), [&](double value) {
            return value > 0.0 ? colourAt((scaled(value) - low) * perUnit, map.colours, ramp, theme) : zeroColour;
        });
        for (std::size_t span = 0; map.partners && span < cols.size(); ++span) {
            if (values[span] < std::max(leastOfRows, leastOfCols[span])) {
                colours[span] = blended(colours[span], zeroColour, 13);
            }
        }
        for (const int end = y + rows.pixels; y < end; ++y) {
            std::ranges::transform(spanOfPixel, reinterpret_cast<QRgb*>(image.scanLine(y)),
                                   [&](std::size_t span) { return colours[span]; });
        }
    }
    return image;
}

QImage MapImageCache::imageOf(Map map, QSize size, const Theme& theme)
{
    map.threshold = map.partners ? map.threshold : 0.0;
    map.strip.reset();
    if (size != m_image.size() || theme.dark != m_isDark || map != m_map) {
        m_image = mapImage(map, size, theme);
        m_map = std::move(map);
        m_isDark = theme.dark;
    }
    return m_image;
}

QImage colourBarImage(const Axis& colours, Ramp ramp, QSize size, const Theme& theme)
{
    QImage image(size, QImage::Format_RGB32);
    for (int y = 0; y < size.height(); ++y) {
        std::fill_n(reinterpret_cast<QRgb*>(image.scanLine(y)), size.width(),
                    colourAt(1.0 - (y + 0.5) / size.height(), colours, coloursOf(ramp), theme));
    }
    return image;
}

} // namespace spamm::ui
