#include "compute/cuda/device_source.h"

#include "compute/core/parallel.h"
#include "compute/cuda/kernels/entries.h"
#include "compute/matrix/generated_source.h"
#include "compute/matrix/im2col_source.h"

#include <algorithm>
#include <vector>

namespace spamm::cuda {
namespace {

class DeviceGenerator final : public DeviceSource {
public:
    DeviceGenerator(const GeneratedSource& source, const Stream& stream)
        : m_stream(stream), m_profile(stream.upload(source.profile())), m_scatter(source.scatter())
    {
    }

    void fill(const Block& block, double* panel) override
    {
        launchGenerate(m_profile.data(), m_scatter, block, panel, m_stream.get());
    }

private:
    const Stream& m_stream;
    DeviceArray<double> m_profile;
    Scatter m_scatter;
};

class DeviceIm2col final : public DeviceSource {
public:
    DeviceIm2col(const Im2colSource& source, const Stream& stream)
        : m_stream(stream), m_input(stream.upload<double>(source.input().values)), m_geometry(source.geometry())
    {
    }

    void fill(const Block& block, double* panel) override
    {
        launchIm2col(m_input.data(), m_geometry, block, panel, m_stream.get());
    }

private:
    const Stream& m_stream;
    DeviceArray<double> m_input;
    ConvGeometry m_geometry;
};

class HostUpload final : public DeviceSource {
public:
    HostUpload(const MatrixSource& source, const Stream& stream) : m_source(source), m_stream(stream) {}

    void fill(const Block& block, double* panel) override
    {
        constexpr Index entriesPerCopy = Index{1} << 21;
        const Index rowsPerCopy = ceilDiv(entriesPerCopy, block.cols);
        for (Index row = 0; row < block.rows; row += rowsPerCopy) {
            upload({block.row + row, block.col, std::min(rowsPerCopy, block.rows - row), block.cols},
                   panel + row * block.cols);
        }
    }

private:
    void upload(const Block& block, double* to)
    {
        const Index entries = block.rows * block.cols;
        if (m_source.isKnownZero(block)) {
            check(cudaMemsetAsync(to, 0, entries * sizeof(double), m_stream.get()));
            return;
        }
        m_staging.resize(entries);
        const Index rowsPerRead = ceilDiv(Index{1} << 16, block.cols);
        parallelFor(ceilDiv(block.rows, rowsPerRead), [&](Index part) {
            const Index row = part * rowsPerRead;
            m_source.read({block.row + row, block.col, std::min(rowsPerRead, block.rows - row), block.cols},
                          &m_staging[row * block.cols], block.cols);
        });
        check(cudaMemcpyAsync(to, m_staging.data(), entries * sizeof(double), cudaMemcpyHostToDevice, m_stream.get()));
    }

    const MatrixSource& m_source;
    const Stream& m_stream;
    std::vector<double> m_staging;
};

} // namespace

std::unique_ptr<DeviceSource> deviceSource(const MatrixSource& source, const Stream& stream)
{
    if (const auto* generated = dynamic_cast<const GeneratedSource*>(&source)) {
        return std::make_unique<DeviceGenerator>(*generated, stream);
    }
    if (const auto* windows = dynamic_cast<const Im2colSource*>(&source)) {
        return std::make_unique<DeviceIm2col>(*windows, stream);
    }
    return std::make_unique<HostUpload>(source, stream);
}

} // namespace spamm::cuda
