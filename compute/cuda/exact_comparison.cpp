#include "compute/cuda/exact_comparison.h"

#include "compute/cuda/device_source.h"
#include "compute/cuda/kernels/compare.h"
#include "compute/core/memory.h"

#include <algorithm>

namespace spamm::cuda {
namespace {

MatrixView viewOf(const DeviceArray<double>& panel, Index rows, Index cols)
{
    return {reinterpret_cast<std::byte*>(panel.data()), rows, cols, cols};
}

} // namespace

TileErrors compareWithExact(const Problem& problem, const MatrixView& result, const Activation& activation,
                            const Blas& blas, const Stream& stream, const Progress& progress)
{
    const Shape shape = problem.shape();
    const Shape panels = referencePanels(problem);
    const Index edge = edgeOf(problem.tile);
    const auto sourceA = deviceSource(*problem.a, stream);
    const auto sourceB = deviceSource(*problem.b, stream);
    const DeviceArray<double> a(panels.m * panels.k);
    const DeviceArray<double> b(panels.k * panels.n);
    const DeviceArray<double> exact(panels.m * panels.n);
    const DeviceArray<TileError> panelErrors(panels.m / edge * (panels.n / edge));
    TileErrors errors(problem.tiles().m, problem.tiles().n);

    const auto steps =
        static_cast<double>(ceilDiv(shape.m, panels.m) * ceilDiv(shape.k, panels.k) * ceilDiv(shape.n, panels.n));
    double stepsDone = 0.0;
    for (Index row = 0; row < shape.m; row += panels.m) {
        for (Index col = 0; col < shape.n; col += panels.n) {
            const Block ofC{row, col, std::min(panels.m, shape.m - row), std::min(panels.n, shape.n - col)};
            for (Index k = 0; k < shape.k; k += panels.k) {
                progress.report("Measuring the error", stepsDone++ / steps);
                const Shape part{ofC.rows, std::min(panels.k, shape.k - k), ofC.cols};
                sourceA->fill({row, k, part.m, part.k}, a.data());
                sourceB->fill({k, col, part.k, part.n}, b.data());
                blas.multiply({viewOf(a, part.m, part.k), viewOf(b, part.k, part.n), viewOf(exact, part.m, part.n),
                               Precision::Fp64},
                              part, k == 0 ? Blas::Into::Replace : Blas::Into::Add);
                stream.synchronize(); // Or a stop would wait for all that was queued.
            }
            launchCompare(result.part(ofC, resultBytes(problem.precision)), problem.precision, exact.data(), activation,
                          problem.tile, panelErrors.data(), stream.get());
            const Index tileCols = ceilDiv(ofC.cols, edge);
            stream.copyRows(panelErrors.data(), tileCols, &errors(row / edge, col / edge), errors.cols(),
                            ceilDiv(ofC.rows, edge), tileCols);
        }
    }
    return errors;
}

} // namespace spamm::cuda
