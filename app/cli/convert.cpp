#include "app/cli/command.h"
#include "app/cli/product_options.h"
#include "compute/io/matrix_writer.h"

namespace spamm::cli {
namespace {

class Convert final : public Command {
public:
    Syntax syntax() override
    {
        Syntax syntax{
            "convert",
            "Write a matrix in another format, without loss",
            sourceHelp(),
            {{"SOURCE", "", "A file or a generator", [this](const std::string& text) { m_source = text; }, true},
             {"OUT", "", "Ends in .npy (float64), .mtx or .csv, which .gz may follow",
              [this](const std::string& text) { m_output = text; }, true}}};
        addReadOptions(syntax, m_read);
        return syntax;
    }

    Report run(Console& console) override
    {
        requireMatrixFormat(m_output);
        protectInputs({m_output}, {m_source});
        const SourcePtr matrix = openNoted(m_source, m_read, console);
        writeMatrix(m_output, *matrix, console.progress());

        Report report;
        report.add({{"source", "source", matrix->name()},
                    {"rows", "rows", matrix->rows()},
                    {"cols", "columns", matrix->cols()},
                    {"output", "written to", m_output.string()}});
        return report;
    }

private:
    std::string m_source;
    std::filesystem::path m_output;
    ReadOptions m_read;
};

} // namespace

std::unique_ptr<Command> makeConvert()
{
    return std::make_unique<Convert>();
}

} // namespace spamm::cli
