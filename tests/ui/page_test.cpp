// The ways in which an export can differ from the screen without a word.

#include "tests/ui/figure_samples.h"
#include "tests/ui/window_fixture.h"
#include "ui/plot/theme.h"

#include <QPainter>
#include <QRegularExpression>
#include <QSvgRenderer>
#include <QtEndian>

namespace spamm::ui::test {
namespace {

PageLayout pageWith(Figure figure)
{
    return PageLayout({{std::move(figure)}, {}, {127.0, 101.6}});
}

Figure brightOnZero(const Grid<double>& cells)
{
    return mapFigure(cells, {false, Interval{0.0, 1.0}});
}

/// The first image in the file, which must be deflated RGB.
QImage firstImageOf(const QByteArray& pdf)
{
    static const QRegularExpression head(
        R"(/Width (\d+)\s*/Height (\d+)[^>]*/DeviceRGB[^>]*/FlateDecode\s*>>\s*stream\n)");
    const QRegularExpressionMatch match = head.match(QString::fromLatin1(pdf));
    const int width = match.captured(1).toInt();
    const int height = match.captured(2).toInt();
    QByteArray stream(4, '\0');
    qToBigEndian<quint32>(3 * width * height, stream.data());
    const QByteArray rgb = qUncompress(stream + pdf.mid(match.capturedEnd()));
    return QImage(reinterpret_cast<const uchar*>(rgb.data()), width, height, qsizetype{3} * width,
                  QImage::Format_RGB888)
        .copy();
}

QImage rendered(const QByteArray& svg)
{
    QSvgRenderer renderer(svg);
    QImage image(renderer.viewBox().size() * 4, QImage::Format_RGB32);
    QPainter painter(&image);
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    renderer.render(&painter);
    return image;
}

template <typename Condition>
QRect boundsOf(const QImage& image, Condition holds)
{
    QRect bounds;
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) {
            bounds |= holds(image.pixel(x, y)) ? QRect(x, y, 1, 1) : QRect();
        }
    }
    return bounds;
}

TEST(Pages, MoreDotsPerInchEnlargeTheTextToo)
{
    const auto titleWidth = [](int dpi) {
        const QImage image = pageWith(lineFigure({})).image(dpi);
        return boundsOf(image.copy(0, 0, image.width(), dpi / 4), [](QRgb pixel) { return qGray(pixel) < 128; })
            .width();
    };
    ASSERT_GT(titleWidth(96), 30);
    EXPECT_NEAR(titleWidth(288), 3 * titleWidth(96), 6);
}

TEST(Pages, ALongTitleIsWrappedAndKeptWhole)
{
    Figure figure = lineFigure({});
    figure.title = QString("a long title ").repeated(8) + "ending";
    EXPECT_THAT(pageWith(figure).svg(), says("ending</text>"));
}

TEST(Pages, ALongFileNameInTheCaptionStaysOnThePage)
{
    const QImage image = PageLayout({{lineFigure({})}, QString(200, 'm'), {85.0, 70.0}}).image(96);
    const QRect ink = boundsOf(image, [](QRgb pixel) { return qGray(pixel) < 200; });
    EXPECT_TRUE(image.rect().adjusted(2, 2, -2, -2).contains(ink));
}

TEST(Pages, APngKeepsEveryLoneCellAtAnyResolution)
{
    const PageLayout page = pageWith(brightOnZero(loneCells()));
    for (const int dpi : {72, 110, 300}) {
        // The top of the colour bar is one more.
        EXPECT_EQ(brightPatches(page.image(dpi)), 101) << dpi;
    }
}

TEST(Pages, AnImageTooLargeToHoldIsRefused)
{
    EXPECT_THROW(PageLayout({{lineFigure({})}, {}, {1000.0, 1000.0}}).image(1200), InputError);
}

TEST(Pages, APdfHasItsSizeVectorTextAndLosslessCells)
{
    const QByteArray pdf = pageWith(brightOnZero({2, 2, {1.0, 0.0, 0.0, 1.0}})).pdf();
    EXPECT_THAT(pdf, testing::AllOf(says("/MediaBox [0 0 360.000000 288.000000]"), says("/FontFile2")));
    EXPECT_FALSE(pdf.contains("DCTDecode"));
    const QImage cells = firstImageOf(pdf);
    ASSERT_GT(cells.width(), 500);
    EXPECT_EQ(pixelsOfColour(cells, rampColour(1.0)) + pixelsOfColour(cells, Theme{}.zero()),
              cells.width() * cells.height());
}

TEST(Pages, APdfKeepsEveryLoneCell)
{
    EXPECT_EQ(brightPatches(firstImageOf(pageWith(brightOnZero(loneCells())).pdf())), 100);
}

TEST(Pages, AZoomedMapInAnSvgIsSharpAndStaysInItsFrame)
{
    Grid<double> cells(64, 64, 0.5);
    cells(11, 11) = 0.0;
    Figure figure = brightOnZero(cells);
    std::get<Map>(figure.content).rows.axis.range = {9.5, 13.5};
    std::get<Map>(figure.content).cols.axis.range = {9.5, 13.5};
    const QImage svg = rendered(pageWith(figure).svg());
    const QImage png = pageWith(figure).image(4 * 96);
    for (const QColor& colour : {QColor(rampColour(0.5)), Theme{}.zero()}) {
        EXPECT_NEAR(1.0 * pixelsOfColour(svg, colour) / pixelsOfColour(png, colour), 1.0, 0.03);
    }
}

TEST(Pages, ALineInAnSvgEndsAtTheFrame)
{
    const auto lineBounds = [](std::vector<Point> points) {
        return boundsOf(rendered(pageWith(lineFigure(std::move(points))).svg()),
                        [](QRgb pixel) { return pixel == Theme{}.colourOf(Ink::Primary).rgb(); });
    };
    const QRect touching = lineBounds({{4, 1e3}, {6, 1e-3}});
    ASSERT_GT(touching.height(), 500);
    EXPECT_EQ(lineBounds({{1, 1e9}, {2, 1e9}, {8, 1e-9}, {9, 1e-9}}), touching);
}

} // namespace
} // namespace spamm::ui::test
