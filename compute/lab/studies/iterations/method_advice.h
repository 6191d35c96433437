#pragma once

#include "compute/lab/studies/study_list.h"

// What `advise` does for a density matrix.
namespace spamm {

/// The occupied orbitals or the chemical potential, and the temperature.
std::vector<Parameter> fillingParameters();

/// Times the products once, and holds them against what the eigensolver is expected to take. The request has some of
/// those parameters, and a relative error as its cut.
void adviseOnMethod(const Prepared& prepared, Record& record, const Progress& progress);

} // namespace spamm
