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

template <typename Real>
void addTimesVectors(const Real* tile, Index edge, Index rows, Index cols, const double* vectors, double* sums)
{
    const Tag<double> d;
    constexpr Index width = Device::vectorsAtOnce;
    for (Index row = 0; row < rows; ++row) {
        std::array<Vector<double>, width / lanes<double>> ofRow;
        for (Index v = 0; v < std::ssize(ofRow); ++v) {
            ofRow[v] = hn::LoadU(d, sums + row * width + v * lanes<double>);
        }
        for (Index col = 0; col < cols; ++col) {
            const auto entry = hn::Set(d, double{tile[row * edge + col]});
            for (Index v = 0; v < std::ssize(ofRow); ++v) {
                ofRow[v] = hn::MulAdd(entry, hn::LoadU(d, vectors + col * width + v * lanes<double>), ofRow[v]);
            }
        }
        for (Index v = 0; v < std::ssize(ofRow); ++v) {
            hn::StoreU(ofRow[v], d, sums + row * width + v * lanes<double>);
        }
    }
}

} // namespace spamm::cpu::HWY_NAMESPACE
