#include "app/cli/command.h"
#include "app/cli/options.h"
#include "compute/io/numpy/npy.h"
#include "compute/io/writers/map_file.h"
#include "compute/io/writers/matrix_writer.h"
#include "compute/lab/ranks/run_on_ranks.h"
#include "compute/lab/ranks/share_files.h"
#include "compute/lab/records/record_file.h"
#include "compute/lab/run.h"
#include "compute/matrix/ranks/spread_product.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <sstream>

namespace spamm::cli {
namespace {

std::string footerOf(const StudyDefinition& study)
{
    std::vector<std::string> paragraphs{
        study.details,
        study.cut == CutUse::Required ? "Give one of --ratio, --threshold, --max-error and --error." : "",
        study.needsLayer() ? "" : sourceHelp()};
    std::erase(paragraphs, "");
    return fmt::format("{}", fmt::join(paragraphs, "\n\n"));
}

/// Leaves out what needs a whole map, an eigensolver or a list of GPUs.
void fitToRanks(Syntax& syntax)
{
    const std::set<std::string> lacking{"--devices",  "--split",   "--kernels", "--thresholds",
                                        "--workload", "--norms-a", "--norms-b", "--permutation"};
    std::erase_if(syntax.options, [&](const Option& option) { return lacking.contains(option.name); });
    const std::map<std::string, std::string> helps{
        {"--backend", "auto (default: cuda if every rank sees a GPU), cuda or cpu"},
        {"--measure", "The error: probe (default: an estimate), exact or none"},
        {"--method", "spamm or auto (default), which are the same on ranks"},
        {"--csv", "Write the steps, as CSV"},
        {"--precision", "fp32, mixed or fp64 (default: the program chooses)"}};
    for (Option& option : syntax.options) {
        option.help = helps.contains(option.name) ? helps.at(option.name) : option.help;
    }
}

class StudyCommand final : public Command {
public:
    StudyCommand(const StudyDefinition& study, mpi::RanksPtr ranks)
        : m_study(study), m_ranks(std::move(ranks)), m_request{study.name}
    {
        if (m_ranks) {
            m_request.measuring.measure = Measure::Probe;
        }
    }

    Syntax syntax() override
    {
        Syntax syntax{m_study.name, m_study.summary, footerOf(m_study), {}};
        addOptions(syntax, optionsOf(m_study), m_request);
        if (!m_study.needsLayer() && !m_study.choosesSettings && m_study.inputs != Inputs::Series) {
            addPathOption(syntax, "--permutation", m_permutation, "Reorder, and write the permutation, as CSV");
        }
        if (m_study.cut == CutUse::Required) {
            const std::string form = ", as CSV, or sparse as .mtx";
            addPathOption(syntax, "--workload", m_workload, "Write the valid products of each tile of C" + form);
            addPathOption(syntax, "--norms-a", m_normsA, "Write the tile norms of A" + form);
            addPathOption(syntax, "--norms-b", m_normsB, "Write the tile norms of B" + form);
        }
        if (!m_study.resultHelp.empty()) {
            addPathOption(syntax, "--output", m_output, m_study.resultHelp);
        }
        if (m_study.inputs == Inputs::FockAndOverlap) {
            addPathOption(syntax, "--energy-density", m_energyDensity, "Write the energy density W, likewise");
        }
        if (!m_study.csvHelp.empty()) {
            addPathOption(syntax, "--csv", m_csv, m_study.csvHelp);
        }
        addRecordOption(syntax, m_record);
        if (!m_study.needsLayer()) {
            syntax.options.push_back({"--structure", "FILE",
                                      "Save with it where the rows lie: XYZ, or a table of points",
                                      [this](const std::string& text) { m_request.structure = text; }});
        }
        if (m_ranks) {
            fitToRanks(syntax);
        }
        return syntax;
    }

    Record run(Console& console) override
    {
        m_request.problem.reorder = m_request.problem.reorder || m_permutation;
        m_request.wanted.cutMaps = m_workload ? CutMaps::Workload : CutMaps::None;
        m_request.wanted.result = m_output.has_value();
        m_request.wanted.energyDensity = m_energyDensity.has_value();
        m_request.wanted.forRecord = m_record.has_value();
        m_request.wanted.wholeMaps = m_workload || m_normsA || m_normsB;
        m_request.wanted.noMaps = !m_request.wanted.wholeMaps && !m_record;
        const MatrixFormat format = matrixFormatOf(m_output.value_or("")).value_or(MatrixFormat::Npy);
        m_request.wanted.sparseResult = format == MatrixFormat::Npz || format == MatrixFormat::MatrixMarket;
        validate(m_request);
        if (const std::vector<Index>& devices = m_request.problem.devices; !m_ranks && devices.size() > 1) {
            Attempt shared = runOnEachDevice(console);
            if (!shared.obstacle) {
                return std::move(shared.record);
            }
            console.note(fmt::format("{}, so this runs on device {} alone", *shared.obstacle, devices.front()));
        }
        if (writesFiles()) {
            checkOutputs();
        }

        Record record = compute(console);
        if (writesFiles()) {
            writeFiles(record);
        }
        if (m_record) {
            m_ranks ? writeRecordOfRanks(*m_ranks, *m_record, record, console.progress())
                    : writeRecord(*m_record, record);
        }
        writeMatrices(record, console.progress());
        for (const std::string& warning : record.warnings) {
            console.warn(warning);
        }
        return record;
    }

private:
    struct Attempt {
        std::optional<std::string> obstacle;
        Record record = {};
    };

