#include "compute/cpu/host_vectors.h"

#include "compute/cpu/kernels.h"
#include "compute/cpu/subnormals.h"
#include "compute/cpu/tile_matrix.h"

namespace spamm::cpu {
namespace {

void scale(std::span<double> entries, double factor)
{
    std::ranges::transform(entries, entries.begin(),
                           [=](double entry) { return factor == 0.0 ? 0.0 : factor * entry; });
}

/// Padded with zeros to whole tiles of every size.
class HostVectors final : public DeviceVectors {
public:
    explicit HostVectors(Index rows) : m_rows(rows), m_entries(units() * panelUnit * count * Index{sizeof(double)})
    {
        parallelFor(units(), [&](Index index) { std::ranges::fill(unit(index), 0.0); });
    }

    void store(const Grid<double>& entries) override { std::ranges::copy(entries.cells(), at(0)); }

    Grid<double> fetch() const override
    {
        Grid<double> entries(m_rows, count);
        std::copy_n(at(0), m_rows * count, entries.cells().begin());
        return entries;
    }

    void add(double keep, double factor, const DeviceVectors& other) override
    {
        parallelFor(units(), [&](Index index) {
            const std::span<double> own = unit(index);
            std::ranges::transform(own, from(other).unit(index), own.begin(), [=](double old, double added) {
                return (keep == 0.0 ? 0.0 : keep * old) + factor * added;
            });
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

    double dot(const DeviceVectors& other) const override
    {
        std::vector<double> sums(units());
        parallelFor(units(), [&](Index index) {
            const std::span<const double> own = unit(index);
            sums[index] = std::transform_reduce(own.begin(), own.end(), from(other).unit(index).begin(), 0.0);
        });
        return std::reduce(sums.begin(), sums.end());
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
