#include "compute/cuda/transfer/device_source.h"

#include "compute/core/parallel.h"
#include "compute/cuda/arrays/array_source.h"
#include "compute/cuda/kernels/transfer/arrays.h"
#include "compute/cuda/transfer/reading.h"
#include "compute/sources/convolution/im2col_source.h"
#include "compute/sources/generators/generated_source.h"
#include "compute/sources/sparse_source.h"

#include <algorithm>
#include <array>

namespace spamm::cuda {
namespace {

class DeviceGenerator final : public DeviceSource {
public:
    DeviceGenerator(const GeneratedSource& source, const Stream& stream)
        : m_stream(stream), m_profile(stream.upload(source.profile())), m_scatter(source.scatter())
    {
    }

    void fill(const QuarterBatch& batch, std::span<const QuarterPlace> /*places*/) override
    {
        m_stream.synchronize();
        launchGenerate(m_profile.data(), m_scatter, batch, m_stream.get());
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

    void fill(const QuarterBatch& batch, std::span<const QuarterPlace> /*places*/) override
    {
        m_stream.synchronize();
        launchIm2col(m_input.data(), m_geometry, batch, m_stream.get());
    }

private:
    const Stream& m_stream;
    DeviceArray<double> m_input;
    ConvGeometry m_geometry;
};

/// Reads a matrix that is on this GPU already.
class InPlace final : public DeviceSource {
public:
    InPlace(const Readable& matrix, const Stream& stream) : m_matrix(matrix), m_stream(stream) {}

    void fill(const QuarterBatch& batch, std::span<const QuarterPlace> /*places*/) override
    {
        m_stream.synchronize();
        if (m_matrix.form == Readable::Form::Dense) {
            launchGather(m_matrix.dense, batch, m_stream.get());
        } else {
            launchReadQuarters(m_matrix, batch, m_stream.get());
        }
    }

private:
    Readable m_matrix;
    const Stream& m_stream;
};

/// Sends compressed rows a panel at a time, and spreads them into quarters on the GPU.
class CsrUpload final : public DeviceSource {
public:
    CsrUpload(const CsrView& entries, const Stream& stream) : m_entries(entries), m_stream(stream) {}

    void fill(const QuarterBatch& batch, std::span<const QuarterPlace> places) override
    {
        constexpr Index entriesInPanel = Index{1} << 25;
        m_stream.synchronize();
        const Index first = Index{places.front().row / 2} * patchEdge;
        const Index end = std::min(m_entries.rows(), Index{places.back().row / 2 + 1} * patchEdge);
        if (first < m_panel.rows().first || end > m_panel.rows().end()) {
            m_panel.moveTo(m_entries, {first, end - first}, entriesInPanel, m_stream);
            m_stream.upload(m_panel.partOf(m_entries.columns), m_panel.columns());
            m_stream.upload(m_panel.partOf(m_entries.values), m_panel.values());
        }
        launchReadQuarters({.form = Readable::Form::Csr, .rows = batch.rows, .cols = batch.cols, .csr = m_panel.view()},
                           batch, m_stream.get());
    }

private:
    const CsrView& m_entries;
    const Stream& m_stream;
    CsrPanel m_panel;
};

/// The host reads one batch while the one before it is copied.
class HostUpload final : public DeviceSource {
public:
    HostUpload(const MatrixSource& source, Index mostQuarters, const Stream& stream)
        : m_source(source), m_stream(stream), m_mostQuarters(mostQuarters)
    {
    }

    ~HostUpload() override { cudaStreamSynchronize(m_stream.get()); } // A copy may still be reading the staging.

    HostUpload(const HostUpload&) = delete;
    HostUpload& operator=(const HostUpload&) = delete;

    void fill(const QuarterBatch& batch, std::span<const QuarterPlace> places) override
    {
        constexpr Index quartersPerTask = 8;
        std::swap(m_staging[0], m_staging[1]);
        if (!m_staging[0].data()) {
            m_staging[0] = PinnedArray<double>(m_mostQuarters * quarterEntries);
        }
        double* staging = m_staging[0].data();
        parallelFor(ceilDiv(batch.count, quartersPerTask), [&](Index task) {
            for (Index at = task * quartersPerTask; at < std::min(batch.count, (task + 1) * quartersPerTask); ++at) {
                read(places[at], staging + at * quarterEntries);
            }
        });
        m_stream.synchronize();
        check(cudaMemcpyAsync(batch.entries, staging, batch.count * quarterEntries * sizeof(double),
                              cudaMemcpyHostToDevice, m_stream.get()));
    }

private:
    void read(QuarterPlace place, double* quarter) const
    {
        const Index row = Index{place.row} * quarterEdge;
        const Index col = Index{place.col} * quarterEdge;
        const Block block{row, col, std::min<Index>(quarterEdge, m_source.rows() - row),
                          std::min<Index>(quarterEdge, m_source.cols() - col)};
        if (block.rows < quarterEdge || block.cols < quarterEdge) {
            std::fill_n(quarter, quarterEntries, 0.0);
        }
        if (block.rows > 0 && block.cols > 0) {
            m_source.read(block, quarter, quarterEdge);
        }
    }

    const MatrixSource& m_source;
    const Stream& m_stream;
    Index m_mostQuarters;
    std::array<PinnedArray<double>, 2> m_staging;
};

} // namespace

std::unique_ptr<DeviceSource> deviceSource(const MatrixSource& source, Index mostQuarters, const Stream& stream)
{
    if (const auto* generated = dynamic_cast<const GeneratedSource*>(&source)) {
        return std::make_unique<DeviceGenerator>(*generated, stream);
    }
    if (const auto* windows = dynamic_cast<const Im2colSource*>(&source)) {
        return std::make_unique<DeviceIm2col>(*windows, stream);
    }
    if (const auto* sparse = dynamic_cast<const SparseSource*>(&source)) {
        return std::make_unique<CsrUpload>(sparse->entries(), stream);
    }
    if (source.gpu() == stream.device()) {
        return std::make_unique<InPlace>(readableOf(source), stream);
    }
    return std::make_unique<HostUpload>(source, mostQuarters, stream);
}

} // namespace spamm::cuda
