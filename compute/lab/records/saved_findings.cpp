#include "compute/lab/records/saved_findings.h"

#include "compute/lab/studies/explain/explanation.h"
#include "compute/lab/studies/iterations/threshold_sweep.h"
#include "compute/lab/studies/scale/scaling.h"
#include "compute/lab/studies/sweep/sweep.h"
#include "compute/lab/studies/truncate/truncation.h"

namespace spamm {
namespace {

struct Schema {
    void (*pass)(const JsonPlace&, std::any&);
    Table (*csv)(const std::any&);
};

template <typename Findings>
Schema schemaOf()
{
    return {[](const JsonPlace& json, std::any& findings) {
                transfer(json, json.isRead() ? findings.emplace<Findings>() : std::any_cast<Findings&>(findings));
            },
            [](const std::any& findings) { return csvOf(std::any_cast<const Findings&>(findings)); }};
}

const std::map<std::string_view, Schema>& schemas()
{
    static const std::map<std::string_view, Schema> all{{"sweep", schemaOf<Sweep>()},
                                                        {"bench", schemaOf<Benchmark>()},
                                                        {"advise", schemaOf<Advice>()},
                                                        {"explain", schemaOf<Explanation>()},
                                                        {"scale", schemaOf<Scaling>()},
                                                        {"truncate", schemaOf<TruncationStudy>()},
                                                        {"thresholds", schemaOf<ThresholdSweep>()}};
    return all;
}

} // namespace

std::string findingsNameOf(const Request& request)
{
    return request.parameters.contains("thresholds") ? "thresholds" : request.study;
}

bool hasSchema(std::string_view findingsName)
{
    return schemas().contains(findingsName);
}

void transferFindings(const JsonPlace& json, std::string_view findingsName, std::any& findings)
{
    schemas().at(findingsName).pass(json, findings);
}

Table csvOfFindings(std::string_view findingsName, const std::any& findings)
{
    return schemas().at(findingsName).csv(findings);
}

} // namespace spamm
