#include "compute/api/matrix_home.h"

#include <algorithm>
#include <set>
#include <utility>

namespace spamm::api {
namespace {

struct Homes {
    std::mutex mutex;
    std::set<MatrixHome*> all;
};

Homes& homes()
{
    // Never destroyed, since a caller's matrices may outlive it.
    static auto& living = *new Homes;
    return living;
}

} // namespace

MatrixHome::MatrixHome(const Placement& placement)
    : m_device(placement.device()),
      m_gpu(m_device->kind() == BackendChoice::Cuda ? std::optional(placement.gpu) : std::nullopt)
{
    const std::scoped_lock lock(homes().mutex);
    homes().all.insert(this);
}

MatrixHome::~MatrixHome()
{
    const std::scoped_lock lock(homes().mutex);
    homes().all.erase(this);
}

bool MatrixHome::freeAllSpares()
{
    const std::scoped_lock lock(homes().mutex);
    bool hadSpares = false;
    for (MatrixHome* home : homes().all) {
        const std::scoped_lock ofHome(home->m_mutex);
        hadSpares = !std::exchange(home->m_spares, {}).empty() || hadSpares;
    }
    return hadSpares;
}

Product MatrixHome::made(Origin origin, const MatrixLayout& layout, const std::function<void(Product&)>& compute)
{
    Product result{spareFor(origin, layout), {}};
    compute(result);
    return result;
}

void MatrixHome::takeBack(Origin origin, std::unique_ptr<DeviceMatrix> matrix)
{
    // A step of an iteration lets go of one or two products, and as many sums.
    constexpr std::size_t mostSpares = 4;
    if (!matrix || origin == Origin::Loading) {
        return;
    }
    const std::scoped_lock lock(m_mutex);
    m_spares.push_front({origin, std::move(matrix)});
    if (m_spares.size() > mostSpares) {
        m_spares.pop_back();
    }
}

std::optional<double> MatrixHome::traceOf(const DeviceMatrix& matrix)
{
    if (!m_gpu) {
        return std::nullopt;
    }
    const std::scoped_lock lock(m_mutex);
    if (!m_tracer) {
        m_tracer = makeGpuTracer(*m_gpu);
    }
    return m_tracer->traceOf(matrix);
}

/// Only one of the same layout, or a small matrix might hold on to the memory of a large one.
std::unique_ptr<DeviceMatrix> MatrixHome::spareFor(Origin origin, const MatrixLayout& layout)
{
    const std::scoped_lock lock(m_mutex);
    const auto spare = std::ranges::find_if(
        m_spares, [&](const Spare& each) { return each.origin == origin && each.matrix->layout() == layout; });
    if (spare == m_spares.end()) {
        return nullptr;
    }
    std::unique_ptr<DeviceMatrix> matrix = std::move(spare->matrix);
    m_spares.erase(spare);
    return matrix;
}

} // namespace spamm::api
