#include "compute/lab/studies/iterations/method_advice.h"

#include "compute/lab/arguments/command_text.h"
#include "compute/solvers/dense/forecast.h"

#include <cmath>

namespace spamm {

void adviseOnMethod(const Prepared& prepared, Record& record, const Progress& progress)
{
    if (record.request.wanted.forRecord) {
        throw InputError("advice on a density matrix has no record; take that of the density command");
    }
    Record trial;
    Request& density = trial.request;
    density = {.study = "density",
               .problem = record.request.problem,
               .parameters = record.request.parameters,
               .method = Method::Spamm};
    density.parameters["error"] = {record.request.cut.value_or(Cut()).value};
    const StudyDefinition& study = studyNamed(density.study);
    study.check(density);
    const DevicePtr& device = prepared.analysis()->sharedDevice();
    ratesFor(*device, INFINITY);
    study.runWithoutMaps(device, prepared.operands(), trial, progress);

    const std::string json = jsonOf(trial);
    const double ofProducts = figureIn(json, "seconds");
    density.method = ofProducts < figureIn(json, "expected_dense_seconds") ? Method::Spamm : Method::Dense;
    for (const char* key : {"fock", "overlap", "n", "backend", "device", "error_aim", "seconds",
                            "expected_dense_seconds", "break_even_rows", "rates"}) {
        if (const auto field = std::ranges::find(trial.fields, key, &Field::key); field != trial.fields.end()) {
            record.add({field->key == "seconds" ? Field{key, "products", ofProducts, Unit::Seconds} : *field});
        }
    }
    record.add(
        {{"method", "faster method", std::string(nameOf(density.method))}, {"command", "run", commandOf(density)}});
    record.csv = trial.csv;
}

} // namespace spamm
