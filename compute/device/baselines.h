#pragma once

#include "compute/device/device_matrix.h"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace spamm {

/// Dense copies of A and B, and room for C. For one thread at a time.
class DenseProduct {
public:
    virtual ~DenseProduct() = default;

    /// Seconds for one product, with the input and result types of the operands' precision.
    virtual double run(const Progress& progress) = 0;

    /// That of the last run.
    virtual Grid<double> result() const = 0;
};

/// Compressed rows, each in order of its columns, with the 32-bit indices that sparse libraries take.
struct CsrMatrix {
    Index rows = 0;
    Index cols = 0;
    std::vector<std::int32_t> rowStarts; ///< rows + 1 of them, from 0.
    std::vector<std::int32_t> columns;
    std::vector<double> values;

    bool operator==(const CsrMatrix&) const = default;
};

struct SparseProduct {
    CsrMatrix c;

    /// From A and B in the library's own arrays to C in them. Only the CPU's includes allocating.
    double seconds = 0.0;
};

/// A library's product of two sparse matrices: what truncation, the usual alternative to SpAMM, runs on.
class SparseMultiplier {
public:
    virtual ~SparseMultiplier() = default;

    /// Such as "cuSPARSE SpGEMM".
    virtual std::string library() const = 0;

    /// One timed run, in fp64 for fp64 and in fp32 for the other precisions. The entries are already rounded, and there
    /// may be none. Throws MemoryError, and stays usable, if C or the library's work space does not fit.
    virtual SparseProduct multiply(const CsrMatrix& a, const CsrMatrix& b, Precision precision,
                                   const Progress& progress) const = 0;
};

/// Stands in the name of a library that does not use all of this device, so that the flag goes wherever the name does.
inline constexpr std::string_view handicapMark = "narrower than our";

inline bool isHandicapped(std::string_view library)
{
    return library.find(handicapMark) != std::string_view::npos;
}

/// The libraries that SpAMM is held against on one device.
class Baselines {
public:
    virtual ~Baselines() = default;

    /// Such as "cuBLAS" or "OpenBLAS 0.3.21 (Zen kernel)".
    virtual std::string denseLibrary() const = 0;

    /// Null where the dense arrays do not fit.
    virtual std::unique_ptr<DenseProduct> dense(const DeviceMatrix& a, const DeviceMatrix& b,
                                                const Progress& progress) const = 0;

    /// The square of a symmetric matrix in fp32 or fp64, of which a run computes one triangle (SYRK). Null likewise.
    virtual std::unique_ptr<DenseProduct> denseSquare(const DeviceMatrix& a, const Progress& progress) const = 0;

    /// Either of those by this device's own kernel, which then skips nothing, not even tiles of zeros. It stands in for
    /// a library that does not use all of the device. Null likewise, and where the device's maker supplies the library.
    virtual std::unique_ptr<DenseProduct> ownDense(const DeviceMatrix& /*a*/, const DeviceMatrix& /*b*/,
                                                   bool /*isSymmetric*/, const Progress& /*progress*/) const
    {
        return nullptr;
    }

    virtual std::unique_ptr<SparseMultiplier> sparse() const = 0;

    /// Such as "cuSOLVER".
    virtual std::string eigensolver() const = 0;
};

} // namespace spamm
