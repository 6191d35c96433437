#pragma once

#include "compute/core/index.h"

#include <optional>

namespace spamm {

/// What the product does to each entry y before storing it. Plain data, which the kernels of both back ends take.
class Epilogue {
public:
    /// Leaves y as it is.
    Epilogue() = default;

    /// max(y, 0) + bias, if there is a bias.
    static Epilogue mrelu(std::optional<double> bias)
    {
        Epilogue epilogue;
        epilogue.m_rectifies = bias.has_value();
        epilogue.m_bias = bias.value_or(0.0);
        return epilogue;
    }

    SPAMM_HOST_DEVICE bool changesEntries() const { return m_rectifies; }

    /// Whether even a tile without any product must be stored.
    SPAMM_HOST_DEVICE bool fillsEveryTile() const { return (*this)(0.0) != 0.0; }

    template <typename T>
    SPAMM_HOST_DEVICE T operator()(T y) const
    {
        // Written so that an overflowed sum stays visible: 0 times infinity is NaN.
        return m_rectifies ? (y < T{0} ? T{0} * y : y) + static_cast<T>(m_bias) : y;
    }

    bool operator==(const Epilogue&) const = default;

private:
    bool m_rectifies = false;
    double m_bias = 0.0;
};

} // namespace spamm
