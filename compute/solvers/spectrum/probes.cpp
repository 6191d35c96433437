#include "compute/solvers/spectrum/probes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace spamm {
namespace {

constexpr std::size_t vectorsInHalf = DeviceVectors::count / 2;

DeviceVectors::PerVector perVector(Halves halves)
{
    DeviceVectors::PerVector each{};
    std::fill_n(std::fill_n(each.begin(), vectorsInHalf, halves.first), vectorsInHalf, halves.second);
    return each;
}

} // namespace

Vectors::Vectors(const Probes& probes) : m_probes(&probes)
{
    if (probes.m_spare.empty()) {
        probes.m_spare.reserve(++probes.m_made);
        m_entries = probes.m_device.vectors(probes.m_rows);
    } else {
        m_entries = std::move(probes.m_spare.back());
        probes.m_spare.pop_back();
    }
}

Vectors& Vectors::operator=(Vectors&& other) noexcept
{
    std::swap(m_probes, other.m_probes);
    std::swap(m_entries, other.m_entries);
    return *this;
}

Vectors::~Vectors()
{
    if (m_entries) {
        m_probes->m_spare.push_back(std::move(m_entries));
    }
}

Vectors Vectors::scaled(Halves factor) const
{
    Vectors result(*m_probes);
    result.add(factor, *this, 0.0);
    return result;
}

Halves Vectors::dots(const Vectors& other) const
{
    const DeviceVectors::PerVector each = m_entries->dots(*other.m_entries);
    return {std::reduce(each.begin(), each.begin() + vectorsInHalf),
            std::reduce(each.begin() + vectorsInHalf, each.end())};
}

double Vectors::dot(const Vectors& other) const
{
    const Halves halves = dots(other);
    return halves.first + halves.second;
}

double Vectors::norm() const
{
    return std::sqrt(dot(*this));
}

double Vectors::normBound(Columns columns, double standardErrors) const
{
    const DeviceVectors::PerVector all = m_entries->dots(*m_entries);
    const std::span<const double> squares = std::span(all).subspan(
        columns == Columns::SecondHalf ? vectorsInHalf : 0, columns == Columns::All ? all.size() : vectorsInHalf);
    const auto count = static_cast<double>(squares.size());
    const double mean = std::reduce(squares.begin(), squares.end()) / count;
    if (mean == 0.0) {
        return 0.0;
    }
    double variance = 0.0; // Over the squared mean. It is 2 for rank 1, and less for any other.
    for (const double square : squares) {
        variance += std::pow(square / mean - 1.0, 2) / (count - 1);
    }
    // The mean is nearly a χ² variable, whose cube root is nearly normal (Wilson and Hilferty, 1931).
    const double ofCubeRoot = std::min(variance, 2.0) / (9 * count);
    const double leastShare = std::pow(1.0 - ofCubeRoot - standardErrors * std::sqrt(ofCubeRoot), 3);
    return std::sqrt(DeviceVectors::count * mean / leastShare);
}

void Vectors::add(Halves factor, const Vectors& other, Halves keep)
{
    m_entries->add(perVector(keep), perVector(factor), *other.m_entries);
}

void Vectors::addProduct(double factor, const DeviceMatrix& matrix, const Vectors& other, double keep)
{
    m_entries->addProduct(keep, factor, matrix, *other.m_entries, m_probes->m_progress);
}

Vectors Vectors::times(const DeviceMatrix& matrix, double factor) const
{
    Vectors result(*m_probes);
    result.addProduct(factor, matrix, *this, 0.0);
    return result;
}

Operator operatorOf(const DeviceMatrix& matrix)
{
    return [&matrix](const Vectors& vectors) { return matrix * vectors; };
}

Probes::Probes(const Device& device, Index rows, const Progress& progress)
    : m_device(device), m_rows(rows), m_progress(progress.silent()), m_gaussian(*this)
{
    m_gaussian.m_entries->randomise();
    m_gaussian = m_gaussian.scaled(1.0 / std::sqrt(DeviceVectors::count));
}

Vectors Probes::vectorsOf(const Grid<double>& entries) const
{
    Vectors vectors(*this);
    vectors.m_entries->store(entries);
    return vectors;
}

} // namespace spamm
