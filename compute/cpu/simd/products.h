// Part of kernels.cpp, which includes it once for each instruction set.

namespace spamm::cpu::HWY_NAMESPACE {

/// Rows × Vectors sums of one strip of a tile, kept in registers.
template <typename Real, Index Rows, Index Vectors, bool InPlace>
class RegisterBlock {
public:
    static constexpr Index width = Vectors * lanes<Real>;

    /// Adds the run's products to the rows from `row` on, and the columns from `col` on.
    static HWY_NOINLINE void add(const Run<Real>& run, const TilesBySteps& ofB, Index anyEdge, Index row, Index col,
                                 Lookahead& lookahead)
    {
        const Index edge = InPlace ? rowPadding : anyEdge;
        Sums sums;
        forEachSum([&](Index r, Index v) HWY_ATTR { sums[r][v] = hn::Zero(Tag<Real>()); });
        Real* out = run.sum + row * edge + col;
        Index rowsFetched = 0;
        const std::byte* const* lines = lookahead.next;
        for (std::uint32_t steps = run.steps; steps != 0; steps &= steps - 1) {
            const int step = std::countr_zero(steps);
            const Real* a = reinterpret_cast<const Real*>((*run.ofA)[step]) + row * strideOfA;
            const Real* b = reinterpret_cast<const Real*>(ofB[step]) + (InPlace ? col : col * packedRowStride);
            for (const Real* end = a + edge; a != end; a += unrolled, b += unrolled * strideOfB) {
                if (rowsFetched < Rows) { // Asking for all at once would stall the loads behind them.
                    fetchRow(out + rowsFetched++ * edge);
                }
                addUnrolled(a, b, *lines++, sums);
            }
        }
        lookahead.next = std::min(lines, lookahead.end);

        if (!run.startsSum) {
            forEachSum([&](Index r, Index v) HWY_ATTR {
                sums[r][v] = hn::Add(sums[r][v], hn::Load(Tag<Real>(), out + r * edge + v * lanes<Real>));
            });
        }
        forEachSum([&](Index r, Index v)
                       HWY_ATTR { hn::Store(sums[r][v], Tag<Real>(), out + r * edge + v * lanes<Real>); });
    }

private:
    using Sums = std::array<std::array<Vector<Real>, Vectors>, Rows>;

    static constexpr Index strideOfA = InPlace ? rowPadding : packedRowStride;
    static constexpr Index strideOfB = InPlace ? rowPadding : width;
    static constexpr Index unrolled = 16;
    static constexpr Index perLine = cacheLineBytes / sizeof(Real);

    template <typename Visit>
    static HWY_INLINE void forEachSum(const Visit& visit)
    {
#pragma GCC unroll 32
        for (Index at = 0; at < Rows * Vectors; ++at) {
            visit(at / Vectors, at % Vectors);
        }
    }

    static HWY_INLINE void fetchRow(const Real* row)
    {
        for (Index col = 0; col < width; col += perLine) {
            __builtin_prefetch(row + col);
        }
    }

    /// Spread over the arithmetic, it fetches `far` into the second-level cache, and the next rows of A into the first.
    static HWY_INLINE void addUnrolled(const Real* a, const Real* b, const std::byte* far, Sums& sums)
    {
#pragma GCC unroll 16
        for (Index k = 0; k < unrolled; ++k) {
            if (constexpr Index every = unrolled / Lookahead::linesEach; k % every == 0) {
                __builtin_prefetch(far + k / every * cacheLineBytes, 0, 2);
            }
            if (const Index r = k % perLine; r < Rows) {
                __builtin_prefetch(a + (Rows + r) * strideOfA + (k - r));
            }
            addOuterProduct(a + k, b + k * strideOfB, sums);
            asm volatile("" ::: "memory"); // Or the compiler gathers the fetches at the start, where they stall.
        }
    }

    static HWY_INLINE void addOuterProduct(const Real* a, const Real* b, Sums& sums)
    {
        const Tag<Real> d;
        forEachSum([&](Index r, Index v) HWY_ATTR {
            sums[r][v] = hn::MulAdd(hn::Set(d, a[r * strideOfA]), hn::Load(d, b + v * lanes<Real>), sums[r][v]);
        });
    }
};

/// One strip of B stays in the first-level cache while the rows of A pass by it.
template <typename Real, Index Vectors, bool InPlace = false>
void addStrips(std::span<const Run<Real>> runs, const TilesBySteps& ofB, Index edge, Lookahead& lookahead)
{
    for (Index col = 0; col < edge; col += Vectors * lanes<Real>) {
        for (const Run<Real>& run : runs) {
            for (Index row = 0; row < edge; row += 16) {
                if constexpr (Vectors < widestStrip) {
                    RegisterBlock<Real, 8, Vectors, InPlace>::add(run, ofB, edge, row, col, lookahead);
                    RegisterBlock<Real, 8, Vectors, InPlace>::add(run, ofB, edge, row + 8, col, lookahead);
                } else {
                    RegisterBlock<Real, 6, Vectors, InPlace>::add(run, ofB, edge, row, col, lookahead);
                    RegisterBlock<Real, 5, Vectors, InPlace>::add(run, ofB, edge, row + 6, col, lookahead);
                    RegisterBlock<Real, 5, Vectors, InPlace>::add(run, ofB, edge, row + 11, col, lookahead);
                }
            }
        }
    }
}

template <typename Real>
void addProducts(std::span<const Run<Real>> runs, const TilesBySteps& ofB, Index edge, Lookahead& lookahead)
{
    if (stripWidth<Real>(edge) == lanes<Real>) {
        addStrips<Real, 1>(runs, ofB, edge, lookahead);
    } else if (stripWidth<Real>(edge) == 2 * lanes<Real>) {
        addStrips<Real, 2>(runs, ofB, edge, lookahead);
    } else {
        addStrips<Real, widestStrip>(runs, ofB, edge, lookahead);
    }
}

template <typename Real>
void addProductsInPlace(std::span<const Run<Real>> runs, const TilesBySteps& ofB, Lookahead& lookahead)
{
    addStrips<Real, stripWidth<Real>(rowPadding) / lanes<Real>, true>(runs, ofB, rowPadding, lookahead);
}

} // namespace spamm::cpu::HWY_NAMESPACE
