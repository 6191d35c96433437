#include "compute/matrix/permuted_source.h"

#include "compute/matrix/sparse_source.h"

#include <algorithm>
#include <numeric>

namespace spamm {
namespace {

class PermutedView final : public MatrixSource {
public:
    PermutedView(SourcePtr source, Permutation permutation)
        : MatrixSource(source->name(), source->rows(), source->cols()),
          m_source(std::move(source)),
          m_permutation(std::move(permutation))
    {
    }

    void read(const Block& block, double* out, Index stride) const override
    {
        const std::span<const Index> wanted = std::span(m_permutation).subspan(block.col, block.cols);
        const Plan plan = planFor(wanted);
        std::vector<double> fetched(plan.length);
        for (Index row = 0; row < block.rows; ++row) {
            double* next = fetched.data();
            for (const Stretch& stretch : plan.stretches) {
                m_source->read({m_permutation[block.row + row], stretch.first, 1, stretch.length}, next,
                               stretch.length);
                next += stretch.length;
            }
            std::ranges::transform(plan.places, out + row * stride, [&](Index place) { return fetched[place]; });
        }
    }

private:
    struct Stretch {
        Index first = 0;
        Index length = 0;
    };

    /// Which stretches of a row to fetch, end to end, and where each wanted column then lies.
    struct Plan {
        std::vector<Stretch> stretches;
        std::vector<Index> places;
        Index length = 0;
    };

    static Plan planFor(std::span<const Index> wanted)
    {
        // Reading through a gap this small costs less than another call.
        constexpr Index widestGap = 8;
        Permutation ascending = identityPermutation(std::ssize(wanted));
        std::ranges::sort(ascending, {}, [&](Index at) { return wanted[at]; });
        Plan plan{{}, std::vector<Index>(wanted.size())};
        Index end = 0;
        for (const Index at : ascending) {
            if (plan.stretches.empty() || wanted[at] > end + widestGap) {
                plan.stretches.push_back({wanted[at], 0});
                end = wanted[at];
            }
            const Index added = wanted[at] + 1 - end;
            end += added;
            plan.stretches.back().length += added;
            plan.length += added;
            plan.places[at] = plan.length - 1;
        }
        return plan;
    }

    SourcePtr m_source;
    Permutation m_permutation;
};

SourcePtr permutedCopy(const SparseSource& source, const Permutation& permutation, const Progress& progress)
{
    const Permutation placeOf = inverseOf(permutation);
    std::vector<SparseEntry> entries;
    entries.reserve(source.entries().count());
    for (Index row = 0; row < source.rows(); ++row) {
        progress.throwIfStopped();
        const SparseRow old = source.entries().row(permutation[row]);
        for (std::size_t at = 0; at < old.cols.size(); ++at) {
            entries.push_back(
                {static_cast<std::int32_t>(row), static_cast<std::int32_t>(placeOf[old.cols[at]]), old.values[at]});
        }
    }
    return std::make_shared<const SparseSource>(source.name(), source.rows(), source.cols(), entries, Symmetry::General,
                                                progress);
}

} // namespace

Permutation identityPermutation(Index size)
{
    Permutation permutation(size);
    std::iota(permutation.begin(), permutation.end(), 0);
    return permutation;
}

Permutation inverseOf(const Permutation& permutation)
{
    Permutation inverse(permutation.size());
    for (Index place = 0; place < std::ssize(permutation); ++place) {
        inverse[permutation[place]] = place;
    }
    return inverse;
}

SourcePtr permuted(const SourcePtr& source, const Permutation& permutation, const Progress& progress)
{
    if (std::ranges::is_sorted(permutation)) {
        return source;
    }
    if (const auto* sparse = dynamic_cast<const SparseSource*>(source.get())) {
        return permutedCopy(*sparse, permutation, progress);
    }
    return std::make_shared<const PermutedView>(source, permutation);
}

} // namespace spamm
