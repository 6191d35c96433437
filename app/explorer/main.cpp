#include "app/explorer/arguments.h"
#include "compute/run/run.h"
#include "ui/text/summary.h"
#include "ui/widgets/appearance.h"
#include "ui/window/main_window.h"
#include "ui/window/waiting.h"

#include <QApplication>
#include <QFile>
#include <QLoggingCategory>

#include <iostream>

namespace spamm::explorer {
namespace {

int complain(const ui::Notice& notice)
{
    std::cerr << "spamm-explorer: " << notice.text.toStdString() << '\n';
    return notice.kind == ui::Notice::Kind::BadInput ? 2 : 1;
}

/// If only the measurement fails, the rest is still written, and the exit status tells.
int exportReport(const Arguments& arguments, const std::filesystem::path& folder)
{
    ui::Exploration exploration;
    ui::MainWindow window(exploration);
    window.resize(1440, 900);
    window.show();
    const ui::Session session = sessionOf(arguments);
    if (session.iteration && session.records.isEmpty()) {
        validate(ui::iterationRequest(session.problem, *session.iteration));
    }
    exploration.open(session);
    ui::waitUntilSettled(exploration);

    const ui::State& state = exploration.state();
    if (state.prepared() && !state.paused && !state.cutLagging) {
        std::filesystem::create_directories(folder);
        ui::writeOutputs(ui::reportOutputs(QFile::decodeName(folder.c_str()), state, window.grab().toImage()),
                         ui::inputFiles(state));
        if (const QString name = ui::dataFileName(state.iteration ? ui::keys::stepWorkload : ui::keys::workload, state);
            name.endsWith(".mtx")) {
            std::cerr << "The workload has too many cells for CSV, so it is written sparse, as " << name.toStdString()
                      << ".\n";
        }
        const ui::Summary summary = ui::summaryOf(state);
        for (const std::string& note : notesOf(*state.prepared())) {
            std::cerr << note << '\n';
        }
        for (const QString& warning : summary.warnings) {
            std::cerr << warning.toStdString() << '\n';
        }
        std::cout << QStringList{ui::captionOf(state), summary.headline}.join('\n').toStdString() << '\n';
    }
    const int status = state.notice ? complain(*state.notice) : 0;
    return state.notice && state.notice->kind == ui::Notice::Kind::LeftOut ? 0 : status;
}

int explore(const Arguments& arguments)
{
    ui::Exploration exploration;
    ui::MainWindow window(exploration);
    window.restoreLayout();
    window.show();
    // The example stays if a session cannot be read; otherwise the newer request wins at once.
    exploration.open(ui::sessionOf(ui::examples().front()));
    ui::attempt(exploration, [&] { window.documents().openSession(sessionOf(arguments), arguments.sources); });
    return QApplication::exec();
}

int run(int argc, char** argv)
{
    const std::optional<Arguments> arguments = parseArguments(std::vector<std::string>(argv + 1, argv + argc));
    if (!arguments) {
        return 0;
    }
    if (arguments->exportFolder) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
        // A desktop's theme plugin may want the display that is not there.
        qunsetenv("QT_QPA_PLATFORMTHEME");
        // Qt would list all that the offscreen platform lacks.
        QLoggingCategory::setFilterRules("default.warning=false");
    }
    int programOnly = 1;
    const QApplication application(programOnly, argv);
    ui::setUpApplication();
    return arguments->exportFolder ? exportReport(*arguments, *arguments->exportFolder) : explore(*arguments);
}

} // namespace
} // namespace spamm::explorer

int main(int argc, char** argv)
{
    try {
        return spamm::explorer::run(argc, argv);
    } catch (const std::exception& error) {
        return spamm::explorer::complain(spamm::ui::Notice::of(error));
    }
}
