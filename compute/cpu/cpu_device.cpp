#include "compute/cpu/cpu_device.h"

#include "compute/cpu/host_vectors.h"
#include "compute/cpu/lapack.h"
#include "compute/cpu/measuring/cpu_instruments.h"
#include "compute/cpu/product/product.h"
#include "compute/cpu/source_pass.h"
#include "compute/cpu/tile_sums.h"

#include <cmath>
#include <fstream>

namespace spamm {
namespace {

using cpu::TileMatrix;

std::string processorModel()
{
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);) {
        if (const auto colon = line.find(": "); line.starts_with("model name") && colon != std::string::npos) {
            return line.substr(colon + 2);
        }
    }
    return "CPU";
}

class CpuDevice final : public Device {
public:
    BackendChoice kind() const override { return BackendChoice::Cpu; }

    std::string name() const override
    {
        static const std::string model = processorModel();
        return model;
    }

    Storage storage(TileSize tile) const override { return {tile, availableHostBytes(), "host"}; }

    MemoryTally& memory() const override { return cpu::hostMemory(); }

    std::vector<Precision> mixedArithmetics(TileSize /*tile*/) const override
    {
        return {Precision::Fp64, Precision::Fp32};
    }

    NormMap normMap(const MatrixSource& source, TileSize tile, Precision precision,
                    const Progress& progress) const override
    {
        return cpu::normMapOf(source, tile, ofEntries(precision), progress);
    }

    std::unique_ptr<DeviceMatrix> load(const MatrixSource& source, const NormMap& map, TileSize tile,
                                       Precision precision, const Progress& progress) const override
    {
        return cpu::loadTiles(source, map, tile, ofEntries(precision), progress);
    }

    TileTable tableOf(const DeviceMatrix& matrix) const override { return TileMatrix::from(matrix).tiles(); }

    std::unique_ptr<DeviceMatrix> matrixOf(TileTable tiles) const override
    {
        return std::make_unique<TileMatrix>(std::move(tiles));
    }

    void multiply(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options, DeviceResult& result,
                  const Progress& progress) const override
    {
        cpu::multiplyValid(TileMatrix::from(a), TileMatrix::from(b), options, cpu::Given::All, result, progress);
    }

    void combine(const Combination& combination, DeviceResult& result, const Progress& progress) const override
    {
        cpu::combineTiles(combination, result, progress);
    }

    /// Where the sum at most mirrors the product, each tile is stored while it is in the cache.
    void multiplyAdd(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options,
                     Combination combination, DeviceResult& work, DeviceResult& result,
                     const Progress& progress) const override
    {
        const bool isPlain = combination.first.factor == 1.0 && combination.second.matrix == nullptr &&
                             combination.identity == 0.0 &&
                             resultBytes(combination.precision) == resultBytes(a.layout().precision);
        const bool isInPlace = result.matrix.get() == &a || result.matrix.get() == &b;
        if (!isPlain || options.rows || isInPlace) {
            Device::multiplyAdd(a, b, options, combination, work, result, progress);
            return;
        }
        ProductOptions dropping = options;
        dropping.drop = std::max(options.drop, combination.drop);
        cpu::multiplyValid(TileMatrix::from(a), TileMatrix::from(b), dropping,
                           options.upperTriangle ? cpu::Given::UpperTriangle : cpu::Given::All, result, progress);
        result.figures.trace = result.matrix->trace();
    }

    double innerProduct(const DeviceMatrix& a, const DeviceMatrix& b, const Progress& progress) const override
    {
        return cpu::innerProductOf(TileMatrix::from(a), TileMatrix::from(b), progress);
    }

    std::unique_ptr<DeviceVectors> vectors(Index rows) const override { return cpu::makeHostVectors(rows); }

    Eigenvectors diagonalise(const DeviceMatrix& matrix, const DeviceMatrix* metric) const override
    {
        return cpu::diagonaliseByLapack(*this, TileMatrix::from(matrix), metric ? &TileMatrix::from(*metric) : nullptr);
    }

    /// Of a core with AVX-512. Neither kind of work gains in proportion to the threads, and the eigensolver less.
    Rates rates() const override
    {
        const auto threads = static_cast<double>(teamSize());
        const double ofProducts = std::pow(threads, 0.7);
        return {2e-5, 4.2e-7 / ofProducts, {2e-6, 4e-8, 1.3e-10 / std::pow(threads, 0.6)}};
    }

    const Instruments& instruments() const override { return cpu::instruments(); }
};

} // namespace

DevicePtr makeCpuDevice()
{
    return std::make_shared<const CpuDevice>();
}

} // namespace spamm
