#pragma once

#include "compute/io/report/report.h"
#include "compute/solvers/experience.h"

namespace spamm {

enum class Method { Auto, Spamm, Dense };

std::string_view nameOf(Method method);

/// Throws InputError, listing the names, for any other text.
Method parseMethod(std::string_view name);

Fields methodFields(Method method, const std::string& reason);

struct ChosenDensity {
    IterationOutcome outcome;
    Method method = Method::Spamm; ///< Never Auto.
    std::string reason;
};

/// By either method, as densityMatrix() does. Auto counts work, and prices it at the rates of forecast.h.
ChosenDensity densityBy(Method method, const Device& device, const Orbitals& orbitals, const Aim& aim,
                        Experience& experience, const Progress& progress);

} // namespace spamm
