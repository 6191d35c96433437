// Part of kernels.cpp, which includes it once for each instruction set.

namespace spamm::cpu::HWY_NAMESPACE {

/// B is packed in strips of the width that the product keeps in registers: two vectors, where a tile holds two.
template <typename Real>
constexpr Index stripWidth(Index edge)
{
    return std::min(2 * lanes<Real>, edge);
}

template <typename Real>
HWY_INLINE Vector<Real> packedVector(const View<Real>& tile, const Packing<Real>& packing, Index row, Index col)
{
    const Tag<Real> d;
    if (row >= tile.rows || col >= tile.cols) {
        return hn::Zero(d);
    }
    auto entries = hn::Load(d, tile.first + row * tile.stride + col);
    if constexpr (std::is_same_v<Real, float>) {
        if (packing.narrowToTf32) {
            // To the nearest number with 13 bits less, ties away from zero, as a GPU converts.
            const hn::RebindToUnsigned<Tag<Real>> bits;
            const auto raised = hn::Add(hn::BitCast(bits, entries), hn::Set(bits, 0x1000U));
            entries = hn::BitCast(d, hn::AndNot(hn::Set(bits, 0x1fffU), raised));
        }
    }
    return hn::Mul(entries, hn::Set(d, packing.factor));
}

// Vector stores may alias anything, so these work on copies of their arguments, which can stay in registers.

template <typename Real>
void packA(const View<Real>& tile, const Packing<Real>& packing, Index l, Real* packed)
{
    const View<Real> from = tile;
    const Packing<Real> how = packing;
    for (Index row = 0; row < how.edge; ++row) {
        for (Index col = 0; col < how.edge; col += lanes<Real>) {
            hn::Store(packedVector(from, how, row, col), Tag<Real>(),
                      packed + row * packedRowStride + l * how.edge + col);
        }
    }
}

template <typename Real>
void packB(const View<Real>& tile, const Packing<Real>& packing, Index l, Real* packed)
{
    const View<Real> from = tile;
    const Packing<Real> how = packing;
    const Index width = stripWidth<Real>(how.edge);
    for (Index col = 0; col < how.edge; col += lanes<Real>) {
        Real* out = packed + col / width * width * packedRowStride + l * how.edge * width + col % width;
        for (Index row = 0; row < how.edge; ++row) {
            hn::Store(packedVector(from, how, row, col), Tag<Real>(), out + row * width);
        }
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
