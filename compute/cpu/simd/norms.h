// Part of kernels.cpp, which includes it once for each instruction set.

namespace spamm::cpu::HWY_NAMESPACE {

/// roundedTo() for whole vectors. Adding and subtracting a number whose last bit is the format's last bit lets the
/// processor round, for any format, and without meeting a subnormal float.
inline void roundEntries(std::span<double> entries, const NumberFormat* format, NormMap& tally)
{
    const Tag<double> d;
    auto largest = hn::Zero(d);
    if (format) {
        const auto infinity = hn::Set(d, std::numeric_limits<double>::infinity());
        const auto smallestNormal = hn::Set(d, format->smallestNormal);
        const auto largestFinite = hn::Set(d, format->largest);
        const auto toShifter = hn::Set(d, std::ldexp(1.0, std::numeric_limits<double>::digits - format->digits));
        Index flushed = 0;
        for (Index at = 0; at < std::ssize(entries); at += lanes<double>) {
            const auto entry = hn::Load(d, &entries[at]);
            const auto size = hn::Abs(entry);
            const auto powerOfTwo = hn::And(hn::Min(hn::Max(size, smallestNormal), largestFinite), infinity);
            const auto shifter = hn::Mul(powerOfTwo, toShifter);
            const auto rounded = hn::Sub(hn::Add(size, shifter), shifter);
            hn::Store(hn::CopySignToAbs(hn::IfThenElse(hn::Gt(rounded, largestFinite), infinity, rounded), entry), d,
                      &entries[at]);
            flushed +=
                static_cast<Index>(hn::CountTrue(d, hn::And(hn::Eq(rounded, hn::Zero(d)), hn::Gt(size, hn::Zero(d)))));
            largest = hn::Max(largest, size);
        }
        tally.flushedEntries += flushed;
    } else {
        for (Index at = 0; at < std::ssize(entries); at += lanes<double>) {
            largest = hn::Max(largest, hn::Abs(hn::Load(d, &entries[at])));
        }
    }
    tally.largestEntry = std::max(tally.largestEntry, hn::GetLane(hn::MaxOfLanes(d, largest)));
}

template <typename Real>
HWY_INLINE Vector<double> squaresOf(const View<Real>& piece)
{
    auto sum = hn::Zero(Tag<double>());
    for (Index row = 0; row < piece.rows; ++row) {
        for (Index col = 0; col < piece.cols; col += rowPadding) {
            for (Index lane = 0; lane < rowPadding; lane += lanes<double>) {
                const auto entry = loadAsDoubles(piece.first + row * piece.stride + col + lane);
                sum = hn::MulAdd(entry, entry, sum);
            }
        }
    }
    return sum;
}

/// Reads along a few rows at a time, which memory serves fastest, with a vector of partial sums for each tile.
template <typename Real>
void tileNorms(const View<Real>& entries, Index edge, double* norms)
{
    constexpr Index tilesAtOnce = 128;
    constexpr Index rowsAtOnce = 4;
    std::array<Vector<double>, tilesAtOnce> sums;
    for (Index first = 0; first < entries.cols; first += tilesAtOnce * edge) {
        const Index cols = std::min(tilesAtOnce * edge, entries.cols - first);
        const Index tiles = ceilDiv(cols, edge);
        std::fill_n(sums.begin(), tiles, hn::Zero(Tag<double>()));
        for (Index row = 0; row < entries.rows; row += rowsAtOnce) {
            for (Index tile = 0; tile < tiles; ++tile) {
                const View<Real> piece{entries.first + row * entries.stride + first + tile * edge, entries.stride,
                                       std::min(rowsAtOnce, entries.rows - row), std::min(edge, cols - tile * edge)};
                sums[tile] = hn::Add(sums[tile], squaresOf(piece));
            }
        }
        for (Index tile = 0; tile < tiles; ++tile) {
            norms[first / edge + tile] = tileNormOf(sumOfLanes(sums[tile]));
        }
    }
}

template <typename Real>
double addAndSquare(std::span<const Real> terms, double* total)
{
    const Tag<double> d;
    std::array<Vector<double>, 2> squares{hn::Zero(d), hn::Zero(d)};
    for (Index at = 0; at < std::ssize(terms);) {
        for (Vector<double>& square : squares) {
            const auto sum = hn::Add(hn::Load(d, total + at), loadAsDoubles(&terms[at]));
            hn::Store(sum, d, total + at);
            square = hn::MulAdd(sum, sum, square);
            at += lanes<double>;
        }
    }
    return sumOfLanes(hn::Add(squares[0], squares[1]));
}

} // namespace spamm::cpu::HWY_NAMESPACE
