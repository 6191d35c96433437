#pragma once

#include "compute/solvers/spectrum/probes.h"

#include <optional>

namespace spamm {

/// Where the outermost eigenvalue lies, at one end of a spectrum.
struct SpectrumEnd {
    double seen = 0.0;  ///< Some eigenvalue lies at least this far out.
    double bound = 0.0; ///< None lies beyond this.

    double doubt() const { return std::abs(bound - seen); }
};

/// The recurrence of the orthonormal polynomials for the eigenvalues, each weighted with its share of the start vector.
struct Tridiagonal {
    std::vector<double> diagonal;
    std::vector<double> beside; ///< As many: the last is the length of what is left over.

    /// It has every distinct eigenvalue, and takes no more steps.
    bool isComplete() const { return !beside.empty() && beside.back() == 0.0; }

    /// For eigenvectors that each have at least this share of the start vector.
    SpectrumEnd top(double leastShare) const;
    SpectrumEnd bottom(double leastShare) const;
};

/// The Lanczos process for a symmetric operator. All the vectors count as one long one, in which no eigenvector can
/// hide.
class Lanczos {
public:
    enum class Runs {
        One,
        OneForEachHalf, ///< The operator may then differ between the halves.
    };

    Lanczos(Operator matrix, const Vectors& start, Runs runs = Runs::One);

    void step();

    /// One step, or a sixteenth more than so far: a look at the ends takes time in proportion to the steps.
    void advance();

    Index steps() const { return m_steps; }
    const Tridiagonal& first() const { return m_first; }
    const Tridiagonal& second() const { return m_second; }

private:
    Halves dotsOf(const Vectors& one, const Vectors& other) const;
    Vectors normalised(const Vectors& vectors, Halves squaredLengths) const;

    Operator m_matrix;
    Runs m_runs;
    Vectors m_current;
    std::optional<Vectors> m_previous;
    Index m_steps = 0;
    Tridiagonal m_first;
    Tridiagonal m_second;
};

/// For a matrix that is not negative: a bound that is at most a fifth too high.
double largestEigenvalueBound(const Operator& matrix, const Probes& probes);

/// A bound on the magnitude of a small symmetric matrix's eigenvalues. It is close unless it is tiny.
double spectralNormBound(const Operator& matrix, const Vectors& timesProbes, const Probes& probes, double tiny = 0.01);

} // namespace spamm
