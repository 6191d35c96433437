#include "compute/cpu/input_matrix.h"

#include "compute/core/parallel.h"
#include "compute/cpu/blocks.h"
#include "compute/cpu/kernels.h"

#include <bit>
#include <cmath>

namespace spamm::cpu {
namespace {

bool takes16Bits(Precision precision)
{
    return inputBytes(precision) == sizeof(std::uint16_t);
}

std::uint16_t bf16BitsOf(double rounded)
{
    return static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(static_cast<float>(rounded)) >> 16U);
}

std::uint16_t fp16BitsOf(double rounded)
{
    constexpr std::uint32_t biasDifference = 127 - 15;
    const auto size = static_cast<float>(std::abs(rounded));
    const std::uint32_t magnitude = size < 0x1p-14F
                                        ? static_cast<std::uint32_t>(size * 0x1p24F)
                                        : (std::bit_cast<std::uint32_t>(size) >> 13U) - (biasDifference << 10U);
    return static_cast<std::uint16_t>(magnitude | (std::signbit(rounded) ? 0x8000U : 0U));
}

template <typename Stored, typename Convert>
void storeIn(HostMatrix<Stored>& matrix, const View<double>& rounded, Index row, Index col, const Convert& convert)
{
    for (Index line = 0; line < rounded.rows; ++line) {
        const double* first = rounded.first + line * rounded.stride;
        std::transform(first, first + rounded.cols, matrix.at(row + line, col), convert);
    }
}

} // namespace

template <typename Real>
InputMatrix<Real>::InputMatrix(Index rows, Index cols, Precision precision)
    : m_precision(precision),
      m_entries(takes16Bits(precision) ? Entries(Halves(rows, cols)) : Entries(HostMatrix<Real>(rows, cols)))
{
}

template <typename Real>
Index InputMatrix<Real>::bytesFor(Index rows, Index cols, Precision precision)
{
    return takes16Bits(precision) ? Halves::bytesFor(rows, cols) : HostMatrix<Real>::bytesFor(rows, cols);
}

template <typename Real>
Index InputMatrix<Real>::rows() const
{
    return std::visit([](const auto& entries) { return entries.rows(); }, m_entries);
}

template <typename Real>
Index InputMatrix<Real>::cols() const
{
    return std::visit([](const auto& entries) { return entries.cols(); }, m_entries);
}

template <typename Real>
void InputMatrix<Real>::store(const View<double>& rounded, Index row, Index col)
{
    if (m_precision == Precision::Fp16) {
        storeIn(std::get<Halves>(m_entries), rounded, row, col, [](double entry) { return fp16BitsOf(entry); });
    } else if (m_precision == Precision::Bf16) {
        storeIn(std::get<Halves>(m_entries), rounded, row, col, [](double entry) { return bf16BitsOf(entry); });
    } else {
        storeIn(std::get<HostMatrix<Real>>(m_entries), rounded, row, col,
                [](double entry) { return static_cast<Real>(entry); });
    }
}

template <typename Real>
View<Real> InputMatrix<Real>::view(const Block& block, HostMatrix<Real>& scratch) const
{
    if (wide()) {
        return wide()->view(block);
    }
    const View<std::uint16_t> halves = std::get<Halves>(m_entries).view(block);
    widen(halves, scratch.at(0, 0), scratch.stride());
    return scratch.view({0, 0, halves.rows, halves.cols});
}

template <typename Real>
HostMatrix<Real> InputMatrix<Real>::widened(const Progress& progress) const
{
    constexpr Index pieceEdge = 512;
    HostMatrix<Real> copy(rows(), cols());
    const Blocks pieces(copy.rows(), copy.paddedCols(), pieceEdge, pieceEdge);
    parallelFor(pieces.count(), progress.silent(), {}, [&](Index number) {
        const Block piece = pieces[number];
        widen(std::get<Halves>(m_entries).view(piece), copy.at(piece.row, piece.col), copy.stride());
    });
    return copy;
}

template <typename Real>
void InputMatrix<Real>::widen(const View<std::uint16_t>& halves, Real* out, Index stride) const
{
    if constexpr (std::is_same_v<Real, float>) {
        (m_precision == Precision::Fp16 ? kernels().widenFp16 : kernels().widenBf16)(halves, out, stride);
    }
}

template <typename Real>
View<std::byte> InputMatrix<Real>::bytes(const Block& block) const
{
    return std::visit(
        [&]<typename Stored>(const HostMatrix<Stored>& entries) {
            constexpr Index size = sizeof(Stored);
            const View<Stored> inside = entries.view(block);
            return View<std::byte>{reinterpret_cast<const std::byte*>(inside.first), inside.stride * size, inside.rows,
                                   inside.cols * size};
        },
        m_entries);
}

template class InputMatrix<float>;
template class InputMatrix<double>;

} // namespace spamm::cpu
