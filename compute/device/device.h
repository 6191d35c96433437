#pragma once

#include "compute/core/memory.h"
#include "compute/device/baselines.h"
#include "compute/device/combination.h"
#include "compute/device/device_vectors.h"
#include "compute/device/error_sums.h"
#include "compute/device/problem.h"
#include "compute/device/workload.h"

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spamm {

enum class BackendChoice { Auto, Cuda, Cpu };

std::string_view nameOf(BackendChoice choice);

/// Throws InputError, listing the names, for any other text.
BackendChoice parseBackendChoice(std::string_view name);

/// How a device keeps its matrices, and how much it has left for them.
struct Storage {
    TileSize block = TileSize::T32; ///< The unit that is stored or left out: a tile, or several.
    Index room = 0;                 ///< In bytes, at this moment.
    std::string_view place;         ///< For messages: "host" or "GPU".
};

/// Where the arithmetic runs. It knows no study. It may be called from many threads at once, on different matrices, and
/// what it creates may outlive it. Whatever does not fit throws MemoryError before it is allocated. Time and memory
/// follow the stored tiles and the products that are examined.
class Device {
public:
    virtual ~Device() = default;

    /// Cuda or Cpu, never Auto.
    virtual BackendChoice kind() const = 0;

    /// The model of the GPU or CPU.
    virtual std::string name() const = 0;

    virtual Storage storage(TileSize tile) const = 0;

    /// Of the matrices and work space on all devices of this kind.
    virtual MemoryTally& memory() const = 0;

    /// Those that a mixed product chooses from, starting with fp64 and ending with the coarsest.
    virtual std::vector<Precision> mixedArithmetics(TileSize /*tile*/) const { return {Precision::Fp64}; }

    /// Stage 1, without holding the matrix. Entries that overflow leave infinite norms, for the caller to refuse.
    virtual NormMap normMap(const MatrixSource& source, TileSize tile, Precision precision,
                            const Progress& progress) const = 0;

    virtual std::unique_ptr<WorkloadCounter> workloadCounter(const NormMaps& maps) const = 0;

    /// Rounds and stores the tiles that the map lists, and takes their norms from it. The map may lack whole squares
    /// of panelUnit, which are then zero. Mixed gives a matrix in fp64, laid out as mixed products take it.
    virtual std::unique_ptr<DeviceMatrix> load(const MatrixSource& source, const NormMap& map, TileSize tile,
                                               Precision precision, const Progress& progress) const = 0;

    /// Adds exactly the valid products, with the same bits in every run. The operands have one tile size and precision,
    /// and neither is the result. After an exception, `result` may only be passed here again.
    virtual void multiply(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options, Product& result,
                          const Progress& progress) const = 0;

    /// As multiply(), and neither term is the result. A sum of mirrored and symmetric terms is exactly symmetric.
    virtual void combine(const Combination& combination, Product& result, const Progress& progress) const = 0;

    /// The combination whose first term is A·B, so its matrix is left out. With `upperTriangle`, that is mirrored, and
    /// the second term must be symmetric. So must a matrix that is both factors of a symmetric sum. The result may be a
    /// factor, but not the second term. `work` keeps memory from one call to the next.
    virtual void multiplyAdd(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options,
                             Combination combination, Product& work, Product& result, const Progress& progress) const;

    /// trace(Aᵀ·B), in fp64, for square matrices of one size and tile, each in fp32 or fp64.
    virtual double innerProduct(const DeviceMatrix& a, const DeviceMatrix& b, const Progress& progress) const = 0;

    /// For each of the ascending thresholds, the Frobenius norm of the sum of the products that it skips, all for the
    /// arithmetic of one product with nothing skipped. An infinite threshold skips everything, and so gives ‖A·B‖.
    virtual std::vector<double> skippingErrors(const DeviceMatrix& a, const DeviceMatrix& b,
                                               std::span<const double> thresholds, const Progress& progress) const = 0;

    /// Holds a product against one in fp64, within a region that is cut at multiples of panelUnit. `tileErrors` is
    /// empty, or has a row for each tile row of the matrices, to which the norms of the tiles' errors are added where
    /// they are not zero.
    virtual ErrorSums compare(const DeviceMatrix& approx, const DeviceMatrix& exact, const Block& region,
                              std::span<RowCells<double>> tileErrors, const Progress& progress) const = 0;

    /// All zeros.
    virtual std::unique_ptr<DeviceVectors> vectors(Index rows) const = 0;

    virtual const Baselines& baselines() const = 0;
};

using DevicePtr = std::shared_ptr<const Device>;

} // namespace spamm
