#include "ui/plot/map_image.h"

#include "ui/plot/theme.h"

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

/// The largest value of each column over some rows. NaN counts as 0.
void largestOfColumns(const Grid<double>& cells, const Span& rows, Index firstCol, std::span<double> largest)
{
    std::ranges::fill(largest, 0.0);
    for (Index row = rows.firstCell; row < rows.endCell; ++row) {
        std::ranges::transform(largest, cells.row(row).subspan(firstCol), largest.begin(),
                               [](double sofar, double value) { return value > sofar ? value : sofar; });
    }
}

} // namespace

QImage mapImage(const Map& map, QSize size, QRgb zeroColour)
{
    const Grid<double>& cells = *map.values.cells;
    const std::vector<Span> cols = spansOf(map.cols.axis.range, cells.cols(), size.width());
    const Index firstCol = cols.front().firstCell;
    const auto scaled = [log = map.colours.log](double value) { return log ? std::log(value) : value; };
    const double low = scaled(map.colours.range.low);
    const double perUnit = 1.0 / (scaled(map.colours.range.high) - low);

    QImage image(size, QImage::Format_RGB32);
    std::vector<double> largest(cols.back().endCell - firstCol);
    std::vector<QRgb> line(size.width());
    int y = 0;
    for (const Span& rows : spansOf(map.rows.axis.range, cells.rows(), size.height())) {
        largestOfColumns(cells, rows, firstCol, largest);
        auto pixel = line.begin();
        for (const Span& span : cols) {
            const double value =
                std::ranges::max(std::span(largest).subspan(span.firstCell - firstCol, span.endCell - span.firstCell));
            pixel =
                std::fill_n(pixel, span.pixels, value > 0.0 ? rampColour((scaled(value) - low) * perUnit) : zeroColour);
        }
        for (const int end = y + rows.pixels; y < end; ++y) {
            std::ranges::copy(line, reinterpret_cast<QRgb*>(image.scanLine(y)));
        }
    }
    return image;
}

QImage rampImage(QSize size)
{
    QImage image(size, QImage::Format_RGB32);
    for (int y = 0; y < size.height(); ++y) {
        std::fill_n(reinterpret_cast<QRgb*>(image.scanLine(y)), size.width(),
                    rampColour(1.0 - (y + 0.5) / size.height()));
    }
    return image;
}

} // namespace spamm::ui
