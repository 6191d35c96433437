#pragma once

#include "compute/solvers/overlap/basis.h"

namespace spamm {

/// H with the bounds of its spectrum. The *place* of an energy runs from 0 at the upper bound to 1 at the lower one.
struct Levels {
    Levels(Orthogonal orthogonal, const Probes& probes, double temperature) : h(std::move(orthogonal))
    {
        constexpr double margin = 0.01;
        const Spectrum spectrum(*h.matrix, probes, margin);
        // So that even a multiple of I has a width.
        lowest = h.scale.energyOf(spectrum.lowerBound()) - temperature / 4;
        highest = h.scale.energyOf(spectrum.upperBound()) + temperature / 4;
    }

    double width() const { return highest - lowest; }
    double placeOf(double energy) const { return (highest - energy) / width(); }
    double energyAt(double place) const { return highest - place * width(); }

    /// The matrix whose eigenvalues are those places.
    DeviceResult places(const Stepper& stepper, double weight) const
    {
        DeviceResult x;
        stepper.combine({.first = {h.matrix.get(), -h.scale.unit / width()},
                         .identity = placeOf(h.scale.origin),
                         .isSymmetric = true},
                        weight, x);
        return x;
    }

    Orthogonal h;
    double lowest = 0.0;
    double highest = 0.0;
};

} // namespace spamm
