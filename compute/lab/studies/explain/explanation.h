#pragma once

#include "compute/lab/studies/advise/advice.h"

namespace spamm {

/// One thing that is worth knowing about a product or an iteration.
struct Finding {
    std::string kind;
    std::string text;
    std::string command = {};                               ///< That acts on it, or empty.
    std::optional<ProblemSettings> settings = std::nullopt; ///< To try, at the explanation's aim. They are not saved.
    double weight = 1.0;                                    ///< The factor in time that is at stake.
};

/// Of the time of one product. The rest goes to the tile products.
struct TimeShares {
    double norms = 0.0;
    double selection = 0.0;
};

struct Explanation {
    Index validProducts = 0;
    double operations = 0.0; ///< Floating-point ones, in those.
    double denseOperations = 0.0;
    std::optional<double> errorRelative; ///< A probe's estimate.
    TimeShares shares;
    bool isSteady = true;
    double seconds = 0.0;
    double denseSeconds = 0.0;
    bool isDenseEstimated = false; ///< From the device's rate, since it would take long or does not fit.
    double aim = 0.0;              ///< The relative error at which other settings were compared.
    std::vector<Finding> findings; ///< The weightiest first.
};

inline void transfer(const JsonPlace& json, Explanation& explanation)
{
    transfer(json["valid_products"], explanation.validProducts); // The cut reports it.
    transfer(json.reported("operations"), explanation.operations);
    transfer(json.reported("dense_operations"), explanation.denseOperations);
    transfer(json.reported("error_relative", "relative error (estimate)"), explanation.errorRelative);
    transfer(json.reported("norms_share"), explanation.shares.norms);
    transfer(json.reported("selection_share"), explanation.shares.selection);
    transfer(json.reported("steady"), explanation.isSteady);
    transfer(json.reported("seconds", "time", Unit::Seconds), explanation.seconds);
    const char* denseLabel =
        explanation.isDenseEstimated ? "time of dense product (estimate)" : "time of dense product";
    transfer(json.reported("dense_seconds", denseLabel, Unit::Seconds), explanation.denseSeconds);
    transfer(json.reported("dense_estimated"), explanation.isDenseEstimated);
    transfer(json.reported("error_aim"), explanation.aim);
    transferEach(json.reported("findings"), explanation.findings, [](const JsonPlace& row, Finding& finding) {
        transfer(row.reported("kind"), finding.kind);
        transfer(row.reported("text", "finding", Unit::Prose), finding.text);
        transfer(row.reported("command", "command"), finding.command);
        transfer(row.reported("weight"), finding.weight);
    });
}

/// Times the request's product at this cut, and then other settings. `hear` gets what is known in between, and may be
/// empty.
Explanation explanationOf(Prepared& prepared, const Request& request, const CutSummary& cut,
                          const std::function<void(const Explanation&)>& hear, const Progress& progress);

} // namespace spamm
