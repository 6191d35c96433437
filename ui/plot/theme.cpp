#include "ui/plot/theme.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace spamm::ui {
namespace {

/// From its colours at every tenth.
RampColours makeRamp(const std::array<QRgb, 11>& stops)
{
    RampColours ramp{};
    for (int step = 0; step < rampSteps; ++step) {
        const double position = step * 10.0 / (rampSteps - 1);
        const int below = std::min(static_cast<int>(position), 9);
        const auto mixed = [&](int (*channel)(QRgb)) {
            return qRound(std::lerp(channel(stops.at(below)), channel(stops.at(below + 1)), position - below));
        };
        ramp.at(step) = qRgb(mixed(qRed), mixed(qGreen), mixed(qBlue));
    }
    return ramp;
}

} // namespace

Theme Theme::of(const QPalette& palette)
{
    return {palette.color(QPalette::Window).lightness() < 128};
}

QColor Theme::ground() const
{
    return QColor::fromRgb(dark ? 0x22262c : 0xffffff);
}

QColor Theme::text() const
{
    return QColor::fromRgb(dark ? 0xe3e6ea : 0x1d2228);
}

QColor Theme::mutedText() const
{
    return QColor::fromRgb(dark ? 0xa0a8b3 : 0x5b6470);
}

QColor Theme::axis() const
{
    return QColor::fromRgb(dark ? 0x79828e : 0x6f7883);
}

QColor Theme::grid() const
{
    return QColor::fromRgb(dark ? 0x31363e : 0xebedf0);
}

QColor Theme::zero() const
{
    return QColor::fromRgb(dark ? 0x41464e : 0xe6e8eb);
}

QColor Theme::colourOf(Ink ink) const
{
    switch (ink) {
    case Ink::Primary: return QColor::fromRgb(dark ? 0x62aef0 : 0x1467b3);
    case Ink::Secondary: return QColor::fromRgb(dark ? 0x45c9a5 : 0x0d8f73);
    case Ink::Accent: return QColor::fromRgb(dark ? 0xff7f57 : 0xe0481c);
    case Ink::Faint: return QColor::fromRgb(dark ? 0x555e6a : 0xc3cad3);
    case Ink::Pin1: return QColor::fromRgb(dark ? 0xf0b93c : 0xcf9000);
    case Ink::Pin2: return QColor::fromRgb(dark ? 0xd58fe0 : 0xa34bb3);
    case Ink::Pin3: return QColor::fromRgb(dark ? 0x6fd07a : 0x2f9a44);
    case Ink::Pin4: return QColor::fromRgb(dark ? 0xc9a58d : 0x7d5238);
    case Ink::Pin5: return QColor::fromRgb(dark ? 0x5fd3e0 : 0x0f95a8);
    case Ink::Pin6: return QColor::fromRgb(dark ? 0xf58fb0 : 0xc2356b);
    case Ink::Pin7: return QColor::fromRgb(dark ? 0xe3e6ea : 0x1d2228);
    case Ink::Neutral: break;
    }
    return mutedText();
}

const RampColours& coloursOf(Ramp ramp)
{
    // Viridis and magma are by van der Walt, Smith and Firing, and cividis by Nuñez, Anderton and Renslow.
    static const std::array ramps{makeRamp({0x440154, 0x482475, 0x414487, 0x355f8d, 0x2a788e, 0x21918c, 0x22a884,
                                            0x44bf70, 0x7ad151, 0xbddf26, 0xfde725}),
                                  makeRamp({0x000004, 0x140e36, 0x3b0f70, 0x641a80, 0x8c2981, 0xb73779, 0xde4968,
                                            0xf7705c, 0xfe9f6d, 0xfecf92, 0xfcfdbf}),
                                  makeRamp({0x00224e, 0x083370, 0x35456c, 0x4f576c, 0x666970, 0x7d7c78, 0x948e77,
                                            0xaea371, 0xc8b866, 0xe5cf52, 0xfee838}),
                                  // It stays darker than the cells that are zero.
                                  makeRamp({0xc6c6c6, 0xb1b1b1, 0x9c9c9c, 0x888888, 0x757575, 0x626262, 0x4f4f4f,
                                            0x3e3e3e, 0x2c2c2c, 0x1c1c1c, 0x000000})};
    return ramps.at(static_cast<std::size_t>(ramp));
}

QRgb blended(QRgb colour, QRgb other, int sixteenths)
{
    const auto mixed = [&](int (*channel)(QRgb)) {
        return (channel(colour) * (16 - sixteenths) + channel(other) * sixteenths) / 16;
    };
    return qRgb(mixed(qRed), mixed(qGreen), mixed(qBlue));
}

} // namespace spamm::ui
