#pragma once

#include "compute/matrix/device.h"

#include <functional>
#include <vector>

namespace spamm {

class Probes;

/// DeviceVectors with the arithmetic of one long vector. Their memory goes back to the Probes that they came from.
class Vectors {
public:
    Vectors(Vectors&&) noexcept = default;
    Vectors& operator=(Vectors&& other) noexcept;
    ~Vectors();

    Vectors scaled(double factor) const;
    double dot(const Vectors& other) const { return m_entries->dot(*other.m_entries); }
    double norm() const;

    /// this = keep·this + factor·other.
    void add(double factor, const Vectors& other, double keep = 1.0);
    void addProduct(double factor, const DeviceMatrix& matrix, const Vectors& other, double keep = 1.0);

    friend Vectors operator*(const DeviceMatrix& matrix, const Vectors& vectors);

private:
    friend class Probes;

    /// With any entries.
    explicit Vectors(Probes& probes);

    Probes* m_probes;
    std::unique_ptr<DeviceVectors> m_entries;
};

/// A matrix that is known by what it does to vectors.
using Operator = std::function<Vectors(const Vectors&)>;

/// Gaussian vectors G, through which a matrix is examined without forming it: ‖M·G‖ estimates its Frobenius norm, and
/// G·M·G its trace. It must outlive all Vectors that are made from them.
class Probes {
public:
    Probes(const Device& device, Index rows, const Progress& progress);
    Probes(const Probes&) = delete;
    Probes& operator=(const Probes&) = delete;
    ~Probes() = default;

    const Vectors& gaussian() const { return m_gaussian; }

private:
    friend class Vectors;

    const Device& m_device;
    Index m_rows;
    Progress m_progress;
    std::vector<std::unique_ptr<DeviceVectors>> m_spare; ///< With the capacity for all that were ever made.
    std::size_t m_made = 0;
    Vectors m_gaussian;
};

} // namespace spamm
