#include "compute/algorithms/probes.h"

#include <cmath>

namespace spamm {

Vectors::Vectors(Probes& probes) : m_probes(&probes)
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

Vectors Vectors::scaled(double factor) const
{
    Vectors result(*m_probes);
    result.add(factor, *this, 0.0);
    return result;
}

double Vectors::norm() const
{
    return std::sqrt(dot(*this));
}

void Vectors::add(double factor, const Vectors& other, double keep)
{
    m_entries->add(keep, factor, *other.m_entries);
}

void Vectors::addProduct(double factor, const DeviceMatrix& matrix, const Vectors& other, double keep)
{
    m_entries->addProduct(keep, factor, matrix, *other.m_entries, m_probes->m_progress);
}

Vectors operator*(const DeviceMatrix& matrix, const Vectors& vectors)
{
    Vectors result(*vectors.m_probes);
    result.addProduct(1.0, matrix, vectors, 0.0);
    return result;
}

Probes::Probes(const Device& device, Index rows, const Progress& progress)
    : m_device(device), m_rows(rows), m_progress(progress.silent()), m_gaussian(*this)
{
    m_gaussian.m_entries->store(gaussianVectors(rows));
    m_gaussian = m_gaussian.scaled(1.0 / std::sqrt(DeviceVectors::count));
}

} // namespace spamm
