#pragma once

#include "compute/lab/studies/advice.h"
#include "compute/lab/table.h"

namespace spamm {

/// The CSV of `spamm advise`.
Table candidatesTable(const Advice& advice);

} // namespace spamm
