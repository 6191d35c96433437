#include "compute/lab/records/recorded_run.h"

#include "compute/lab/records/saved_findings.h"
#include "compute/lab/studies/sweep/sweep.h"

#include <algorithm>

namespace spamm {
namespace {

/// A matrix of which only the size is known.
class AbsentSource final : public MatrixSource {
public:
    AbsentSource(std::string name, Index rows, Index cols) : MatrixSource(std::move(name), rows, cols) {}

    void read(const Block& /*block*/, double* /*out*/, Index /*stride*/) const override
    {
        throw InputError("a record holds the norm maps of " + name() + ", but not its entries");
    }
};

bool hasMrelu(const JsonPlace& json)
{
    return json["error_frobenius_before_mrelu"].holds();
}

/// `stage` ends its keys.
std::optional<MeasuredError> errorOf(const JsonPlace& json, const std::string& stage)
{
    if (!json["error_frobenius" + stage].holds()) {
        return std::nullopt;
    }
    MeasuredError error;
    transfer(json["error_frobenius" + stage], error.frobenius);
    transfer(json["error_relative" + stage], error.relative);
    transfer(json["norm_exact" + stage], error.normExact);
    return error;
}

ProductOutcome productOf(const JsonPlace& json)
{
    ProductOutcome product;
    transfer(json["valid_products"], product.figures.validProducts);
    transferIfThere(json["stored_tiles"], product.figures.storedTiles);
    transferIfThere(json["drop_error"], product.figures.dropError);
    transferIfThere(json["seconds"], product.figures.seconds);
    transferIfThere(json["peak_bytes"], product.peakBytes);
    product.error = errorOf(json, hasMrelu(json) ? "_before_mrelu" : "");
    return product;
}

Step stepOf(const JsonPlace& json)
{
    std::vector<std::string> kinds;
    kinds.reserve(stepKindCount);
    for (int kind = 0; kind < stepKindCount; ++kind) {
        kinds.emplace_back(nameOf(static_cast<StepKind>(kind)));
    }
    Step step;
    transferChoice(json["kind"], step.kind, kinds);
    transfer(json["attempt"], step.attempt);
    transfer(json["precision"], step.precision);
    transfer(json["upper_triangle"], step.upperTriangle);
    transfer(json["threshold"], step.threshold);
    transfer(json["drop"], step.drop);
    transfer(json["valid_products"], step.validProducts);
    transfer(json["stored_tiles"], step.storedTiles);
    transfer(json["residual"], step.residual);
    transfer(json["error_estimate"], step.error);
    transfer(json["seconds"], step.seconds);
    return step;
}

std::shared_ptr<IterationOutcome> iterationOf(const JsonPlace& json)
{
    auto outcome = std::make_shared<IterationOutcome>();
    transfer(json["error_estimate"], outcome->errorEstimate);
    transfer(json["stored_tiles"], outcome->result.figures.storedTiles);
    transfer(json["seconds"], outcome->seconds);
    transfer(json["peak_bytes"], outcome->peakBytes);
    std::ranges::transform(json["steps"].elements(0), std::back_inserter(outcome->steps), stepOf);
    if (json["band_energy"].holds()) {
        OrbitalFigures& orbitals = outcome->orbitals.emplace();
        transfer(json["band_energy"], orbitals.bandEnergy);
        transfer(json["trace"], orbitals.trace);
        transfer(json["homo"], orbitals.homo);
        transfer(json["lumo"], orbitals.lumo);
        transferIfThere(json["chemical_potential"], orbitals.potential);
        transferIfThere(json["entropy"], orbitals.entropy);
    }
    if (json["expected_dense_seconds"].holds()) {
        EigensolverForecast& forecast = outcome->eigensolver.emplace();
        transfer(json["expected_dense_seconds"], forecast.seconds);
        transfer(json["break_even_rows"], forecast.breakEvenRows);
        transferChoice(json["rates"], forecast.isMeasured, {"nominal", "measured"});
    }
    return outcome;
}

RankShare shareOf(const JsonPlace& json)
{
    RankShare share;
    transfer(json["first_row"], share.firstRow);
    transfer(json["rows"], share.rows);
    transfer(json["valid_products"], share.validProducts);
    transfer(json["work_seconds"], share.workSeconds);
    transfer(json["exchange_seconds"], share.exchangeSeconds);
    transfer(json["sent_bytes"], share.sentBytes);
    transfer(json["received_bytes"], share.receivedBytes);
    transfer(json["peak_bytes"], share.peakBytes);
    return share;
}

} // namespace

void readFindings(const JsonPlace& results, RecordedRun& run)
{
    if (results["rank_shares"].holds()) {
        std::ranges::transform(results["rank_shares"].elements(0), std::back_inserter(run.ranks), shareOf);
    }
    const std::string study = findingsNameOf(run.request);
    if (study == "density" || study == "inverse-root") {
        run.findings = iterationOf(results);
        return;
    }
    transfer(results["threshold"], run.threshold);
    transfer(results["rounding_floor"], run.roundingFloor);
    if (study == "multiply") {
        run.findings = productOf(results);
    } else if (study == "conv") {
        run.findings = ConvErrors{productOf(results).error.value_or(MeasuredError()),
                                  hasMrelu(results) ? errorOf(results, "") : std::nullopt, nullptr};
    } else if (hasSchema(study)) {
        transferFindings(results, study, run.findings);
    }
    if (auto* sweep = std::any_cast<Sweep>(&run.findings)) {
        if (sweep->points.empty()) {
            results["points"].refuse("a list of at least one point");
        }
        std::ranges::sort(sweep->points, {}, [](const SweepPoint& point) { return point.cut.targetRatio; });
    } else if (study == "advise") {
        run.request.problem.precision = Precision::Fp64;
    }
}

std::shared_ptr<Prepared> preparedFrom(const RecordedRun& run, const Progress& progress)
{
    if (!run.maps.a) {
        throw InputError("the record of a conversion holds no maps to show");
    }
    const ProblemSettings& settings = run.request.problem;
    const SourcePtr a = std::make_shared<const AbsentSource>("A", run.shape.m, run.shape.k);
    const SourcePtr b =
        run.maps.b == run.maps.a ? a : std::make_shared<const AbsentSource>("B", run.shape.k, run.shape.n);
    const DevicePtr cpu = makeDevice(BackendChoice::Cpu);
    const auto analysis = std::make_shared<const Analysis>(
        cpu, Problem{a, b, settings.tile, settings.precision, settings.symmetric}, run.maps, progress);
    return std::make_shared<Prepared>(StartedDevice{cpu, run.device, std::nullopt}, Operands{{a, {}}, {b, {}}},
                                      analysis, nullptr);
}

} // namespace spamm
