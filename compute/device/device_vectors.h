#pragma once

#include "compute/device/device_matrix.h"

#include <array>

namespace spamm {

/// Some vectors in fp64, side by side in a device's memory: what probes and Lanczos steps are made of. All that meet in
/// a call are of one device and of matching lengths, and the one that is changed is none of the others.
class DeviceVectors {
public:
    static constexpr Index count = 32;
    static constexpr Index rowBytes = count * Index{sizeof(double)};
    using PerVector = std::array<double, count>;

    virtual ~DeviceVectors() = default;

    /// The grids have a row for each entry, and `count` columns.
    virtual void store(const Grid<double>& entries) = 0;
    virtual Grid<double> fetch() const = 0;

    /// For ranks, with the bytes in the device's own memory: some runs of rows end to end, and all rows. A GPU only
    /// queues these.
    virtual void packRows(std::span<const Interval> runs, std::byte* out) const = 0;
    virtual void unpackRows(const std::byte* rows) = 0;

    /// For each row, the norm of its entries in all the vectors.
    virtual std::vector<double> rowLengths() const;

    /// To the entries of gaussianVectors().
    virtual void randomise() = 0;

    /// this = keep·this + factor·other. With a `keep` of 0, the old entries are not even read.
    virtual void add(const PerVector& keep, const PerVector& factor, const DeviceVectors& other) = 0;

    /// this = keep·this + factor·matrix·other, likewise, for a matrix in fp32 or fp64. Where a mixed one keeps a tile
    /// in fewer bits, that tile's part may be rounded as coarsely.
    virtual void addProduct(double keep, double factor, const DeviceMatrix& matrix, const DeviceVectors& other,
                            const Progress& progress) = 0;

    /// Of each vector with its partner.
    virtual PerVector dots(const DeviceVectors& other) const = 0;
};

DeviceVectors::PerVector sumOf(std::span<const DeviceVectors::PerVector> parts);

/// Standard normal entries, the same on any number of threads: those of a fixed sequence, from an even place on.
void fillGaussian(std::span<double> entries, Index first = 0);
Grid<double> gaussianVectors(Index rows);

} // namespace spamm
