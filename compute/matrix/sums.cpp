#include "compute/matrix/sums.h"

#include "compute/matrix/guards/tiny_products.h"
#include "compute/matrix/settings.h"

#include <fmt/format.h>

#include <cmath>

namespace spamm::engine {
namespace {

Matrix keptByDefault(const Matrix& matrix, const Progress& progress)
{
    return matrix.isKept() ? matrix : matrix.kept(deviceFor(BackendChoice::Auto, {}, &matrix), TileSize::T32, progress);
}

void requireSquare(const Matrix& matrix)
{
    if (matrix.rows() != matrix.cols()) {
        throw InputError(fmt::format("sums, multiples and the trace need a square matrix, but this one is {}×{}",
                                     matrix.rows(), matrix.cols()));
    }
}

} // namespace

Matrix sum(double alpha, const Matrix& a, double beta, const Matrix* b, const Progress& progress)
{
    if (b && (b->rows() != a.rows() || b->cols() != a.cols())) {
        throw InputError(
            fmt::format("a {}×{} matrix and a {}×{} one cannot be added", a.rows(), a.cols(), b->rows(), b->cols()));
    }
    requireSquare(a);
    if (const double factor = std::isfinite(alpha) ? beta : alpha; !std::isfinite(factor)) {
        throw InputError(fmt::format("the factor must be finite, but is {}", factor));
    }
    const OneThreadIfSmall threads(a.rows() * a.cols());
    const Matrix given = keptByDefault(a, progress);
    const DevicePtr& device = given.resident()->device();
    const TileSize tile = given.resident()->tiles().layout().tile;
    const Matrix first = b ? given.inOrder(sharedOrder(a, *b), progress).kept(device, tile, progress) : given;
    const Matrix second = b ? b->inOrder(first.order(), progress).kept(device, tile, progress) : first;
    const Precision type = isWide(second.type()) ? Precision::Fp64 : first.type();

    // A product that underflows to zero must still count as tiny.
    const auto sizeOf = [](double factor, const Matrix& term) {
        const double norm = term.resident()->figures().norm;
        return factor == 0.0 || norm == 0.0 ? 0.0
                                            : std::max(std::abs(factor) * norm, std::numeric_limits<double>::min());
    };
    if (std::abs(alpha) < 1.0 || (b && std::abs(beta) < 1.0)) {
        requireWholeSums(type, std::max(sizeOf(alpha, first), b ? sizeOf(beta, second) : 0.0));
    }
    DeviceResult result;
    device->combine({.first = {&first.resident()->tiles(), alpha},
                     .second = {b ? &second.resident()->tiles() : nullptr, beta},
                     .precision = type},
                    result, progress);
    const auto entries = std::make_shared<const ResidentSource>("the sum", device, std::move(result), type);
    return Matrix(entries, type, first.order()).kept(device, tile, progress);
}

double traceOf(const Matrix& matrix, const Progress& progress)
{
    requireSquare(matrix);
    return keptByDefault(matrix, progress).resident()->tiles().trace();
}

double normOf(const Matrix& matrix, const Progress& progress)
{
    return keptByDefault(matrix, progress).resident()->figures().norm;
}

} // namespace spamm::engine
