#pragma once

#include "compute/solvers/overlap/conditioning.h"
#include "compute/solvers/stepper.h"

namespace spamm {

/// A matrix Z for which M = Zᵀ·S·Z ÷ scale is nearly I. Copies share their entries.
class Factor {
public:
    enum class Goal {
        AnyFactor,
        Root, ///< Errors turn Z away from the symmetric root, which no later step corrects. So all steps are strict.
    };

    /// The identity.
    Factor() = default;

    /// From a symmetric root whose last product had this threshold.
    Factor(DeviceResult root, double threshold);

    bool exists() const { return m_layout.rows > 0; }
    Index storedTiles() const { return m_figures.storedTiles; }

    /// These fetch it back if it is parked, and last until it is parked again.
    const DeviceMatrix* matrix() const;
    const DeviceMatrix* transposed() const;

    /// Lets it wait on the host, if that makes room on the device.
    void park(const Device& device);

    /// Without its small tiles.
    Factor roughCopy(const Stepper& stepper) const;

    /// The mean length of its rows, and so how much it magnifies an error that has no structure.
    double gain() const;

    /// Whether it was made at least about as strictly as this attempt would.
    bool serves(const ErrorBudget& budget, double weight) const;

    /// After S has changed, it is only a start.
    void markStale() { m_threshold = INFINITY; }

    /// A bound on the eigenvalues of M − I.
    double distanceFromGoal(const Conditioning& s, const Probes& probes) const;

    /// Repeats Z ← Z·p(M). Each step corrects the errors of those before, so only the last needs the threshold for
    /// `weight`. Returns whether it has converged. Throws InputError if S shows that it is not positive definite.
    bool refine(Stepper& stepper, Conditioning& s, double weight, Goal goal = Goal::AnyFactor);

private:
    struct Course;

    static Factor withTranspose(DeviceResult z, const Stepper& stepper, double weight);

    /// Z ← a·Z·(3·I − a²·M) ÷ 2. `gain` is by how much Z may magnify the errors of S·Z.
    bool step(Stepper& stepper, const Conditioning& s, double a, double weight, double gain, bool reachesResult);

    /// Corrects the course by what the probes show of M. Returns false if it has diverged.
    bool measure(Course& course, Conditioning& s, double goal, const Probes& probes) const;

    /// Tells it what Z shows of the smallest eigenvalue.
    void teach(Conditioning& s, const Probes& probes) const;

    /// M − I.
    Operator residual(const Conditioning& s) const;

    void fetchIfParked() const;

    MatrixLayout m_layout;
    ResultFigures m_figures;
    mutable std::shared_ptr<const DeviceMatrix> m_z;
    mutable std::shared_ptr<const DeviceMatrix> m_transposed;
    Device::Parked m_parked; ///< It stays once it is made, so that parking again costs nothing.
    const Device* m_parkedFrom = nullptr;
    double m_threshold = INFINITY;
};

} // namespace spamm
