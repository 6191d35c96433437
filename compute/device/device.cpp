#include "compute/device/device.h"

#include "compute/core/norm.h"

#include <fmt/format.h>

namespace spamm {

std::string_view nameOf(BackendChoice choice)
{
    switch (choice) {
    case BackendChoice::Cuda: return "cuda";
    case BackendChoice::Cpu: return "cpu";
    case BackendChoice::Auto: break;
    }
    return "auto";
}

BackendChoice parseBackendChoice(std::string_view name)
{
    for (const BackendChoice choice : {BackendChoice::Auto, BackendChoice::Cuda, BackendChoice::Cpu}) {
        if (nameOf(choice) == name) {
            return choice;
        }
    }
    throw InputError(fmt::format("unknown back end '{}': choose auto, cuda or cpu", name));
}

DeviceResult Device::loadWhole(const MatrixSource& source, TileSize tile, Precision precision,
                               const std::function<void(const NormMap&)>& check, const Progress& progress) const
{
    const NormMap map = normMap(source, tile, precision, progress);
    check(map);
    return {load(source, map, tile, precision, progress),
            {.storedTiles = map.norms.count(), .norm = euclideanNorm(map.norms.values())}};
}

std::unique_ptr<DeviceMatrix> Device::matrixOf(TileTable tiles) const
{
    const MatrixLayout layout = tiles.layout;
    return loadWhole(*sourceOfTiles(std::move(tiles)), layout.tile, layout.precision, [](const NormMap&) {}, {}).matrix;
}

void Device::multiplyAdd(const DeviceMatrix& a, const DeviceMatrix& b, const ProductOptions& options,
                         Combination combination, DeviceResult& work, DeviceResult& result,
                         const Progress& progress) const
{
    multiply(a, b, options, work, progress);
    combination.first.matrix = work.matrix.get();
    combination.first.reading = options.upperTriangle ? Reading::UpperMirrored : Reading::AsItIs;
    combine(combination, result, progress.silent());
    result.figures.seconds += work.figures.seconds;
    result.figures.arithmetic = work.figures.arithmetic;
    result.figures.validProducts = work.figures.validProducts;
}

} // namespace spamm
