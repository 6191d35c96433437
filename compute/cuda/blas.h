#pragma once

#include "compute/cuda/kernels/views.h"
#include "compute/cuda/runtime.h"

#include <memory>

struct cublasContext;

namespace spamm::cuda {

/// cuBLAS, for the dense product that SpAMM is held against.
class Blas {
public:
    explicit Blas(const Stream& stream);

    enum class Into { Replace, Add };

    /// Queues the product of the leading `shape` of the operands, with their precision's input and result types.
    void multiply(const Operands& operands, const Shape& shape, Into into = Into::Replace) const;

private:
    struct Destroy {
        void operator()(cublasContext* handle) const;
    };

    std::unique_ptr<cublasContext, Destroy> m_handle;
};

} // namespace spamm::cuda
