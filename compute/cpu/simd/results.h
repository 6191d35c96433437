// Part of kernels.cpp, which includes it once for each instruction set.

namespace spamm::cpu::HWY_NAMESPACE {

template <typename Real>
void finishTile(Real* sum, Index edge, const Finish<Real>& finish)
{
    const Tag<Real> d;
    const Finish<Real> how = finish;
    if (how.first != 1 || how.second != 1) {
        for (Index at = 0; at < edge * edge; at += lanes<Real>) {
            hn::Store(hn::Mul(hn::Mul(hn::Load(d, sum + at), hn::Set(d, how.first)), hn::Set(d, how.second)), d,
                      sum + at);
        }
    }
}

template <typename Real>
void streamTile(const Real* tile, Index edge, Real* out)
{
    const Tag<Real> d;
    for (Index at = 0; at < edge * edge; at += lanes<Real>) {
        hn::Stream(hn::Load(d, tile + at), d, out + at);
    }
}

template <typename Real>
HWY_INLINE void transposeTile(const Real* HWY_RESTRICT tile, Index edge, Real* HWY_RESTRICT out)
{
    // In small squares, which the compiler turns into shuffles.
    constexpr Index side = 4;
    for (Index row = 0; row < edge; row += side) {
        for (Index col = 0; col < edge; col += side) {
#pragma GCC unroll 16
            for (Index at = 0; at < side * side; ++at) {
                out[(col + at / side) * edge + row + at % side] = tile[(row + at % side) * edge + col + at / side];
            }
        }
    }
}

template <typename Real>
void streamTransposed(const Real* tile, Index edge, Real* out)
{
    alignas(cacheLineBytes) std::array<Real, panelUnit * panelUnit> flipped;
    transposeTile(tile, edge, flipped.data());
    streamTile(flipped.data(), edge, out);
}

inline void flushStreams()
{
    hwy::FlushStream();
}

} // namespace spamm::cpu::HWY_NAMESPACE
