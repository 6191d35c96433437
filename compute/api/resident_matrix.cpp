#include "compute/api/resident_matrix.h"

#include "compute/core/underflow.h"
#include "compute/matrix/analysis/cut.h"
#include "compute/matrix/guards/tile_room.h"
#include "compute/matrix/guards/tiny_products.h"
#include "compute/matrix/measuring/measurement.h"
#include "compute/matrix/measuring/reference_guide.h"

#include <fmt/format.h>

#include <cmath>

namespace spamm::api {
namespace {

/// Locks two mutexes, which may be one.
class BothLocked {
public:
    BothLocked(std::mutex& first, std::mutex& second)
        : m_first(first, std::defer_lock), m_second(second, std::defer_lock)
    {
        if (&first == &second) {
            m_first.lock();
        } else {
            std::lock(m_first, m_second);
        }
    }

private:
    std::unique_lock<std::mutex> m_first;
    std::unique_lock<std::mutex> m_second;
};

/// A matrix that was kept before, and has only been on the host meanwhile, has no more digits to lose.
enum class Entries { New, KeptBefore };

Product loaded(const Device& device, const SourcePtr& source, TileSize tile, Precision precision, Entries entries,
               const Progress& progress)
{
    const Problem problem{source, source, tile, precision};
    requireMemoryToReach(Reach::Matrices, device, problem);
    const auto map = std::make_shared<const NormMap>(device.normMap(*source, tile, precision, progress));
    requireFits(precision, map->largestEntry, source->name());
    if (entries == Entries::New) {
        requireWholeEntries(precision, map->largestEntry, source->name());
    }
    requireRoomToLoad(device, problem, {map, map});
    return {device.load(*source, *map, tile, precision, progress),
            {.storedTiles = map->norms.count(), .norm = euclideanNorm(map->norms.values())}};
}

std::string described(const ResidentMatrix& matrix)
{
    const std::optional<int> gpu = matrix.gpu();
    return fmt::format("{} with tiles of {} on {}", nameOf(matrix.layout().precision), edgeOf(matrix.layout().tile),
                       gpu ? fmt::format("cuda (GPU {})", *gpu) : "cpu");
}

} // namespace

std::unique_ptr<ResidentMatrix> ResidentMatrix::load(std::shared_ptr<MatrixHome> home, const SourcePtr& source,
                                                     TileSize tile, std::string_view precision,
                                                     const Progress& progress)
{
    if (precision != "fp32" && precision != "fp64") {
        throw InputError(fmt::format("a Matrix is kept in fp32 or fp64, not in '{}'", precision));
    }
    Product matrix = loaded(home->device(), source, tile, parsePrecision(precision), Entries::New, progress);
    return std::make_unique<ResidentMatrix>(std::move(home), Origin::Loading, std::move(matrix));
}

ResidentMatrix::ResidentMatrix(std::shared_ptr<MatrixHome> home, Origin origin, Product computed)
    : m_home(std::move(home)),
      m_layout(computed.matrix->layout()),
      m_storedTiles(computed.figures.storedTiles),
      m_norm(computed.figures.norm),
      m_onDevice(std::move(computed.matrix)),
      m_origin(origin)
{
    if (std::isnan(m_norm) || m_norm > largestTileNorm) {
        throw InputError(fmt::format("the matrix overflows {}, or has a norm above the limit of {:g}; scale it down",
                                     nameOf(m_layout.precision), largestTileNorm));
    }
}

ResidentMatrix::~ResidentMatrix()
{
    m_home->takeBack(m_origin, std::move(m_onDevice));
}

std::unique_ptr<ResidentMatrix> ResidentMatrix::times(ResidentMatrix& right, const ProductOptions& options,
                                                      const Progress& progress)
{
    validate(Cut::threshold(options.threshold));
    validateDrop(options.drop);
    requireAlike(right);
    if (m_layout.cols != right.m_layout.rows) {
        throw InputError(fmt::format("A is {}×{} and B is {}×{}: B needs {} rows, one for each column of A",
                                     m_layout.rows, m_layout.cols, right.m_layout.rows, right.m_layout.cols,
                                     m_layout.cols));
    }
    const BothLocked lock(m_mutex, right.m_mutex);
    MatrixLayout layout = m_layout;
    layout.cols = right.m_layout.cols;
    Product product = m_home->made(Origin::Product, layout, [&](Product& result) {
        m_home->device().multiply(onDevice(progress), right.onDevice(progress), options, result, progress);
    });
    // Only the norm maps tell underflow from terms that cancel, are skipped or dropped, or do not meet.
    if (std::max({product.figures.norm, options.threshold, options.drop}) < smallestWholeSum(layout.precision)) {
        requireWholeSums(layout.precision,
                         largestProductOf(onDevice(progress).fetchNorms(), right.onDevice(progress).fetchNorms()));
    }
    return std::make_unique<ResidentMatrix>(m_home, Origin::Product, std::move(product));
}

std::unique_ptr<ResidentMatrix> ResidentMatrix::scaled(double factor, const Progress& progress)
{
    if (!std::isfinite(factor)) {
        throw InputError(fmt::format("the factor must be finite, but is {}", factor));
    }
    if (factor != 0.0 && std::abs(factor) < 1.0 && m_norm > 0.0) {
        requireWholeSums(m_layout.precision, std::max(std::abs(factor) * m_norm, std::numeric_limits<double>::min()));
    }
    const std::scoped_lock lock(m_mutex);
    return sumOf({&onDevice(progress), factor}, {}, progress);
}

std::unique_ptr<ResidentMatrix> ResidentMatrix::plus(double factor, ResidentMatrix& other, double factorOfOther,
                                                     const Progress& progress)
{
    requireAlike(other);
    if (m_layout != other.m_layout) {
        throw InputError(fmt::format("a {}×{} matrix and a {}×{} one cannot be added", m_layout.rows, m_layout.cols,
                                     other.m_layout.rows, other.m_layout.cols));
    }
    const BothLocked lock(m_mutex, other.m_mutex);
    return sumOf({&onDevice(progress), factor}, {&other.onDevice(progress), factorOfOther}, progress);
}

double ResidentMatrix::trace(const Progress& progress)
{
    requireSquare();
    const std::scoped_lock lock(m_mutex);
    if (!m_trace) {
        m_trace = m_home->traceOf(onDevice(progress));
    }
    if (!m_trace) {
        m_trace = sumOf({&onDevice(progress)}, {}, progress)->m_trace;
    }
    return m_trace.value_or(0.0);
}

SourcePtr ResidentMatrix::fetch(const Progress& progress)
{
    const std::scoped_lock lock(m_mutex);
    progress.throwIfStopped();
    if (m_onDevice) {
        // Once begun it is not stopped, since half way the entries would be in neither place.
        m_onHost = std::move(*m_onDevice).intoSource({});
        m_onDevice.reset();
    }
    return m_onHost;
}

void ResidentMatrix::copyTo(const GpuArray& array, const Progress& progress)
{
    const std::scoped_lock lock(m_mutex);
    copyToGpuArray(onDevice(progress), array);
}

std::unique_ptr<ResidentMatrix> ResidentMatrix::sumOf(const Term& first, const Term& second,
                                                      const Progress& progress) const
{
    requireSquare();
    Product computed = m_home->made(Origin::Sum, m_layout, [&](Product& result) {
        m_home->device().combine({.first = first, .second = second, .precision = m_layout.precision}, result, progress);
    });
    const double trace = computed.figures.trace;
    auto sum = std::make_unique<ResidentMatrix>(m_home, Origin::Sum, std::move(computed));
    sum->m_trace = trace;
    return sum;
}

void ResidentMatrix::requireSquare() const
{
    if (m_layout.rows != m_layout.cols) {
        throw InputError(fmt::format("sums, multiples and the trace need a square matrix, but this one is {}×{}",
                                     m_layout.rows, m_layout.cols));
    }
}

void ResidentMatrix::requireAlike(const ResidentMatrix& other) const
{
    if (m_layout.tile != other.m_layout.tile || m_layout.precision != other.m_layout.precision ||
        gpu() != other.gpu()) {
        throw InputError(fmt::format("one matrix is in {}, and the other in {}; make both alike", described(*this),
                                     described(other)));
    }
}

const DeviceMatrix& ResidentMatrix::onDevice(const Progress& progress)
{
    if (!m_onDevice) {
        m_onDevice =
            loaded(m_home->device(), m_onHost, m_layout.tile, m_layout.precision, Entries::KeptBefore, progress).matrix;
        m_origin = Origin::Loading;
        m_onHost.reset();
    }
    return *m_onDevice;
}

} // namespace spamm::api
