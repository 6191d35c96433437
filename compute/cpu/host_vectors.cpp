#include "compute/cpu/host_vectors.h"

#include "compute/cpu/kernels.h"
#include "compute/cpu/subnormals.h"
#include "compute/cpu/tile_matrix.h"

#include <cstring>

namespace spamm::cpu {
namespace {

/// With a factor of 0, the entry may be anything.
double keptOf(double entry, double factor)
{
    return factor * (factor == 0.0 ? 0.0 : entry);
}

void scale(std::span<double> entries, double factor)
{
    std::ranges::transform(entries, entries.begin(), [=](double entry) { return keptOf(entry, factor); });
}

/// Padded with zeros to whole tiles of every size.
class HostVectors final : public DeviceVectors {
public:
    explicit HostVectors(Index rows) : m_rows(rows), m_entries(units() * panelUnit * count * Index{sizeof(double)})
    {
        parallelFor(units(), [&](Index index) { std::ranges::fill(unit(index), 0.0); });
    }

    void store(const Grid<double>& entries) override { std::ranges::copy(entries.cells(), at(0)); }

    void randomise() override { fillGaussian({at(0), at(m_rows)}); }

    Grid<double> fetch() const override
    {
        Grid<double> entries(m_rows, count);
        std::copy_n(at(0), m_rows * count, entries.cells().begin());
        return entries;
    }

    void packRows(std::span<const Interval> runs, std::byte* out) const override
    {
        for (const Interval& run : runs) {
            out = std::ranges::copy(std::as_bytes(std::span(at(run.first), at(run.end()))), out).out;
        }
    }

    void unpackRows(const std::byte* rows) override { std::memcpy(at(0), rows, m_rows * rowBytes); }

    void add(const PerVector& keep, const PerVector& factor, const DeviceVectors& other) override
    {
        const HostVectors& given = from(other);
        parallelFor(units(), [&](Index index) {
            for (Index row = index * panelUnit; row < std::min(m_rows, (index + 1) * panelUnit); ++row) {
                double* own = at(row);
                const double* added = given.at(row);
#pragma omp simd
                for (Index vector = 0; vector < count; ++vector) {
                    own[vector] = keptOf(own[vector], keep[vector]) + factor[vector] * added[vector];
                }
            }
        });
    }

    void addProduct(double keep, double factor, const DeviceMatrix& matrix, const DeviceVectors& other,
                    const Progress& progress) override
    {
        if (matrix.layout().precision == Precision::Fp64) {
            addProductAs<double>(keep, factor, TileMatrix::from(matrix), from(other), progress);
        } else {
            addProductAs<float>(keep, factor, TileMatrix::from(matrix), from(other), progress);
        }
    }

    PerVector dots(const DeviceVectors& other) const override
    {
        const HostVectors& given = from(other);
        std::vector<PerVector> ofUnits(units());
        parallelFor(units(), [&](Index index) {
            PerVector sums{};
            for (Index row = index * panelUnit; row < std::min(m_rows, (index + 1) * panelUnit); ++row) {
                for (Index vector = 0; vector < count; ++vector) {
                    sums[vector] += at(row)[vector] * given.at(row)[vector];
                }
            }
            ofUnits[index] = sums;
        });
        return sumOf(ofUnits);
    }

private:
    static const HostVectors& from(const DeviceVectors& vectors) { return dynamic_cast<const HostVectors&>(vectors); }

    Index units() const { return ceilDiv(m_rows, panelUnit); }
    double* at(Index row) const { return m_entries.as<double>() + row * count; }
    std::span<double> unit(Index index) const { return {at(index * panelUnit), panelUnit * count}; }

    template <typename Real>
    void addProductAs(double keep, double factor, const TileMatrix& matrix, const HostVectors& other,
                      const Progress& progress)
    {
        const SparseGrid<double>& norms = matrix.norms();
        const Index edge = matrix.edge();
        const TypedKernels<Real>& typed = kernels().of<Real>();
        parallelFor(norms.rows(), progress.silent(), {}, [&](Index i) {
            const FlushSubnormals flush(Flush::Results);
            if (keep != 1.0) {
                scale({at(i * edge), at((i + 1) * edge)}, keep);
            }
            for (Index cell = norms.starts()[i]; cell < norms.starts()[i + 1]; ++cell) {
                typed.addTimesVectors(matrix.entriesAs<Real>(cell),
                                      matrix.entriesAs<Real>(std::min(cell + 1, norms.count() - 1)), edge, factor,
                                      other.at(norms.columns()[cell] * edge), at(i * edge));
            }
        });
    }

    Index m_rows;
    HostBuffer m_entries;
};

} // namespace

std::unique_ptr<DeviceVectors> makeHostVectors(Index rows)
{
    return std::make_unique<HostVectors>(rows);
}

} // namespace spamm::cpu
