#pragma once

#include "compute/device/baselines.h"

namespace spamm::cuda {

/// cuBLAS, cuSPARSE and cuSOLVER on one GPU.
class CudaBaselines final : public Baselines {
public:
    explicit CudaBaselines(int device) : m_device(device) {}

    std::string denseLibrary() const override;
    std::unique_ptr<DenseProduct> dense(const DeviceMatrix& a, const DeviceMatrix& b,
                                        const Progress& progress) const override;
    std::unique_ptr<DenseProduct> denseSquare(const DeviceMatrix& a, const Progress& progress) const override;
    std::unique_ptr<SparseMultiplier> sparse() const override;
    std::string eigensolver() const override { return "cuSOLVER"; }

private:
    int m_device;
};

} // namespace spamm::cuda
