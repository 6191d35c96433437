#pragma once

#include "compute/device/device_matrix.h"

#include <optional>

namespace spamm::inline v1 {
struct Options;
}

// What C++, C and Python all offer. Each call fills in a Request and runs it, and may be made from many threads at
// once.
namespace spamm::api {

struct Answer {
    SourcePtr matrix;
    std::string json = {};
    std::vector<std::string> warnings = {};

    /// In place of `matrix`, where the first matrix was borrowed on a GPU and the host has nothing to do to the result.
    std::shared_ptr<const DeviceMatrix> onGpu = nullptr;
};

/// The answer's matrix is the workload. Options without a precision get `byDefault`, or fp64 where that is too narrow.
Answer analyze(const SourcePtr& a, const SourcePtr& b, const Options& options, const Progress& progress,
               Precision byDefault = Precision::Fp64);

Answer multiply(const SourcePtr& a, const SourcePtr& b, const Options& options, const Progress& progress,
                Precision byDefault = Precision::Fp64);

Answer inverseRoot(const SourcePtr& overlap, const Options& options, const Progress& progress);

/// A null overlap is the identity.
Answer density(const SourcePtr& fock, const SourcePtr& overlap, Index occupied, const Options& options,
               const Progress& progress);

/// A number of an answer's JSON; NaN for null. Throws InputError, listing the keys, for any other.
double figureIn(const std::string& json, const std::string& key);

} // namespace spamm::api
