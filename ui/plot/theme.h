#pragma once

#include "ui/figures/figure.h"

#include <QColor>
#include <QPalette>

#include <algorithm>
#include <array>

namespace spamm::ui {

/// The colours of a figure. Exports always take the light ones.
struct Theme {
    bool dark = false;

    static Theme of(const QPalette& palette);

    QColor ground() const;
    QColor text() const;
    QColor mutedText() const;
    QColor axis() const;
    QColor grid() const;
    QColor zero() const; ///< Of map cells that are exactly zero: not on the colour ramp.
    QColor colourOf(Ink ink) const;
};

inline constexpr int rampSteps = 256;
using RampColours = std::array<QRgb, rampSteps>;

/// The lightness of each ramp changes evenly.
const RampColours& coloursOf(Ramp ramp);

/// Shares outside 0 to 1 get the colour of the nearer end.
inline QRgb rampColour(double share, const RampColours& colours)
{
    return colours[static_cast<int>(std::min(std::max(0.0, share * rampSteps), rampSteps - 1.0))];
}

inline QRgb rampColour(double share, Ramp ramp = Ramp::Viridis)
{
    return rampColour(share, coloursOf(ramp));
}

/// In the order of Ramp.
inline QStringList rampNames()
{
    return {"Viridis", "Magma", "Cividis", "Greys"};
}

/// With so much of the other.
QRgb blended(QRgb colour, QRgb other, int sixteenths);

} // namespace spamm::ui