    Attempt runOnEachDevice(Console& console) const
    {
        Attempt attempt{whyNotOnRanks(m_request)};
        if (attempt.obstacle) {
            return attempt;
        }
        onRankForEachDevice(m_request, [&](const mpi::RanksPtr& ranks) {
            StudyCommand own = *this;
            own.m_ranks = ranks;
            // As on one device, a map is in the given order unless another is asked for.
            own.m_request.keepsOrder |= !m_request.wanted.noMaps && !m_request.problem.reorder;
            // All have the same to say, and a stop of one ends all.
            std::ostringstream unheard;
            Console quiet(unheard, false, {});
            Attempt ofOther;
            Attempt& ofRank = ranks->rank() == 0 ? attempt : ofOther;
            try {
                ofRank.record = own.run(ranks->rank() == 0 ? console : quiet);
            } catch (const engine::BeyondRanks& refusal) {
                ofRank.obstacle = refusal.what();
            }
        });
        return attempt;
    }

    bool writesFiles() const { return !m_ranks || m_ranks->rank() == 0; }

    void checkOutputs() const
    {
        if (m_permutation && !(m_request.moreTiles.empty() && m_request.morePrecisions.empty())) {
            throw InputError("--permutation takes one tile size and one precision, since the order may differ");
        }
        if (m_energyDensity) {
            requireMatrixFormat(*m_energyDensity);
        }
        if (m_output && !m_study.needsLayer()) {
            requireMatrixFormat(*m_output);
        } else if (m_output && m_output->extension() != ".npy") {
            throw InputError(
                fmt::format("{}: the output has four dimensions, so it must be a .npy file", m_output->string()));
        }
        protectInputs({m_workload, m_normsA, m_normsB, m_output, m_energyDensity, m_csv, m_permutation, m_record},
                      m_request);
    }

    /// Frees the operands before any file is written.
    Record compute(Console& console) const
    {
        std::set<std::string> said;
        const auto say = [&](const std::string& note) {
            if (said.insert(note).second) {
                console.note(note);
            }
        };
        Preparation preparation(makeDevice, say);
        Record record = m_ranks ? runOnRanks(m_request, m_ranks, console.progress())
                                : spamm::run(m_request, preparation, console.progress());
        std::ranges::for_each(record.notes, say);
        return record;
    }

    void writeFiles(const Record& record) const
    {
        if (m_permutation && !record.reordering) {
            throw InputError("--permutation is for real matrices");
        }
        if (m_permutation) {
            permutationTable(record.reordering->permutation).writeCsv(*m_permutation);
        }
        if (m_workload) {
            writeMap(*m_workload, record.cut.maps.workload);
        }
        if (m_normsA) {
            writeMap(*m_normsA, record.norms.a->norms);
        }
        if (m_normsB) {
            writeMap(*m_normsB, record.norms.b->norms);
        }
        if (m_csv && record.csv) {
            record.csv->writeCsv(*m_csv);
        }
    }

    void writeMatrices(const Record& record, const Progress& progress) const
    {
        const auto write = [&](const std::filesystem::path& path, const SourcePtr& matrix) {
            m_ranks ? writeShares(*m_ranks, path, matrix, progress) : writeMatrix(path, *matrix, progress);
        };
        if (m_energyDensity) {
            write(*m_energyDensity, record.energyDensity);
        }
        if (m_output && record.tensor) {
            writeNpy(*m_output, *record.tensor, progress);
        } else if (m_output) {
            write(*m_output, record.result);
        }
    }

    const StudyDefinition& m_study;
    mpi::RanksPtr m_ranks;
    Request m_request;
    OptionalPath m_permutation;
    OptionalPath m_workload;
    OptionalPath m_normsA;
    OptionalPath m_normsB;
    OptionalPath m_output;
    OptionalPath m_energyDensity;
    OptionalPath m_csv;
    OptionalPath m_record;
};

} // namespace

std::unique_ptr<Command> makeStudyCommand(const StudyDefinition& study, mpi::RanksPtr ranks)
{
    return std::make_unique<StudyCommand>(study, std::move(ranks));
}

} // namespace spamm::cli
