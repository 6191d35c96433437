// Part of kernels.cpp, which includes it once for each instruction set.

namespace spamm::cpu::HWY_NAMESPACE {

inline constexpr bool has32Registers = HWY_ARCH_ARM_A64 != 0 || HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX3_DL;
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
void widen(const View<std::uint16_t>& halves, float* out, Index stride)
{
    const Tag<float> d;
    const auto [first, strideOfHalves, rows, cols] = halves;
    for (Index row = 0; row < rows; ++row) {
        for (Index col = 0; col < cols; col += lanes<float>) {
            const auto bits = hn::Load(hn::Rebind<std::uint16_t, Tag<float>>(), first + row * strideOfHalves + col);
            hn::Store(hn::PromoteTo(d, hn::BitCast(hn::Rebind<Half, Tag<float>>(), bits)), d, out + row * stride + col);
        }
    }
}

/// Copies a tile in strips of `Width` columns; the strides lead to the next row and the next strip of the copy.
/// Vector stores may alias anything, so the arguments are copies, which can stay in registers.
template <Index Width, typename Real>
HWY_INLINE void packStrips(const View<Real> tile, const Packing<Real> packing, Real* out, Index rowStride,
                           Index stripStride)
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
    const auto inside = [&](Index row, Index col)
                            HWY_ATTR { return hn::Load(d, tile.first + row * tile.stride + col); };
    const auto padded = [&](Index row, Index col)
                            HWY_ATTR { return row < tile.rows && col < tile.cols ? inside(row, col) : hn::Zero(d); };
    if constexpr (std::is_same_v<Real, float>) {
        if (packing.narrowToTf32) {
            forEachVector([&](Index row, Index col) HWY_ATTR { return narrowedToTf32(padded(row, col)); });
            return;
        }
    }
    if (tile.rows == packing.edge && tile.cols == packing.edge) {
        forEachVector(inside);
    } else {
        forEachVector(padded);
    }
}

template <typename Real>
void packA(const View<Real>& tile, const Packing<Real>& packing, Index l, Real* packed)
{
    packStrips<rowPadding>(tile, packing, packed + l * packing.edge, packedRowStride, rowPadding);
}

template <typename Real>
void packB(const View<Real>& tile, const Packing<Real>& packing, Index l, Real* packed)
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
}

template <typename Real>
void storeTiles(const Real* const* sums, Index edge, const Finish<Real>& finish, Index rows, Index cols, Real* out,
                Index stride)
{
    const Tag<Real> d;
    const Finish<Real> how = finish;
    for (Index row = 0; row < rows; ++row) {
        for (Index tile = 0; tile * edge < cols; ++tile) {
            const Real* sum = sums[tile];
            for (Index col = 0; col < std::min(edge, cols - tile * edge); col += lanes<Real>) {
                auto y = sum ? hn::Load(d, sum + row * edge + col) : hn::Zero(d);
                y = hn::Mul(hn::Mul(y, hn::Set(d, how.first)), hn::Set(d, how.second));
                if (how.mrelu) {
                    // Unlike a maximum, this keeps the NaN of a sum that overflowed.
                    y = hn::Add(hn::IfThenZeroElse(hn::Lt(y, hn::Zero(d)), y), hn::Set(d, how.bias));
                }
                hn::Stream(y, d, out + row * stride + tile * edge + col);
            }
        }
    }
    hwy::FlushStream();
}

} // namespace spamm::cpu::HWY_NAMESPACE
