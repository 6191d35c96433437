#pragma once

#include "compute/matrix/settings.h"

namespace spamm::engine {

/// What one device may still do. All ranks throw it together, and can go on.
class BeyondRanks : public InputError {
public:
    using InputError::InputError;
};

/// The shares of A and B, for all ranks to multiply together on the settings' SpreadDevice. No row is in two shares.
struct SpreadFactors {
    SourcePtr a;
    SourcePtr b;
    bool transposesB = false;
};

struct SpreadProduct {
    Report report;

    /// They are filled up with zeros to squares of one size, and in the order of the work.
    Matrix a;
    Matrix b;
    Matrix c;

    Shape shape;
    double threshold = 0.0;
    Index flushedOfA = 0;
    Index flushedOfB = 0;
};

/// As multiply(), for real matrices in fp32, fp64 or mixed. Without a precision it takes fp32 where that is wide
/// enough.
SpreadProduct multiplyShares(const SpreadFactors& factors, const Settings& settings, const Progress& progress);

/// A share that is cut down, or filled up with zeros.
SourcePtr resized(const SourcePtr& share, Index rows, Index cols, const Progress& progress);

} // namespace spamm::engine
