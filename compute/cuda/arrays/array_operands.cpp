#include "compute/cuda/arrays/array_operands.h"

#include "compute/cuda/kernels/transfer/arrays.h"

#include <bit>

namespace spamm::cuda {
namespace {

/// Every quarter has its own slot, so that nothing need be counted first.
void prepareOperand(const GpuArray& array, const ArrayProduct& product, bool mayBorrow, PatchMatrix& matrix)
{
    const Index patchRows = ceilDiv(array.rows, patchEdge);
    matrix.shape = {array.rows, array.cols, product.tile, product.precision};
    matrix.patchCount = patchRows * ceilDiv(array.cols, patchEdge);
    matrix.slots = 4 * matrix.patchCount;
    if (matrix.slots > mostSlots) {
        throw MemoryError("the array has more quarters than the GPU back end can count");
    }
    matrix.borrowed = mayBorrow ? borrowedAs(product.precision, array) : std::nullopt;
    matrix.entries.reserve(matrix.borrowed ? 0 : matrix.slots * matrix.slotBytes());
    matrix.patchRows.reserve(patchRows);
    matrix.patches.reserve(matrix.patchCount);
    matrix.norms.reserve(matrix.patchCount * tilesPerPatch(product.tile));
    matrix.unevenTiles.reserve(matrix.patchCount);
}

} // namespace

std::optional<BorrowedEntries> borrowedAs(Precision precision, const GpuArray& array)
{
    constexpr Index packetBytes = 16;
    const Index perPacket = packetBytes / inputBytes(precision);
    const bool hasRowsOfPackets = array.colStride == 1 && array.rowStride >= array.cols &&
                                  array.rowStride % perPacket == 0 && array.cols % perPacket == 0 &&
                                  reinterpret_cast<std::uintptr_t>(array.first) % packetBytes == 0;
    const auto quartersAlong = [](Index side) { return 2 * ceilDiv(side, patchEdge); };
    const auto slotShift = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(quartersAlong(array.cols) - 1)));
    const bool canBeCounted =
        quartersAlong(array.rows) << slotShift <= mostSlots && array.rowStride <= std::numeric_limits<int>::max();
    if (array.type != (precision == Precision::Tf32 ? Precision::Fp32 : precision) || !hasRowsOfPackets ||
        !canBeCounted) {
        return std::nullopt;
    }
    return BorrowedEntries{
        static_cast<std::byte*>(array.first),
        {static_cast<int>(array.rows), static_cast<int>(array.cols), static_cast<int>(array.rowStride), slotShift}};
}

void ArrayOperands::prepare(const ArrayProduct& product, bool mayBorrow)
{
    m_product = product;
    prepareOperand(product.a, product, mayBorrow, m_a);
    if (&b() == &m_b) {
        prepareOperand(product.b, product, mayBorrow, m_b);
    }
}

void ArrayOperands::queueLoading() const
{
    cudaStream_t stream = streamOf(m_product.a);
    check(cudaMemsetAsync(m_statistics.data(), 0, m_statistics.bytes(), stream));
    const NormJob ofA = queueEntries(m_product.a, m_a, &m_statistics.data()->ofA);
    const NormJob ofB = &b() == &m_b ? queueEntries(m_product.b, m_b, &m_statistics.data()->ofB) : NormJob{};
    if (a().borrowed.has_value() == b().borrowed.has_value()) {
        launchNorms(ofA, ofB, m_product.tile, m_product.precision, stream);
    } else {
        launchNorms(ofA, {}, m_product.tile, m_product.precision, stream);
        launchNorms(ofB, {}, m_product.tile, m_product.precision, stream);
    }
}

NormJob ArrayOperands::queueEntries(const GpuArray& array, const PatchMatrix& matrix, EntryStatistics* statistics) const
{
    if (!matrix.borrowed) {
        launchPack(array, matrix.view(), m_product.tile, m_product.precision, statistics, streamOf(array));
    }
    return {matrix.view(), 0, &statistics->uneven, &statistics->largest};
}

void ArrayOperands::queueFetchingStatistics() const
{
    launchLargestProduct(a().view(), b().view(), m_product.tile, &m_statistics.data()->largestProduct,
                         streamOf(m_product.a));
    check(cudaMemcpyAsync(m_found.data(), m_statistics.data(), m_statistics.bytes(), cudaMemcpyDeviceToHost,
                          streamOf(m_product.a)));
}

FlushedEntries ArrayOperands::takeStatistics()
{
    const Statistics& found = *m_found.data();
    m_a.largestEntry = found.ofA.largest;
    m_b.largestEntry = found.ofB.largest;
    if (m_product.precision == Precision::Fp32) {
        m_a.uneven = found.ofA.uneven;
        m_b.uneven = found.ofB.uneven;
    }
    return {static_cast<Index>(found.ofA.flushed), static_cast<Index>(found.ofB.flushed)};
}

Premise ArrayOperands::premise() const
{
    if (m_product.precision != Precision::Fp32) {
        return {};
    }
    return {&m_statistics.data()->ofA.uneven, &m_statistics.data()->ofB.uneven, fewUnevenTiles(a().shape, b().shape),
            evennessOf(a(), b())};
}

bool ArrayOperands::confirms(const Premise& premise) const
{
    return premise.ofA == nullptr || premise.holdsFor(m_found.data()->ofA.uneven, m_found.data()->ofB.uneven);
}

} // namespace spamm::cuda
