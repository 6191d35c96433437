#pragma once

#include "compute/api/matrix_home.h"

#include <mutex>

namespace spamm::api {

/// A matrix that stays on its device from one operation to the next, so that a caller can write an iteration of its own
/// with the steps that ours are made of. Its value never changes, and it may be used from many threads at once.
/// Operands that do not go together, and a result that overflows or underflows, throw InputError.
class ResidentMatrix {
public:
    /// The precision is "fp32" or "fp64".
    static std::unique_ptr<ResidentMatrix> load(std::shared_ptr<MatrixHome> home, const SourcePtr& source,
                                                TileSize tile, std::string_view precision, const Progress& progress);

    ResidentMatrix(std::shared_ptr<MatrixHome> home, Origin origin, Product computed);
    ~ResidentMatrix();

    ResidentMatrix(const ResidentMatrix&) = delete;
    ResidentMatrix& operator=(const ResidentMatrix&) = delete;

    const MatrixLayout& layout() const { return m_layout; }
    BackendChoice backend() const { return m_home->device().kind(); }
    std::optional<int> gpu() const { return m_home->gpu(); }
    Index storedTiles() const { return m_storedTiles; }
    double norm() const { return m_norm; }

    std::unique_ptr<ResidentMatrix> times(ResidentMatrix& right, const ProductOptions& options,
                                          const Progress& progress);

    /// These three need square matrices.
    std::unique_ptr<ResidentMatrix> scaled(double factor, const Progress& progress);
    std::unique_ptr<ResidentMatrix> plus(double factor, ResidentMatrix& other, double factorOfOther,
                                         const Progress& progress);
    double trace(const Progress& progress);

    /// A device can only give its entries away, so the next operation loads them again.
    SourcePtr fetch(const Progress& progress);

    /// For a matrix on the array's GPU.
    void copyTo(const GpuArray& array, const Progress& progress);

private:
    std::unique_ptr<ResidentMatrix> sumOf(const Term& first, const Term& second, const Progress& progress) const;
    void requireSquare() const;
    void requireAlike(const ResidentMatrix& other) const;

    /// With the mutex held.
    const DeviceMatrix& onDevice(const Progress& progress);

    std::shared_ptr<MatrixHome> m_home;
    MatrixLayout m_layout;
    Index m_storedTiles;
    double m_norm;

    std::mutex m_mutex; ///< A DeviceMatrix is for one thread at a time. Also guards all below.
    std::unique_ptr<DeviceMatrix> m_onDevice;
    Origin m_origin;    ///< Of the one above.
    SourcePtr m_onHost; ///< Set whenever the entries are not on the device.
    std::optional<double> m_trace;
};

} // namespace spamm::api
