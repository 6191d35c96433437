#pragma once

#include "compute/lab/json/json_place.h"
#include "compute/lab/record.h"

// The findings of those studies that have a schema, for whoever saves or exports them without knowing their types.
namespace spamm {

/// The request's study, or "thresholds" for an iteration that compares several.
std::string findingsNameOf(const Request& request);

bool hasSchema(std::string_view findingsName);

/// In reading, fills `findings` with the study's type.
void transferFindings(const JsonPlace& json, std::string_view findingsName, std::any& findings);

/// As `--csv` writes it. Throws InputError if they have no points.
Table csvOfFindings(std::string_view findingsName, const std::any& findings);

} // namespace spamm
