#pragma once

#include "compute/matrix/settings.h"

// Calls on complex matrices run on their real forms.
namespace spamm::engine {

/// Adds to each warning of the answer, and to a refusal, that it speaks of the real form.
Answer explainingRealForm(const std::function<Answer()>& call);

/// As multiply(), where either matrix is complex.
Answer complexProduct(const Matrix& a, const Matrix& b, const Settings& settings, const Progress& progress);

} // namespace spamm::engine
