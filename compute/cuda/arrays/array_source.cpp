#include "compute/cuda/arrays/array_source.h"

#include "compute/cuda/arrays/gpu_arrays.h"
#include "compute/cuda/kernels/transfer/arrays.h"
#include "compute/cuda/transfer/reading.h"
#include "compute/device/resident_source.h"
#include "compute/sources/occupied_tiles.h"

#include <fmt/format.h>

namespace spamm::cuda {
namespace {

class ArraySource final : public MatrixSource {
public:
    ArraySource(const std::string& name, const Readable& array, int gpu, OccupiedTiles occupied)
        : MatrixSource(name, array.rows, array.cols), m_array(array), m_gpu(gpu), m_occupied(std::move(occupied))
    {
    }

    const Readable& array() const { return m_array; }
    std::optional<int> gpu() const override { return m_gpu; }
    bool isSparse() const override { return m_array.form == Readable::Form::Csr; }

    void read(const Block& block, double* out, Index stride) const override
    {
        readBlockOf(m_array, m_gpu, block, out, stride);
    }

    SparseGrid<double> nonzeros(double least, const Progress& progress) const override
    {
        return nonzerosOf(m_array, m_gpu, least, progress);
    }

    std::vector<Interval> occupiedTiles(Index tileRow, TileSize tile, Precision /*precision*/) const override
    {
        return m_occupied.inRow(tileRow, tile);
    }

private:
    Readable m_array;
    int m_gpu;
    OccupiedTiles m_occupied;
};

/// Throws InputError for an entry that is not finite.
OccupiedTiles surveyOf(std::string_view name, const GpuArray& array, const Progress& progress)
{
    constexpr Index quartersAtOnce = Index{1} << 18;
    constexpr std::array<std::string_view, 3> values{"nan", "inf", "-inf"};
    const Stream stream(array.gpu);
    const DeviceArray<unsigned long long> first = stream.upload<unsigned long long>({{allFinite}});
    Grid<std::uint8_t> isOccupied(ceilDiv(array.rows, quarterEdge), ceilDiv(array.cols, quarterEdge));
    const Index quarters = std::ssize(isOccupied.cells());
    const PinnedArray<std::uint8_t> marks(quarters);
    for (Index done = 0; done < quarters; done += quartersAtOnce) {
        progress.report("Checking the entries", static_cast<double>(done) / static_cast<double>(quarters));
        launchSurvey(array, {done, std::min(quartersAtOnce, quarters - done)}, first.data(), marks.data(),
                     stream.get());
        if (const unsigned long long key = stream.download(first.data(), 1).front(); key != allFinite) {
            throw InputError(fmt::format("{} has an entry that is not finite: {} in row {}, column {}, counted from 0",
                                         name, values.at(key % 4), key / 4 / array.cols, key / 4 % array.cols));
        }
    }
    std::copy_n(marks.data(), quarters, isOccupied.cells().begin());
    return {isOccupied, tileSizeOf(quarterEdge), array.cols};
}

} // namespace

Readable readableOf(const MatrixSource& source)
{
    const auto* resident = dynamic_cast<const ResidentSource*>(&source);
    return resident ? gpuMatrix(resident->tiles()).readable() : dynamic_cast<const ArraySource&>(source).array();
}

} // namespace spamm::cuda

namespace spamm {

SourcePtr borrowGpuArray(const std::string& name, const GpuArray& array, const Progress& progress)
{
    cuda::enterCallersStream(array.gpu, cuda::streamOf(array));
    cuda::check(cudaStreamSynchronize(cuda::streamOf(array)));
    const cuda::Readable readable{cuda::Readable::Form::Dense, array.rows, array.cols, array.type, {}, {}, array};
    return std::make_shared<const cuda::ArraySource>(name, readable, array.gpu, cuda::surveyOf(name, array, progress));
}

SourcePtr borrowGpuCsr(const std::string& name, const GpuCsr& arrays, const Progress& progress)
{
    const auto stream = cuda::Stream::borrowed(arrays.gpu, static_cast<cudaStream_t>(arrays.stream));
    cuda::enterCallersStream(arrays.gpu, stream.get());
    // The host lays out the tiles, so it needs the pattern, but none of the values.
    const std::vector<Index> starts = stream.download(arrays.starts, arrays.rows + 1);
    UnfilledVector<std::int32_t> columns = unfilledVector<std::int32_t>(starts.back());
    stream.download(arrays.columns, std::span(columns));
    const cuda::Readable readable{cuda::Readable::Form::Csr, arrays.rows, arrays.cols, arrays.type, {}, {}, {}, arrays};
    return std::make_shared<const cuda::ArraySource>(name, readable, arrays.gpu,
                                                     OccupiedTiles({arrays.cols, starts, columns}, progress));
}

} // namespace spamm
