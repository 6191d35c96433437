#pragma once

#include "compute/api/placement.h"
#include "compute/cuda/arrays/gpu_arrays.h"

#include <deque>
#include <mutex>

namespace spamm::api {

/// Each way of making a matrix has its own work space, which only the same way can use again.
enum class Origin { Loading, Product, Sum };

/// The device of a loaded matrix and of all that are computed from it. It hands the memory of those that are gone to
/// the next ones, since on a GPU allocating takes longer than most products. It may be used from many threads at once.
class MatrixHome {
public:
    explicit MatrixHome(const Placement& placement);
    ~MatrixHome();

    MatrixHome(const MatrixHome&) = delete;
    MatrixHome& operator=(const MatrixHome&) = delete;

    /// Of every home in the process. Returns whether there were any.
    static bool freeAllSpares();

    const Device& device() const { return *m_device; }
    std::optional<int> gpu() const { return m_gpu; }

    /// Lets `compute` fill a result of this layout.
    Product made(Origin origin, const MatrixLayout& layout, const std::function<void(Product&)>& compute);

    void takeBack(Origin origin, std::unique_ptr<DeviceMatrix> matrix);

    /// None on the CPU, which finds a trace only as it forms a sum.
    std::optional<double> traceOf(const DeviceMatrix& matrix);

private:
    struct Spare {
        Origin origin;
        std::unique_ptr<DeviceMatrix> matrix;
    };

    std::unique_ptr<DeviceMatrix> spareFor(Origin origin, const MatrixLayout& layout);

    DevicePtr m_device;
    std::optional<int> m_gpu;

    std::mutex m_mutex;         ///< Guards all below.
    std::deque<Spare> m_spares; ///< The newest first.
    std::unique_ptr<GpuTracer> m_tracer;
};

} // namespace spamm::api
