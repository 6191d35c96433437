#include "compute/cuda/arrays/array_source.h"

#include "compute/cuda/arrays/gpu_arrays.h"
#include "compute/cuda/kernels/transfer/arrays.h"

#include <fmt/format.h>

namespace spamm::cuda {
namespace {

class ArraySource final : public MatrixSource {
public:
    ArraySource(const std::string& name, const GpuArray& array)
        : MatrixSource(name, array.rows, array.cols), m_array(array)
    {
    }

    const GpuArray& array() const { return m_array; }

    /// Slow, and only for what the host must change first, such as a product so small that it is scaled up.
    void read(const Block& block, double* out, Index stride) const override
    {
        const CurrentGpuKept kept;
        const Stream stream(m_array.gpu);
        const Index across = ceilDiv(block.cols, quarterEdge);
        std::vector<QuarterPlace> places(ceilDiv(block.rows, quarterEdge) * across);
        for (Index number = 0; number < std::ssize(places); ++number) {
            places[number] = {static_cast<int>(number / across), static_cast<int>(number % across)};
        }
        const DeviceArray<QuarterPlace> placesOnGpu = stream.upload<QuarterPlace>(places);
        const DeviceArray<double> onGpu(std::ssize(places) * quarterEntries);
        launchGather(partOf(block), {block.rows, block.cols, placesOnGpu.data(), std::ssize(places), onGpu.data()},
                     stream.get());
        const std::vector<double> quarters = stream.download(onGpu.data(), onGpu.capacity());
        for (Index row = 0; row < block.rows; ++row) {
            for (Index col = 0; col < block.cols; col += quarterEdge) {
                const Index quarter = row / quarterEdge * across + col / quarterEdge;
                std::copy_n(&quarters[quarter * quarterEntries + row % quarterEdge * quarterEdge],
                            std::min<Index>(quarterEdge, block.cols - col), out + row * stride + col);
            }
        }
    }

private:
    GpuArray partOf(const Block& block) const
    {
        GpuArray part = m_array;
        part.first = static_cast<std::byte*>(part.first) +
                     (block.row * part.rowStride + block.col * part.colStride) * inputBytes(part.type);
        part.rows = block.rows;
        part.cols = block.cols;
        return part;
    }

    GpuArray m_array;
};

class DeviceGatherer final : public DeviceSource {
public:
    DeviceGatherer(const GpuArray& array, const Stream& stream) : m_array(array), m_stream(stream) {}

    void fill(const QuarterBatch& batch, std::span<const QuarterPlace> /*places*/) override
    {
        m_stream.synchronize();
        launchGather(m_array, batch, m_stream.get());
    }

private:
    GpuArray m_array;
    const Stream& m_stream;
};

void requireFiniteEntries(std::string_view name, const GpuArray& array, const Progress& progress)
{
    constexpr Index quartersAtOnce = Index{1} << 18;
    constexpr std::array<std::string_view, 3> values{"nan", "inf", "-inf"};
    const Stream stream(array.gpu);
    const DeviceArray<unsigned long long> first = stream.upload<unsigned long long>({{allFinite}});
    const Index quarters = ceilDiv(array.rows, quarterEdge) * ceilDiv(array.cols, quarterEdge);
    for (Index done = 0; done < quarters; done += quartersAtOnce) {
        progress.report("Checking the entries", static_cast<double>(done) / static_cast<double>(quarters));
        launchFindNotFinite(array, {done, std::min(quartersAtOnce, quarters - done)}, first.data(), stream.get());
        if (const unsigned long long key = stream.download(first.data(), 1).front(); key != allFinite) {
            throw InputError(fmt::format("{} has an entry that is not finite: {} in row {}, column {}, counted from 0",
                                         name, values.at(key % 4), key / 4 / array.cols, key / 4 % array.cols));
        }
    }
}

} // namespace

std::unique_ptr<DeviceSource> sourceOfArrayOnSameGpu(const MatrixSource& source, const Stream& stream)
{
    if (gpuHolding(source) != stream.device()) {
        return nullptr;
    }
    return std::make_unique<DeviceGatherer>(static_cast<const ArraySource&>(source).array(), stream);
}

} // namespace spamm::cuda

namespace spamm {

SourcePtr borrowGpuArray(const std::string& name, const GpuArray& array, const Progress& progress)
{
    cuda::enterCallersStream(array.gpu, cuda::streamOf(array));
    cuda::check(cudaStreamSynchronize(cuda::streamOf(array)));
    cuda::requireFiniteEntries(name, array, progress);
    return std::make_shared<const cuda::ArraySource>(name, array);
}

std::optional<int> gpuHolding(const MatrixSource& source)
{
    const auto* borrowed = dynamic_cast<const cuda::ArraySource*>(&source);
    return borrowed ? std::optional(borrowed->array().gpu) : std::nullopt;
}

} // namespace spamm
