#pragma once

#include "compute/lab/studies/study_list.h"

namespace spamm {

/// Throws InputError for all that can be refused without reading anything.
void validate(const Request& request);

/// The whole pipeline.
Record run(const Request& request, Preparation& preparation, const Progress& progress, const Listener& listener = {});

/// On a problem that was prepared for the request's settings. Studies that reach only the norm maps may run on it from
/// many threads at once, beside one of the others, unless their cut needs the matrices.
Record run(const Request& request, Prepared& prepared, const Progress& progress, const Listener& listener = {});

} // namespace spamm
