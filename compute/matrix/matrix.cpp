#include "compute/matrix/matrix.h"

#include "compute/core/norm.h"
#include "compute/matrix/guards/tile_room.h"
#include "compute/matrix/guards/tiny_products.h"
#include "compute/sources/sparse_source.h"

#include <fmt/format.h>

#include <cmath>

namespace spamm::engine {
namespace {

bool serves(const ResidentSource& resident, const Device& device, TileSize tile, Precision precision)
{
    const Device& own = *resident.device();
    const MatrixLayout layout = resident.tiles().layout();
    // Mixed iterations on a GPU would otherwise unpack each of their results in order to compare it with this matrix.
    const bool lacksFormat = precision == Precision::Mixed && own.gpu() && resident.precision() != Precision::Mixed;
    return own.kind() == device.kind() && own.gpu() == device.gpu() && layout.tile == tile &&
           layout.precision == ofEntries(precision) && !lacksFormat;
}

/// `check` is for what the caller refuses beside an overflow.
SourcePtr loaded(const SourcePtr& source, const DevicePtr& device, TileSize tile, Precision precision,
                 const std::function<void(const NormMap&)>& check, const Progress& progress)
{
    requireReal(*source);
    const Problem problem{source, source, tile, ofEntries(precision)};
    (precision == Precision::Mixed ? requireRoomToIterate : requireRoomForTiles)(*device, problem);
    const auto checkAll = [&](const NormMap& map) {
        requireNoOverflow(map, precision, source->name());
        check(map);
    };
    return std::make_shared<const ResidentSource>(
        source->name(), device, device->loadWhole(*source, tile, precision, checkAll, progress), precision);
}

} // namespace

Order::Order(Permutation givenIndices) : permutation(std::move(givenIndices)), placeOf(permutation.size())
{
    for (std::int32_t place = 0; place < std::ssize(permutation); ++place) {
        placeOf[permutation[place]] = place;
    }
}

Matrix::Matrix(SourcePtr entries, Precision type, OrderPtr order)
    : m_entries(std::move(entries)), m_type(type), m_order(std::move(order))
{
}

Matrix Matrix::withEntries(SourcePtr entries) const
{
    Matrix matrix = *this;
    matrix.m_entries = std::move(entries);
    matrix.m_isKept = false;
    return matrix;
}

Matrix Matrix::workingForm() const
{
    const ComplexSource* complex = asComplex(*m_entries);
    return complex ? withEntries(complex->realForm()) : *this;
}

Matrix Matrix::realForm(const Progress& progress) const
{
    return (isComplex() ? *this : Matrix(complexOf(onHost(progress).entries(), nullptr, progress), m_type))
        .workingForm();
}

Matrix Matrix::ofRealForm() const
{
    return withEntries(std::make_shared<const ComplexSource>(m_entries));
}

Matrix Matrix::pairs(const Progress& progress) const
{
    if (!isComplex()) {
        throw InputError(fmt::format("{} is real, so it has no complex entries to copy", name()));
    }
    const Matrix plain = m_order || m_smallestCopied > 0.0 ? onHost(progress) : *this;
    return Matrix(asComplex(*plain.entries())->pairs(), m_type);
}

Matrix Matrix::places(const Progress& progress) const
{
    if (dynamic_cast<const SparseSource*>(m_entries.get()) && !m_order) {
        return *this;
    }
    SparseGrid<double> grid = isComplex() ? placesOfPairs(pairs(progress).nonzeros(progress)) : nonzeros(progress);
    return Matrix(std::make_shared<const SparseSource>(name(), std::move(grid), progress));
}

Matrix Matrix::inOrder(const OrderPtr& order, const Progress& progress) const
{
    if (order == m_order) {
        return *this;
    }
    requireReal(*m_entries);
    Permutation moved = order ? order->permutation : identityPermutation(rows());
    if (m_order) {
        std::ranges::transform(moved, moved.begin(), [&](Index given) { return m_order->placeOf[given]; });
    }
    return Matrix(permuted(m_entries, moved, progress), m_type, order);
}

Matrix Matrix::onDevice(const DevicePtr& device, TileSize tile, Precision precision, const Progress& progress) const
{
    if (resident() && serves(*resident(), *device, tile, precision)) {
        return *this;
    }
    return Matrix(loaded(m_entries, device, tile, precision, [](const NormMap&) {}, progress), m_type, m_order);
}

Matrix Matrix::onHost(const Progress& progress) const
{
    const Matrix form = workingForm();
    const bool isPlain = !m_entries->gpu() && !m_order && m_smallestCopied == 0.0;
    const Matrix copy(isPlain ? form.entries()
                              : std::make_shared<const SparseSource>(name(), form.nonzeros(progress), progress),
                      m_type);
    return isComplex() ? copy.ofRealForm() : copy;
}

Matrix Matrix::onHost(const std::optional<Matrix>& pattern, const Progress& progress) const
{
    if (!pattern) {
        return onHost(progress);
    }
    requirePattern(*pattern);
    const Matrix ofForm = isComplex() ? pattern->places(progress).realForm(progress) : *pattern;
    const Matrix copy(
        std::make_shared<const PatternSource>(name(), workingForm().onPattern(ofForm, progress), progress), m_type);
    return isComplex() ? copy.ofRealForm() : copy;
}

Matrix Matrix::kept(const DevicePtr& device, TileSize tile, const Progress& progress) const
{
    const auto check = [&](const NormMap& map) { requireWholeEntries(m_type, map.largestEntry, name()); };
    const bool isThere = resident() != nullptr && serves(*resident(), *device, tile, m_type);
    Matrix matrix(isThere ? m_entries : loaded(m_entries, device, tile, m_type, check, progress), m_type, m_order);
    if (!(matrix.resident()->figures().norm <= largestTileNorm)) {
        throw InputError(fmt::format("the matrix overflows {}, or has a norm above the limit of {:g}; scale it down",
                                     nameOf(m_type), largestTileNorm));
    }
    matrix.m_isKept = true;
    return matrix;
}

double Matrix::leaveOutUpTo(double norm)
{
    const double ownNorm = resident()->figures().norm;
    if (norm <= 0.0 || ownNorm == 0.0) {
        return 0.0;
    }
    const MagnitudeBins bins(ownNorm);
    double leftOut = 0.0;
    for (int bin = 0; const Index count : resident()->tiles().countsIn(bins)) {
        const double end = bins.endOf(bin++);
        const double more = std::hypot(leftOut, end * std::sqrt(static_cast<double>(count)));
        if (more > norm) {
            break;
        }
        leftOut = more;
        m_smallestCopied = count > 0 ? end : m_smallestCopied;
    }
    return leftOut;
}

SparseGrid<double> Matrix::nonzeros(const Progress& progress) const
{
    requireReal(*m_entries);
    SparseGrid<double> own = m_entries->nonzeros(m_smallestCopied, progress);
    if (m_order) {
        return permuted(own.view(), {m_order->placeOf.begin(), m_order->placeOf.end()}, progress);
    }
    return own;
}

SparseGrid<double> Matrix::onPattern(const Matrix& pattern, const Progress& progress) const
{
    requirePattern(pattern);
    SparseGrid<double> grid =
        gridLike(dynamic_cast<const SparseSource&>(*pattern.places(progress).entries()).entries());
    resident()->tiles().readInto(grid, placeOf(), progress);
    return grid;
}

void Matrix::requirePattern(const Matrix& pattern) const
{
    if (pattern.rows() != rows() || pattern.cols() != cols()) {
        throw InputError(fmt::format("the pattern is {}×{}, but {} is {}×{}", pattern.rows(), pattern.cols(), name(),
                                     rows(), cols()));
    }
}

std::span<const std::int32_t> Matrix::placeOf() const
{
    return m_order ? m_order->placeOf : std::span<const std::int32_t>();
}

} // namespace spamm::engine
