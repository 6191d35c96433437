// spamm-stall-bench: how long the GUI thread is unable to answer, while dragging, exporting, loading and measuring.

#include "app/cli/options.h"
#include "ui/widgets/appearance.h"
#include "ui/window/exporter.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QSlider>
#include <QTemporaryDir>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <iostream>

namespace spamm::explorer {
namespace {

using namespace std::chrono_literals;

struct Options {
    cli::ComputeOptions compute;
    Index dragSize = 8192;
    Index loadSize = 32768;
    Index seconds = 60;
};

double milliseconds(clockid_t clock)
{
    timespec now{};
    clock_gettime(clock, &now);
    return 1e3 * static_cast<double>(now.tv_sec) + 1e-6 * static_cast<double>(now.tv_nsec);
}

/// Asks for a turn every millisecond, and records how long each one took to come. The thread's own processor time
/// tells its work apart from waiting for a core that the computation holds.
class StallMeter {
public:
    StallMeter()
    {
        m_timer.setTimerType(Qt::PreciseTimer);
        m_timer.callOnTimeout([this] { tick(); });
        m_timer.start(1ms);
    }

    void print(const std::string& phase)
    {
        tick();
        std::ranges::sort(m_gaps);
        fmt::print(
            "{}\n  longest stall {:.1f} ms; 99% of turns within {:.1f} ms; most processor time in one {:.1f} ms\n",
            phase, m_gaps.back(), m_gaps[m_gaps.size() * 99 / 100], m_mostWork);
    }

private:
    void tick()
    {
        const double wall = milliseconds(CLOCK_MONOTONIC);
        const double work = milliseconds(CLOCK_THREAD_CPUTIME_ID);
        m_gaps.push_back(wall - std::exchange(m_wall, wall));
        m_mostWork = std::max(m_mostWork, work - std::exchange(m_work, work));
    }

    QTimer m_timer;
    double m_wall = milliseconds(CLOCK_MONOTONIC);
    double m_work = milliseconds(CLOCK_THREAD_CPUTIME_ID);
    double m_mostWork = 0.0;
    std::vector<double> m_gaps;
};

/// Returns the seconds that it took.
double runUntil(const std::function<bool()>& done, Index limitSeconds)
{
    const double start = milliseconds(CLOCK_MONOTONIC);
    const auto elapsed = [start] { return 1e-3 * (milliseconds(CLOCK_MONOTONIC) - start); };
    QTimer wakeUp;
    wakeUp.start(50ms);
    while (!done() && elapsed() < static_cast<double>(limitSeconds)) {
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
    return elapsed();
}

void open(ui::Exploration& exploration, const Options& options, Index size)
{
    ui::Session session;
    session.problem.setSources({QString("exp:n=%1,v=0.995,noise=0.5,signs=random").arg(size)});
    session.problem.tile = options.compute.tile;
    session.problem.precision = options.compute.precision;
    session.problem.backend = options.compute.backend;
    exploration.open(session);
}

void drag(ui::Exploration& exploration, QSlider& slider, const Options& options)
{
    const ui::State& state = exploration.state();
    open(exploration, options, options.dragSize);
    runUntil([&] { return !exploration.busy(); }, options.seconds);
    if (!state.results) {
        throw std::runtime_error(state.notice ? state.notice->text.toStdString() : "the matrix did not load in time");
    }
    const ui::Results& results = *state.results;
    fmt::print("{}\n", results.curves.device.toStdString());

    QTimer pointer;
    int moves = 0;
    pointer.setTimerType(Qt::PreciseTimer);
    pointer.callOnTimeout([&] { slider.setValue(qRound(slider.maximum() * (0.5 + 0.45 * std::sin(0.03 * ++moves)))); });
    int arrivals = 0;
    QObject::connect(&exploration, &ui::Exploration::changed, &pointer, [&, last = results.outcome.cut]() mutable {
        arrivals += std::exchange(last, results.outcome.cut) != results.outcome.cut ? 1 : 0;
    });
    const bool measuring = exploration.busy();
    StallMeter meter;
    pointer.start(8ms);
    const double seconds = runUntil([] { return false; }, 4);
    meter.print(fmt::format("Dragging at n={}{}: {:.0f} results a second", options.dragSize,
                            measuring ? ", still measuring" : "", arrivals / seconds));
}

void exportSheet(const ui::State& state, ui::Exporter& exporter, const Options& options)
{
    constexpr int dpi = 600;
    const QTemporaryDir folder;
    bool written = false;
    StallMeter meter;
    const ui::Page sheet = ui::pageOf(ui::exportableFigures(state), state);
    exporter.write({ui::pageOutput(folder.filePath("sheet.png"), ui::PageLayout(sheet), ui::PageFormat::Png, dpi)},
                   [&] { written = true; });
    runUntil([&] { return written || state.notice; }, options.seconds);
    meter.print(fmt::format("Exporting {} figures as a sheet at {} dpi: {}", sheet.figures.size(), dpi,
                            written ? "written" : "failed"));
}

void load(ui::Exploration& exploration, const Options& options)
{
    StallMeter meter;
    open(exploration, options, options.loadSize);
    const double seconds = runUntil([&] { return !exploration.busy(); }, options.seconds);
    const std::optional<ui::Notice>& notice = exploration.state().notice;
    const QString end = exploration.busy() ? "not finished (" + exploration.activity().text + ")" : "finished";
    meter.print(fmt::format("Loading and measuring at n={}, after {:.1f} s: {}", options.loadSize, seconds,
                            (notice ? notice->text : end).toStdString()));
}

void run(const Options& options)
{
    auto exploration = std::make_unique<ui::Exploration>();
    auto window = std::make_unique<ui::MainWindow>(*exploration);
    window->resize(1440, 900);
    window->show();
    drag(*exploration, *window->findChild<QSlider*>(), options);
    runUntil([&] { return !exploration->busy(); }, options.seconds);
    exportSheet(exploration->state(), *window->findChild<ui::Exporter*>(), options);
    load(*exploration, options);

    const double start = milliseconds(CLOCK_MONOTONIC);
    window.reset();
    exploration.reset();
    fmt::print("Closing: every worker has ended after {:.0f} ms\n", milliseconds(CLOCK_MONOTONIC) - start);
}

cli::Syntax syntaxOf(Options& options)
{
    const auto setter = [](Index& value) {
        return [&value](const std::string& text) { value = cli::wholeNumberFrom(text, 1); };
    };
    cli::Syntax syntax{
        "spamm-stall-bench",
        "Reports the longest stalls of the explorer's window.",
        "Without a display, set QT_QPA_PLATFORM=offscreen.",
        {{"--drag-size", "N", "Size of the matrix for dragging (default 8192)", setter(options.dragSize)},
         {"--load-size", "N", "Size of the matrix for loading (default 32768)", setter(options.loadSize)},
         {"--seconds", "S", "The longest wait for each matrix (default 60)", setter(options.seconds)}}};
    cli::addComputeOptions(syntax, options.compute);
    return syntax;
}

} // namespace
} // namespace spamm::explorer

int main(int argc, char** argv)
{
    try {
        spamm::explorer::Options options;
        if (spamm::cli::parseArguments(syntaxOf(options), std::vector<std::string>(argv + 1, argv + argc), std::cout)) {
            const QApplication application(argc, argv);
            spamm::ui::setUpApplication();
            run(options);
        }
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "spamm-stall-bench: " << error.what() << '\n';
        return 1;
    }
}
