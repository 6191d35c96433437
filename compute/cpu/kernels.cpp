#include "compute/cpu/kernels.h"

#include "compute/device/device_vectors.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

// The kernels keep arrays of vectors, which SVE's sizeless types cannot form. Those processors run NEON.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)

// Highway includes this file again for each instruction set.
#define HWY_TARGET_INCLUDE "compute/cpu/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
#include "compute/cpu/simd/vectors.h"

#include "compute/cpu/simd/norms.h"
#include "compute/cpu/simd/packing.h"
#include "compute/cpu/simd/products.h"
#include "compute/cpu/simd/results.h"
#include "compute/cpu/simd/tiles.h"
#include "compute/cpu/simd/workload.h"

namespace spamm::cpu::HWY_NAMESPACE {
namespace {

template <typename Real>
constexpr TypedKernels<Real> typedKernels{squaresOfTile<Real>,
                                          packA<Real>,
                                          packB<Real>,
                                          addProducts<Real>,
                                          addProductsInPlace<Real>,
                                          finishTile<Real>,
                                          streamTile<Real>,
                                          streamTransposed<Real>,
                                          addTile<Real>,
                                          roundTile<Real>,
                                          addTimesVectors<Real>,
                                          addAndSquare<Real>};

const Kernels* kernelTable()
{
    static const Kernels table{
        hwy::TargetName(HWY_TARGET), roundEntries,           countValid, findSteps,    sumSquares,
        widen<hwy::float16_t>,       widen<hwy::bfloat16_t>, narrow,     flushStreams, typedKernels<float>,
        typedKernels<double>};
    return &table;
}

} // namespace
} // namespace spamm::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spamm::cpu {

HWY_EXPORT(kernelTable);

const Kernels& kernels()
{
    return *HWY_DYNAMIC_DISPATCH(kernelTable)();
}

} // namespace spamm::cpu
#endif
