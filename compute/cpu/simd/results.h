// Part of kernels.cpp, which includes it once for each instruction set.

namespace spamm::cpu::HWY_NAMESPACE {

template <typename Real>
void finishTile(Real* sum, Index edge, const Finish<Real>& finish)
{
    const Tag<Real> d;
    const Finish<Real> how = finish;
    for (Index at = 0; at < edge * edge; at += lanes<Real>) {
        hn::Store(hn::Mul(hn::Mul(hn::Load(d, sum + at), hn::Set(d, how.first)), hn::Set(d, how.second)), d, sum + at);
    }
    if (how.epilogue.changesEntries()) {
        std::transform(sum, sum + edge * edge, sum, how.epilogue);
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

inline void flushStreams()
{
    hwy::FlushStream();
}

} // namespace spamm::cpu::HWY_NAMESPACE
