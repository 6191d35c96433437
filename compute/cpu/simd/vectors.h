// Part of kernels.cpp, which includes it once for each instruction set.

namespace spamm::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename Real>
using Tag = hn::CappedTag<Real, rowPadding>;

template <typename Real>
using Vector = hn::Vec<Tag<Real>>;

template <typename Real>
inline constexpr Index lanes = hn::MaxLanes(Tag<Real>());

HWY_INLINE Vector<double> loadAsDoubles(const double* entries)
{
    return hn::Load(Tag<double>(), entries);
}

HWY_INLINE Vector<double> loadAsDoubles(const float* entries)
{
    return hn::PromoteTo(Tag<double>(), hn::Load(hn::Rebind<float, Tag<double>>(), entries));
}

HWY_INLINE double sumOfLanes(Vector<double> values)
{
    return hn::GetLane(hn::SumOfLanes(Tag<double>(), values));
}

} // namespace spamm::cpu::HWY_NAMESPACE
