// spamm-stall-bench: how long a step of the slider takes, and how long the GUI thread is unable to answer.

#include "app/cli/options.h"
#include "app/explorer/stall_meter.h"
#include "compute/lab/arguments/option_values.h"
#include "ui/text/summary.h"
#include "ui/widgets/appearance.h"
#include "ui/window/exporter.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QSlider>
#include <QTemporaryDir>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>

namespace spamm::explorer {
namespace {

using namespace std::chrono_literals;

struct Options {
    Request request;
    Index dragSize = 8192;
    Index loadSize = 32768;
    Index steps = 40;
    Index seconds = 60;
};

/// Returns the seconds that it took.
double runUntil(const std::function<bool()>& done, Index limitSeconds)
{
    const double start = milliseconds();
    const auto elapsed = [start] { return 1e-3 * (milliseconds() - start); };
    while (!done() && elapsed() < static_cast<double>(limitSeconds)) {
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
    return elapsed();
}

/// One turn each to draw the figures, to lay them out, and to paint.
void paint()
{
    for (int turn = 0; turn < 3; ++turn) {
        QApplication::processEvents();
    }
}

std::string generated(Index size)
{
    return fmt::format("exp:n={},v=0.995,noise=0.5,signs=random", size);
}

std::string spreadOf(std::vector<double> times)
{
    std::ranges::sort(times);
    return fmt::format("median {:.1f} ms, longest {:.1f} ms", times[times.size() / 2], times.back());
}

class Bench {
public:
    explicit Bench(Options options) : m_options(std::move(options))
    {
        m_window.resize(1440, 900);
        m_window.show();
    }

    void run()
    {
        const std::string& given = m_options.request.problem.a.text;
        // The first picture of the window loads the fonts, before anyone could ask for anything.
        QApplication::processEvents();
        StallMeter meter;
        meter.print(open(given.empty() ? generated(m_options.dragSize) : given));
        if (!state().results || state().outdated) {
            throw std::runtime_error("the matrix did not load");
        }
        meter.print(step());
        meter.print(drag());
        meter.print("Resting: " + settle());
        if (state().details.placement) {
            meter.print(turn({}));
            meter.print(turn(ui::keys::structure));
        }
        meter.print(exportSheet());
        meter.print(open(generated(m_options.loadSize)));
        fmt::print("Longest stall of all: {:.1f} ms\n", meter.longest());
    }

private:
    const ui::State& state() const { return m_exploration.state(); }
    QSlider& slider() const { return *m_window.findChild<QSlider*>(); }

    std::string open(const std::string& source)
    {
        ui::Session session;
        session.take(m_options.request);
        ui::setSources(session.problem, {ui::shownSource(source)});
        m_exploration.open(session);
        const double seconds = runUntil([&] { return !state().outdated || state().notice; }, m_options.seconds);
        return fmt::format("Opening {}: the maps after {:.2f} s; then {}", source, seconds, settle());
    }

    /// Waits for the error at the present cut, and then for the rest.
    std::string settle()
    {
        const auto isIdle = [this] { return !m_exploration.busy(); };
        const std::optional<ui::Results>& results = state().results;
        const auto hasProduct = [&] {
            return results && results->outcome.cut == state().session.cut && results->currentProduct();
        };
        const double first = runUntil([&] { return hasProduct() || isIdle(); }, m_options.seconds);
        const double all = first + runUntil(isIdle, m_options.seconds);
        if (const std::optional<ui::Notice>& notice = state().notice) {
            return notice->text.toStdString();
        }
        if (!results || state().outdated || !hasProduct()) {
            return fmt::format("no product within {:.0f} s", all);
        }
        return fmt::format("the error after {:.2f} s, and {} after {:.2f} s\n  {}: {}", first,
                           isIdle() ? "all the rest" : "still busy", all, results->curves.device.toStdString(),
                           ui::summaryOf(state()).headline.toStdString());
    }

    /// One step at a time over the whole slider, each from the move until the window is painted.
    std::string step()
    {
        const std::optional<ui::Results>& results = state().results;
        const bool measuring = m_exploration.busy();
        std::vector<double> computed;
        std::vector<double> painted;
        for (Index step = 1; step <= m_options.steps; ++step) {
            const double start = milliseconds();
            slider().setValue(static_cast<int>(slider().maximum() * step / m_options.steps));
            runUntil([&] { return results && results->outcome.cut == state().session.cut; }, m_options.seconds);
            computed.push_back(milliseconds() - start);
            paint();
            painted.push_back(milliseconds() - start);
        }
        return fmt::format("{} slider steps{}: {} until painted; {} until computed", m_options.steps,
                           measuring ? ", still measuring" : "", spreadOf(painted), spreadOf(computed));
    }

    std::string drag()
    {
        QTimer pointer;
        int moves = 0;
        pointer.setTimerType(Qt::PreciseTimer);
        pointer.callOnTimeout(
            [&] { slider().setValue(qRound(slider().maximum() * (0.5 + 0.45 * std::sin(0.03 * ++moves)))); });
        int arrivals = 0;
        QObject::connect(
            &m_exploration, &ui::Exploration::changed, &pointer, [&, last = state().session.cut]() mutable {
                const std::optional<ui::Results>& results = state().results;
                arrivals += results && std::exchange(last, results->outcome.cut) != results->outcome.cut ? 1 : 0;
            });
        pointer.start(8ms);
        const double seconds = runUntil([] { return false; }, 4);
        return fmt::format("Dragging: {:.0f} results a second", arrivals / seconds);
    }

    /// With the figure of this key enlarged, or none.
    std::string turn(const QString& enlarged)
    {
        ui::ViewSettings view = state().session.view;
        view.enlarged = enlarged;
        std::vector<double> painted;
        for (Index step = 0; step <= m_options.steps; ++step) {
            const double start = milliseconds();
            view.space.camera = {.yaw = 0.05 * static_cast<double>(step)};
            m_exploration.setView(view);
            paint();
            painted.push_back(milliseconds() - start);
        }
        view.enlarged.clear();
        m_exploration.setView(view);
        return fmt::format("Turning {} atoms or points{}: {} for a frame",
                           state().details.placement->structure().sites(), enlarged.isEmpty() ? "" : ", enlarged",
                           spreadOf({painted.begin() + 1, painted.end()}));
    }

    std::string exportSheet()
    {
        constexpr int dpi = 600;
        const auto written = std::make_shared<bool>(false);
        const ui::Page sheet = ui::pageOf(ui::sheetFigures(state()), state());
        m_window.findChild<ui::Exporter*>()->write(
            {ui::pageOutput(m_folder.filePath("sheet.png"), ui::PageLayout(sheet), ui::PageFormat::Png, dpi)},
            [written] { *written = true; });
        runUntil([&] { return *written; }, m_options.seconds);
        return fmt::format("Exporting {} figures as a sheet at {} dpi: {}", sheet.figures.size(), dpi,
                           *written ? "written" : "failed");
    }

    Options m_options;
    QTemporaryDir m_folder;
    ui::Exploration m_exploration;
    ui::MainWindow m_window{m_exploration};
};

cli::Syntax syntaxOf(Options& options)
{
    const auto setter = [](Index& value) {
        return [&value](const std::string& text) { value = wholeNumberFrom(text, 1); };
    };
    cli::Syntax syntax{"spamm-stall-bench",
                       "Reports the time of a slider step, and the longest stalls of the explorer's window.",
                       "Without a display, set QT_QPA_PLATFORM=offscreen.",
                       {{"A", "", "The matrix for dragging: a file or a generator",
                         [&options](const std::string& text) { options.request.problem.a.text = text; }},
                        {"--drag-size", "N", "Or the size of a generated one (default 8192)", setter(options.dragSize)},
                        {"--load-size", "N", "Size of the matrix that replaces it at the end (default 32768)",
                         setter(options.loadSize)},
                        {"--steps", "N", "Steps over the length of the slider (default 40)", setter(options.steps)},
                        {"--seconds", "S", "The longest wait for each stage (default 60)", setter(options.seconds)}}};
    cli::addOptions(syntax, joined({cutOptions(), measuringOptions(), computeOptions()}), options.request);
    return syntax;
}

void run(const Options& options)
{
    auto bench = std::make_unique<Bench>(options);
    bench->run();
    const double start = milliseconds();
    bench.reset();
    fmt::print("Closing: every worker has ended after {:.0f} ms\n", milliseconds() - start);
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
