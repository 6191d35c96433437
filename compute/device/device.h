#pragma once

#include "compute/core/memory.h"
#include "compute/device/combination.h"
#include "compute/device/device_vectors.h"
#include "compute/device/eigenvectors.h"
#include "compute/device/gpu_buffers.h"
#include "compute/device/instruments.h"
#include "compute/device/tile_carrier.h"
#include "compute/device/tile_table.h"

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

    /// None for the CPU.
    virtual std::optional<int> gpu() const { return std::nullopt; }

    /// The model of the GPU or CPU.
    virtual std::string name() const = 0;

    virtual Storage storage(TileSize tile) const = 0;

    /// In bytes, for results that are spread as the matrices are. Ranks ask it together, and get one answer.
    virtual Index roomForResults(TileSize tile) const { return storage(tile).room; }

    /// Of the matrices and work space on all devices of this kind.
    virtual MemoryTally& memory() const = 0;

    /// Those that a mixed product chooses from, starting with fp64 and ending with the coarsest.
    virtual std::vector<Precision> mixedArithmetics(TileSize /*tile*/) const { return {Precision::Fp64}; }

    /// Stage 1, without holding the matrix. Entries that overflow leave infinite norms, for the caller to refuse.
    virtual NormMap normMap(const MatrixSource& source, TileSize tile, Precision precision,
                            const Progress& progress) const = 0;

    /// Rounds and stores the tiles that the map lists, and takes their norms from it. The map may lack whole squares
    /// of panelUnit, which are then zero.
    virtual std::unique_ptr<DeviceMatrix> load(const MatrixSource& source, const NormMap& map, TileSize tile,
                                               Precision precision, const Progress& progress) const = 0;

    /// Both of the above, for a caller who needs no map. Mixed gives a matrix in fp64 that takes the least memory.
    /// `check` may refuse the map before the tiles are stored. It may be left out for entries far from the ends of the
    /// range.
    virtual DeviceResult loadWhole(const MatrixSource& source, TileSize tile, Precision precision,
                                   const std::function<void(const NormMap&)>& check, const Progress& progress) const;

    /// These let ranks trade tiles. By default they are copied, but a device may use them where they lie.
    virtual TileTable tableOf(const DeviceMatrix& matrix) const { return copiedTiles(matrix); }
    virtual std::unique_ptr<DeviceMatrix> matrixOf(TileTable tiles) const;

    /// Null for a device that computes in the host's memory.
    virtual std::unique_ptr<GpuBuffers> buffers() const { return nullptr; }

    /// Null where the tiles of a table lie on the host.
    virtual std::unique_ptr<TileCarrier> carrierFor(TileSize /*tile*/) const { return nullptr; }

    /// The transpose in the same memory, or null where the device would have to copy it.
    virtual std::unique_ptr<const DeviceMatrix>
    transposedView(const std::shared_ptr<const DeviceMatrix>& /*matrix*/) const
    {
        return nullptr;
    }

    /// Puts a matrix back on the device, with the same bits. It throws MemoryError as a load does.
    using Parked = std::function<std::unique_ptr<DeviceMatrix>()>;

    /// A copy on the host, so that the matrix can make room for a while. Empty where that is of no use, or does not
    /// fit. Only a matrix that has a transposedView() can be parked.
    virtual Parked parked(const DeviceMatrix& /*matrix*/) const { return {}; }

    /// Whether its products may be limited to some rows.
    virtual bool computesPanels() const { return true; }

    /// Takes a result that is no longer needed, whose memory may serve the next.
    virtual void retire(std::unique_ptr<DeviceMatrix> /*result*/) const {}

    /// Adds exactly the valid products, with the same bits in every run. The operands have one tile size and precision,
    /// and neither is the result. After an exception, `result` may only be passed here again.
    virtual void multiply(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options,
                          DeviceResult& result, const Progress& progress) const = 0;

    /// As multiply(), and neither term is the result. A sum of mirrored and symmetric terms is exactly symmetric.
    virtual void combine(const Combination& combination, DeviceResult& result, const Progress& progress) const = 0;

    /// The combination whose first term is A·B, so its matrix is left out. With `upperTriangle`, that is mirrored, and
    /// the second term must be symmetric. So must a matrix that is both factors of a symmetric sum. The result may be a
    /// factor, but not the second term. `work` keeps memory from one call to the next.
    virtual void multiplyAdd(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options,
                             Combination combination, DeviceResult& work, DeviceResult& result,
                             const Progress& progress) const;

    /// trace(Aᵀ·B), in fp64, for square matrices of one size and tile, each in fp32 or fp64.
    virtual double innerProduct(const DeviceMatrix& a, const DeviceMatrix& b, const Progress& progress) const = 0;

    /// All zeros.
    virtual std::unique_ptr<DeviceVectors> vectors(Index rows) const = 0;

    /// For a symmetric matrix in fp64, with a symmetric metric or none. It cannot be stopped. Throws InputError unless
    /// the metric is positive definite, MemoryError where the dense arrays do not fit, and DeviceError without the
    /// library.
    virtual Eigenvectors diagonalise(const DeviceMatrix& matrix, const DeviceMatrix* metric) const = 0;

    /// Neither diagonalise() nor rates() may be called without one.
    virtual bool hasEigensolver() const { return true; }

    virtual Rates rates() const = 0;

    virtual const Instruments& instruments() const = 0;
};

using DevicePtr = std::shared_ptr<const Device>;

} // namespace spamm
