#include "compute/cpu/baselines/lapack.h"

#include "compute/core/errors.h"
#include "compute/cpu/baselines/open_blas_library.h"

#include <fmt/format.h>

#include <chrono>

namespace spamm::cpu {
namespace {

std::vector<double> denseCopyOf(const TileMatrix& matrix)
{
    const Index n = matrix.layout().rows;
    std::vector<double> entries(n * n);
    matrix.read({0, 0, n, n}, entries.data(), n);
    return entries;
}

} // namespace

std::optional<double> lapackSeconds(const TileMatrix& matrix, const TileMatrix* metric)
{
    const Index size = matrix.layout().rows;
    const Index workEntries = 2 * size * size + 128 * size + 1;
    const OpenBlas* library = workEntries <= std::numeric_limits<int>::max()
                                  ? openBlasWithRoomFor(2.0 * static_cast<double>(workEntries) * sizeof(double))
                                  : nullptr;
    if (!library) {
        return std::nullopt;
    }
    const auto n = static_cast<int>(size);
    const auto workSize = static_cast<int>(workEntries);
    const int integerCount = 5 * n + 3;
    std::vector<double> a = denseCopyOf(matrix);
    std::vector<double> b = metric ? denseCopyOf(*metric) : std::vector<double>();
    std::vector<double> values(n);
    std::vector<double> work(workSize);
    std::vector<int> integers(integerCount);

    int info = 0;
    const auto start = std::chrono::steady_clock::now();
    if (metric) {
        constexpr int kind = 1;
        library->dsygvd_(&kind, "V", "L", &n, a.data(), &n, b.data(), &n, values.data(), work.data(), &workSize,
                         integers.data(), &integerCount, &info, 1, 1);
    } else {
        library->dsyevd_("V", "L", &n, a.data(), &n, values.data(), work.data(), &workSize, integers.data(),
                         &integerCount, &info, 1, 1);
    }
    if (info != 0) {
        throw DeviceError(fmt::format("LAPACK's eigensolver failed with status {}", info));
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

} // namespace spamm::cpu
