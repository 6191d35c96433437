// Part of kernels.cpp, which includes it once for each instruction set.

namespace spamm::cpu::HWY_NAMESPACE {

/// roundedTo() for whole vectors. Adding and subtracting a number whose last bit is the format's last bit lets the
/// processor round, for any format, and without meeting a subnormal float.
inline void roundEntries(std::span<double> entries, const NumberFormat* format, EntryTally& tally)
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
        tally.flushed += flushed;
    } else {
        for (Index at = 0; at < std::ssize(entries); at += lanes<double>) {
            largest = hn::Max(largest, hn::Abs(hn::Load(d, &entries[at])));
        }
    }
    tally.largest = std::max(tally.largest, hn::GetLane(hn::MaxOfLanes(d, largest)));
}

template <typename Real>
double squaresOfTile(const Real* tile, Index stride, Index edge)
{
    constexpr Index rowsAtOnce = 4;
    std::array<Vector<double>, rowsAtOnce> sums;
    sums.fill(hn::Zero(Tag<double>()));
    for (Index first = 0; first < edge; first += rowsAtOnce) {
        for (Index col = 0; col < edge; col += lanes<double>) {
            for (Index row = 0; row < rowsAtOnce; ++row) {
                const auto entry = loadAsDoubles(tile + (first + row) * stride + col);
                sums[row] = hn::MulAdd(entry, entry, sums[row]);
            }
        }
    }
    return sumOfLanes(hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3])));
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
