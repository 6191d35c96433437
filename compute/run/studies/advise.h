#pragma once

#include "compute/run/table.h"
#include "compute/studies/advice.h"

namespace spamm {

/// The CSV of `spamm advise`.
Table candidatesTable(const Advice& advice);

} // namespace spamm
