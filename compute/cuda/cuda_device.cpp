#include "compute/cuda/cuda_device.h"

#include "compute/cuda/cuda_multiplier.h"
#include "compute/cuda/kernels/entries.h"
#include "compute/cuda/kernels/workload.h"
#include "compute/cuda/rounding.h"

#include <fmt/core.h>

#include <mutex>

namespace spamm::cuda {
namespace {

class CudaWorkloadCounter final : public WorkloadCounter {
public:
    CudaWorkloadCounter(const NormMaps& maps, int device)
        : m_stream(device, Stream::Priority::Interactive),
          m_tiles{maps.a->norms.rows(), maps.a->norms.cols(), maps.b->norms.cols()},
          m_normsA(m_stream.upload(maps.a->norms.cells())),
          m_normsB(m_stream.upload(maps.b->norms.cells())),
          m_workload(m_tiles.m * m_tiles.n),
          m_bounds(m_tiles.m * m_tiles.n)
    {
    }

    WorkloadMaps count(double threshold, const Progress& progress) const override
    {
        WorkloadMaps maps{{m_tiles.m, m_tiles.n}, {m_tiles.m, m_tiles.n}}; // Slower than the kernel.
        const std::scoped_lock lock(m_counting);
        progress.throwIfStopped();
        m_stream.makeCurrent();
        launchWorkload(m_normsA.data(), m_normsB.data(), m_tiles, threshold, m_workload.data(), m_bounds.data(),
                       m_stream.get());
        m_stream.download(m_workload.data(), maps.workload.cells());
        m_stream.download(m_bounds.data(), maps.bounds.cells());
        return maps;
    }

private:
    Stream m_stream;
    Shape m_tiles;
    DeviceArray<double> m_normsA;
    DeviceArray<double> m_normsB;
    DeviceArray<std::int32_t> m_workload;
    DeviceArray<double> m_bounds;
    mutable std::mutex m_counting;
};

void requireDevice(int device)
{
    int driver = 0;
    check(cudaDriverGetVersion(&driver));
    if (driver == 0) {
        throw DeviceError("no NVIDIA driver is installed");
    }
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorInsufficientDriver) {
        throw DeviceError(fmt::format("the NVIDIA driver is too old: it supports CUDA {}, and this build needs CUDA {}",
                                      driver / 1000, CUDART_VERSION / 1000));
    }
    check(status);
    if (device < 0 || device >= count) {
        throw DeviceError(fmt::format("there is no GPU {}: this machine has {}, counted from 0", device, count));
    }
}

class CudaBackend final : public Device {
public:
    explicit CudaBackend(const CudaOptions& options) : m_device(options.device)
    {
        requireDevice(m_device);
        check(cudaSetDevice(m_device));
        cudaDeviceProp properties{};
        check(cudaGetDeviceProperties(&properties, m_device));
        m_name = properties.name;
        const int architecture = kernelArchitecture();
        m_capabilities = {options.kernels, architecture, architecture == 90 && properties.major == 9};
    }

    BackendChoice kind() const override { return BackendChoice::Cuda; }
    std::string name() const override { return m_name; }

    NormMap normMap(const MatrixSource& source, TileSize tile, Precision precision,
                    const Progress& progress) const override
    {
        return streamNormMap(source, tile, precision, Stream(m_device), progress);
    }

    std::unique_ptr<WorkloadCounter> workloadCounter(const NormMaps& maps) const override
    {
        return std::make_unique<CudaWorkloadCounter>(maps, m_device);
    }

    std::unique_ptr<Multiplier> load(const Problem& problem, const NormMaps& maps,
                                     const Progress& progress) const override
    {
        return loadMultiplier(problem, maps, m_device, m_capabilities, progress);
    }

private:
    int m_device;
    std::string m_name;
    Capabilities m_capabilities;
};

} // namespace
} // namespace spamm::cuda

namespace spamm {

DevicePtr makeCudaDevice(const CudaOptions& options)
{
    try {
        return std::make_shared<const cuda::CudaBackend>(options);
    } catch (const std::runtime_error& error) {
        throw DeviceError(fmt::format("CUDA cannot run: {}", error.what()));
    }
}

std::optional<std::string> whyNoGpu()
{
    try {
        makeCudaDevice();
        return std::nullopt;
    } catch (const DeviceError& error) {
        return error.what();
    }
}

} // namespace spamm
