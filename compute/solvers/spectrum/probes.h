#pragma once

#include "compute/device/device.h"

#include <cmath>
#include <functional>
#include <vector>

namespace spamm {

class Probes;

/// A number for the first half of the vectors, and one for the second. So one pass over a matrix serves two purposes.
struct Halves {
    // NOLINTNEXTLINE(misc-explicit-constructor): most factors are the same for both.
    constexpr Halves(double both) : first(both), second(both) {}
    constexpr Halves(double ofFirst, double ofSecond) : first(ofFirst), second(ofSecond) {}

    double first;
    double second;
};

enum class Columns { All, FirstHalf, SecondHalf };

/// DeviceVectors with the arithmetic of one long vector, or of two. Their memory goes back to the Probes that they came
/// from.
class Vectors {
public:
    Vectors(Vectors&&) noexcept = default;
    Vectors& operator=(Vectors&& other) noexcept;
    ~Vectors();

    Vectors copy() const { return scaled(1.0); }
    Vectors scaled(Halves factor) const;
    Halves dots(const Vectors& other) const;
    double dot(const Vectors& other) const;
    double norm() const;

    /// In standard errors: such a bound fails about once in 10,000 times, and then narrowly.
    static constexpr double sureEnough = 5.0;

    /// For a matrix times the probes: its Frobenius norm, raised by so many standard errors. Those follow from how much
    /// the vectors disagree, so they are large only for a matrix of low rank.
    double normBound(Columns columns = Columns::All, double standardErrors = sureEnough) const;

    /// this = keep·this + factor·other.
    void add(Halves factor, const Vectors& other, Halves keep = 1.0);
    void addProduct(double factor, const DeviceMatrix& matrix, const Vectors& other, double keep = 1.0);

    Grid<double> fetch() const { return m_entries->fetch(); }
    std::vector<double> rowLengths() const { return m_entries->rowLengths(); }

    /// factor·matrix·this.
    Vectors times(const DeviceMatrix& matrix, double factor) const;
    friend Vectors operator*(const DeviceMatrix& matrix, const Vectors& vectors) { return vectors.times(matrix, 1.0); }

private:
    friend class Probes;

    /// With any entries.
    explicit Vectors(const Probes& probes);

    const Probes* m_probes;
    std::unique_ptr<DeviceVectors> m_entries;
};

/// A matrix that is known by what it does to vectors.
using Operator = std::function<Vectors(const Vectors&)>;

/// The matrix must outlive it.
Operator operatorOf(const DeviceMatrix& matrix);

/// From a bound on the error of a result to one on its relative error. The exact result may be the smaller one.
inline double relativeBound(double error, const DeviceResult& result)
{
    return error < result.figures.norm ? error / (result.figures.norm - error) : INFINITY;
}

/// Gaussian vectors G, through which a matrix is examined without forming it: ‖M·G‖ estimates its Frobenius norm, and
/// G·M·G its trace. It must outlive all Vectors that are made from them.
class Probes {
public:
    /// The squared overlap of a given unit vector with G, or with one half of G, is below these once in 10⁷ times. Its
    /// mean is 1, or a half.
    static constexpr double leastOverlap = 0.17;
    static constexpr double leastOverlapOfHalf = 0.03;

    Probes(const Device& device, Index rows, const Progress& progress);
    Probes(const Probes&) = delete;
    Probes& operator=(const Probes&) = delete;
    ~Probes() = default;

    Index rows() const { return m_rows; }
    const Vectors& gaussian() const { return m_gaussian; }
    Vectors vectorsOf(const Grid<double>& entries) const;

private:
    friend class Vectors;

    const Device& m_device;
    Index m_rows;
    Progress m_progress;
    mutable std::vector<std::unique_ptr<DeviceVectors>> m_spare; ///< With the capacity for all that were ever made.
    mutable std::size_t m_made = 0;
    Vectors m_gaussian;
};

} // namespace spamm
