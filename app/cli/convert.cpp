#include "app/cli/command.h"
#include "app/cli/options.h"
#include "compute/io/writers/matrix_writer.h"
#include "compute/lab/records/record_file.h"

namespace spamm::cli {
namespace {

class Convert final : public Command {
public:
    Syntax syntax() override
    {
        Syntax syntax{"convert",
                      "Write a matrix in another format, without loss",
                      sourceHelp(),
                      {{"SOURCE", "", "A file or a generator",
                        [this](const std::string& text) { m_request.problem.a.text = text; }, true},
                       {"OUT", "", "Ends in .npz (SciPy CSR), or in .npy, .mtx or .csv, which .gz may follow",
                        [this](const std::string& text) { m_output = text; }, true}}};
        addOptions(syntax, commonReadOptions(), m_request);
        addRecordOption(syntax, m_record);
        return syntax;
    }

    Record run(Console& console) override
    {
        requireMatrixFormat(m_output);
        protectInputs({m_output, m_record}, m_request);
        const SourceSetting& source = m_request.problem.a;
        const auto [matrix, notes, choices] = openSource(source.text, source.read, console.progress());
        for (const std::string& note : notes) {
            console.note(note);
        }
        writeMatrix(m_output, *matrix, console.progress());

        Record record;
        record.add({{"source", "source", matrix->name()},
                    {"rows", "rows", matrix->rows()},
                    {"cols", "columns", matrix->cols()},
                    {"output", "written to", m_output.string()}});
        if (m_record) {
            record.request = m_request;
            record.request.study = "convert";
            writeRecord(*m_record, record);
        }
        return record;
    }

private:
    Request m_request; ///< Only its A, and how that is read.
    std::filesystem::path m_output;
    OptionalPath m_record;
};

} // namespace

std::unique_ptr<Command> makeConvert()
{
    return std::make_unique<Convert>();
}

} // namespace spamm::cli
