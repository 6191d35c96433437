#pragma once

#include "compute/cuda/cuda_device.h"
#include "tests/compute/solvers/iteration_fixture.h"
#include "tests/support/coarse_device.h"
#include "tests/support/gpu_absence.h"

#include <random>

namespace spamm::test {

inline constexpr int firstSeedOnGpu = 100;
inline constexpr int firstCoarseSeed = 1000;

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest's way to give a fixture a parameter
class RandomSystem : public Iterations, public testing::WithParamInterface<int> {
protected:
    void SetUp() override
    {
        if (GetParam() >= firstCoarseSeed) {
            device = std::make_shared<const CoarseDevice>();
            return;
        }
        try {
            device = GetParam() < firstSeedOnGpu ? device : makeCudaDevice();
        } catch (const DeviceError& error) {
            skipForLackOfGpu(error.what());
        }
    }

    /// Systems this small are not rounded to fp16 unless they ask for it.
    bool isCoarse() const { return GetParam() >= firstSeedOnGpu && GetParam() % 4 != 0; }

    Aim aimAt(double error) const
    {
        return isCoarse() ? Aim{.value = error, .precision = Precision::Mixed} : Aim{.value = error};
    }

    /// Mostly 32 on the GPU, where only that has mixed precision.
    TileSize anyTile()
    {
        const TileSize any = allTileSizes.at(random() % allTileSizes.size());
        return isCoarse() ? TileSize::T32 : any;
    }

    double between(double low, double high) { return std::uniform_real_distribution(low, high)(random); }
    double logBetween(double low, double high) { return std::exp(between(std::log(low), std::log(high))); }

    Matrix overlapOf(Index size, double condition)
    {
        // In real bases, few functions are nearly dependent.
        const double dependent = logBetween(0.003, 1.0);
        const double scale = logBetween(1e-3, 1e3);
        std::vector<double> eigenvalues{scale / condition, scale};
        while (std::ssize(eigenvalues) < size) {
            eigenvalues.push_back(
                scale / logBetween(1.0, between(0.0, 1.0) < dependent ? condition : std::min(condition, 5.0)));
        }
        return withEigenvalues(eigenvalues, 3, random());
    }

    /// In hartree or another unit, around any zero, and in half the cases with core levels far below.
    Matrix hamiltonianOf(Index size, Index occupied, double gap)
    {
        const double cores = between(-0.3, 0.3);
        std::vector<double> energies{0.0, gap};
        for (Index orbital = 1; orbital < size - 1; ++orbital) {
            const double below = between(0.0, 1.0) < cores ? between(10.0, 40.0) : between(0.0, 1.0);
            energies.push_back(orbital < occupied ? -below : gap + between(0.0, 2.0));
        }
        return scaled(shifted(withEigenvalues(energies, 4, random()), between(-3.0, 3.0)), logBetween(1e-3, 3e3));
    }

    /// Two bands around a gap of 1, and what the seed puts into that gap or far outside.
    std::vector<double> awkwardLevels(Index size, Index occupied)
    {
        std::vector<double> levels(size);
        for (Index orbital = 0; orbital < size; ++orbital) {
            levels[orbital] = (orbital < occupied ? -1 : 1) * between(0.5, 1.5);
        }
        double& homo = levels[occupied - 1];
        double& lumo = levels[occupied];
        switch (GetParam() % 5) {
        case 0: homo = between(0.3, 0.499); break;
        case 1: lumo = between(-0.499, -0.3); break;
        case 2: lumo = (homo = between(-0.4, 0.4)) + logBetween(1e-7, 1e-2); break;
        case 3: lumo = homo = between(-0.4, 0.4); break;
        default: levels.back() = logBetween(1e2, 1e6);
        }
        return levels;
    }

    static void expectEdges(const IterationOutcome& outcome, double homo, double lumo, double aim)
    {
        const OrbitalFigures found = outcome.orbitals.value_or(OrbitalFigures{});
        const double tolerance = (aim <= 1e-5 ? 0.05 : 0.5) * (lumo - homo);
        EXPECT_NEAR(found.homo.value_or(NAN), homo, tolerance);
        EXPECT_NEAR(found.lumo.value_or(NAN), lumo, tolerance);
    }

    std::mt19937_64 random{static_cast<std::uint64_t>(GetParam()) + 10'000ULL * GTEST_FLAG_GET(random_seed)};
};

} // namespace spamm::test
