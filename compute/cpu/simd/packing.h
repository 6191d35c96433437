// Part of kernels.cpp, which includes it once for each instruction set.

namespace spamm::cpu::HWY_NAMESPACE {

/// Highway numbers the better targets lower, and those of x86 lowest. So this takes in the kinds of AVX-512 that each
/// new version adds, such as Zen 4's.
inline constexpr bool has32Registers = HWY_ARCH_ARM_A64 != 0 || HWY_TARGET <= HWY_AVX3;
static_assert(has32Registers || sizeof(Vector<float>) < 64, "an AVX-512 target would leave half its registers idle");

inline constexpr Index widestStrip = has32Registers ? 4 : 2; ///< In vectors.

/// B is packed in strips of the width that the product keeps in registers. The wider, the less often A passes by.
template <typename Real>
constexpr Index stripWidth(Index edge)
{
    return std::min(widestStrip * lanes<Real>, edge);
}

/// To the nearest number with 13 bits less, ties away from zero, as a GPU converts.
HWY_INLINE Vector<float> narrowedToTf32(Vector<float> entries)
{
    const hn::RebindToUnsigned<Tag<float>> bits;
    const auto raised = hn::Add(hn::BitCast(bits, entries), hn::Set(bits, 0x1000U));
    return hn::BitCast(Tag<float>(), hn::AndNot(hn::Set(bits, 0x1fffU), raised));
}

template <typename Half>
void widen(const std::uint16_t* halves, Index count, float* out)
{
    const Tag<float> d;
    for (Index at = 0; at < count; at += lanes<float>) {
        const auto bits = hn::Load(hn::Rebind<std::uint16_t, Tag<float>>(), halves + at);
        hn::Store(hn::PromoteTo(d, hn::BitCast(hn::Rebind<Half, Tag<float>>(), bits)), d, out + at);
    }
}

inline void narrow(const double* entries, Index count, double factor, float* out)
{
    const Tag<double> d;
    const hn::Rebind<float, Tag<double>> half;
    for (Index at = 0; at < count; at += lanes<double>) {
        hn::Store(hn::DemoteTo(half, hn::Mul(hn::Load(d, entries + at), hn::Set(d, factor))), half, out + at);
    }
}

/// Copies a tile in strips of `Width` columns; the strides lead to the next row and the next strip of the copy.
/// Vector stores may alias anything, so the arguments are copies, which can stay in registers.
template <Index Width, typename Real>
HWY_INLINE void packStrips(const Real* tile, const Packing<Real> packing, Real* out, Index rowStride, Index stripStride)
{
    const Tag<Real> d;
    const auto forEachVector = [&](const auto& vectorAt) HWY_ATTR {
        for (Index row = 0; row < packing.edge; ++row) {
            Real* strip = out + row * rowStride;
            for (Index col = 0; col < packing.edge; col += Width, strip += stripStride) {
                for (Index lane = 0; lane < Width; lane += lanes<Real>) {
                    hn::Store(hn::Mul(vectorAt(row, col + lane), hn::Set(d, packing.factor)), d, strip + lane);
                }
            }
        }
    };
    const auto stored = [&](Index row, Index col) HWY_ATTR { return hn::Load(d, tile + row * packing.edge + col); };
    if constexpr (std::is_same_v<Real, float>) {
        if (packing.narrowToTf32) {
            forEachVector([&](Index row, Index col) HWY_ATTR { return narrowedToTf32(stored(row, col)); });
            return;
        }
    }
    forEachVector(stored);
}

template <typename Real>
const Real* packA(const Real* tile, const Packing<Real>& packing, Index l, Real* packed)
{
    Real* out = packed + l * packing.edge;
    packStrips<rowPadding>(tile, packing, out, packedRowStride, rowPadding);
    return out;
}

template <typename Real>
const Real* packB(const Real* tile, const Packing<Real>& packing, Index l, Real* packed)
{
    const Index width = stripWidth<Real>(packing.edge);
    Real* out = packed + l * packing.edge * width;
    if (width == lanes<Real>) {
        packStrips<lanes<Real>>(tile, packing, out, width, width * packedRowStride);
    } else if (width == 2 * lanes<Real>) {
        packStrips<2 * lanes<Real>>(tile, packing, out, width, width * packedRowStride);
    } else {
        packStrips<widestStrip * lanes<Real>>(tile, packing, out, width, width * packedRowStride);
    }
    return out;
}

} // namespace spamm::cpu::HWY_NAMESPACE
