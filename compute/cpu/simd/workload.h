// Part of kernels.cpp, which includes it once for each instruction set.

namespace spamm::cpu::HWY_NAMESPACE {

/// A few consecutive l, which share one load and one store of each cell.
struct CountedSteps {
    static constexpr Index count = 4;

    std::array<double, count> a{};
    std::array<const double*, count> b{};
};

/// Covers the columns from `col` on that fill whole vectors, and returns the first one left.
template <typename D>
HWY_INLINE Index countColumns(D d, const CountedSteps steps, double threshold, Index col, Index cols,
                              std::int64_t* valid, double* bounds)
{
    const hn::RebindToSigned<D> integers;
    constexpr Index width = hn::MaxLanes(D());
    for (; col + width <= cols; col += width) {
        auto count = hn::LoadU(integers, valid + col);
        auto bound = hn::LoadU(d, bounds + col);
        for (Index step = 0; step < CountedSteps::count; ++step) {
            const auto product = hn::Mul(hn::Set(d, steps.a[step]), hn::LoadU(d, steps.b[step] + col));
            const auto isValid = hn::Ge(product, hn::Set(d, threshold));
            count = hn::Sub(count, hn::BitCast(integers, hn::VecFromMask(d, isValid)));
            bound = hn::Add(bound, hn::IfThenZeroElse(isValid, product));
        }
        hn::StoreU(count, integers, valid + col);
        hn::StoreU(bound, d, bounds + col);
    }
    return col;
}

inline void countValid(const Grid<double>& a, const Grid<double>& b, double threshold, const Block& cells,
                       WorkloadMaps& maps)
{
    alignas(cacheLineBytes) std::array<std::array<std::int64_t, countedColumns>, countedRows> valid{};
    alignas(cacheLineBytes) std::array<std::array<double, countedColumns>, countedRows> bounds{};
    for (Index first = 0; first < a.cols(); first += CountedSteps::count) {
        for (Index row = 0; row < cells.rows; ++row) {
            CountedSteps steps;
            for (Index step = 0; step < CountedSteps::count; ++step) {
                const Index l = first + step;
                steps.a[step] = l < a.cols() ? a(cells.row + row, l) : 0.0;
                steps.b[step] = &b(std::min(l, a.cols() - 1), cells.col);
            }
            if (steps.a == decltype(steps.a){}) {
                continue;
            }
            const Index rest =
                countColumns(Tag<double>(), steps, threshold, 0, cells.cols, valid[row].data(), bounds[row].data());
            countColumns(hn::CappedTag<double, 1>(), steps, threshold, rest, cells.cols, valid[row].data(),
                         bounds[row].data());
        }
    }
    for (Index row = 0; row < cells.rows; ++row) {
        for (Index col = 0; col < cells.cols; ++col) {
            maps.workload(cells.row + row, cells.col + col) = static_cast<std::int32_t>(valid[row][col]);
            maps.bounds(cells.row + row, cells.col + col) = bounds[row][col];
        }
    }
}

} // namespace spamm::cpu::HWY_NAMESPACE
