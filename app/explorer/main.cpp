#include "app/cli/interrupt.h"
#include "app/explorer/arguments.h"
#include "compute/io/streams/output_file.h"
#include "compute/lab/run.h"
#include "ui/text/summary.h"
#include "ui/widgets/appearance.h"
#include "ui/window/main_window.h"
#include "ui/window/waiting.h"

#include <QApplication>
#include <QLoggingCategory>

#include <csignal>
#include <iostream>

namespace spamm::explorer {
namespace {

int complain(const ui::Notice& notice)
{
    std::cerr << "spamm-explorer: " << notice.text.toStdString() << '\n';
    return notice.kind == ui::Notice::Kind::BadInput ? 2 : 1;
}

/// Lets a signal wait until the unfinished file is gone. At other times it may end the process at once.
void withCleanStop(const std::function<void(const Progress&)>& write)
{
    const cli::Interrupt interrupt;
    try {
        write(Progress(interrupt.token()));
    } catch (const Cancelled&) {
        std::cerr << "spamm-explorer: cancelled\n";
    }
    interrupt.raiseIfCaught();
}

/// Tries the folder before the work, or else the place where it is to be made.
void requireWritable(const std::filesystem::path& folder)
{
    if (folder.empty()) {
        throw InputError("--export: the name of the folder is empty");
    }
    std::filesystem::path first = std::filesystem::absolute(folder) / "window.png";
    while (!std::filesystem::exists(first.parent_path())) {
        first = first.parent_path();
    }
    withCleanStop([&](const Progress&) { requireSafeOutputs({&first, 1}, {}); });
}

/// If only the measurement fails, the rest is still written, and the exit status tells.
int exportReport(const Arguments& arguments, const std::filesystem::path& folder)
{
    requireWritable(folder);
    ui::Exploration exploration;
    exploration.setUnasked(ui::Unasked::Gain);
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
        const ui::FolderReport report(ui::shownSource(folder), state, window.grab().toImage());
        withCleanStop([&](const Progress& progress) { report.write(progress); });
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
    // A write past the limit on file sizes then fails, and is reported and cleaned up like any other.
    std::signal(SIGXFSZ, SIG_IGN);
    try {
        const int status = spamm::explorer::run(argc, argv);
        if (!std::cout.flush()) {
            throw std::runtime_error("cannot write to standard output");
        }
        return status;
    } catch (const std::exception& error) {
        return spamm::explorer::complain(spamm::ui::Notice::of(error));
    }
}
