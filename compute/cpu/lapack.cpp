#include "compute/cpu/lapack.h"

#include "compute/core/large_vector.h"
#include "compute/cpu/baselines/open_blas_library.h"
#include "compute/sources/host_arrays.h"

#include <fmt/format.h>

#include <chrono>

namespace spamm::cpu {
namespace {

UnfilledVector<double> denseCopyOf(const TileMatrix& matrix)
{
    const Index n = matrix.layout().rows;
    UnfilledVector<double> entries = unfilledVector<double>(n * n);
    parallelFor(ceilDiv(n, panelUnit), [&](Index panel) {
        const Index first = panel * panelUnit;
        matrix.read({first, 0, std::min(panelUnit, n - first), n}, entries.data() + first * n, n);
    });
    return entries;
}

} // namespace

Eigenvectors diagonaliseByLapack(const Device& device, const TileMatrix& matrix, const TileMatrix* metric)
{
    const Index size = matrix.layout().rows;
    const Index workEntries = 2 * size * size + 128 * size + 1;
    if (workEntries > std::numeric_limits<int>::max()) {
        throw MemoryError(fmt::format("LAPACK's eigensolver cannot take {} rows", size));
    }
    const Index bytes = 2 * workEntries * Index{sizeof(double)};
    requireRoom("the dense eigensolver", bytes, availableHostBytes(), "host");
    const OpenBlas* library = openBlasWithRoomFor(static_cast<double>(bytes));
    if (!library) {
        throw DeviceError(fmt::format("the dense eigensolver of {} cannot run", openBlasName()));
    }
    const auto n = static_cast<int>(size);
    const auto workSize = static_cast<int>(workEntries);
    const int integerCount = 5 * n + 3;
    UnfilledVector<double> a = denseCopyOf(matrix);
    Eigenvectors found{std::vector<double>(n), {}};
    int info = 0;
    {
        UnfilledVector<double> b = metric ? denseCopyOf(*metric) : UnfilledVector<double>();
        UnfilledVector<double> work = unfilledVector<double>(workSize);
        std::vector<int> integers(integerCount);
        const OpenMpLimitedToTeam threads;
        const auto start = std::chrono::steady_clock::now();
        if (metric) {
            constexpr int kind = 1;
            library->dsygvd_(&kind, "V", "L", &n, a.data(), &n, b.data(), &n, found.values.data(), work.data(),
                             &workSize, integers.data(), &integerCount, &info, 1, 1);
        } else {
            library->dsyevd_("V", "L", &n, a.data(), &n, found.values.data(), work.data(), &workSize, integers.data(),
                             &integerCount, &info, 1, 1);
        }
        found.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    if (info > n) {
        throw InputError("the metric is not positive definite");
    }
    if (info != 0) {
        throw DeviceError(fmt::format("LAPACK's eigensolver failed with status {}", info));
    }
    const SourcePtr rows = borrowDense<double>("the eigenvectors", {a.data(), size, size, size, 1}, nullptr, {});
    found.rows = device.loadWhole(*rows, matrix.layout().tile, Precision::Fp64, [](const NormMap&) {}, {});
    return found;
}

} // namespace spamm::cpu
