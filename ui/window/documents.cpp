#include "ui/window/documents.h"

#include "ui/figures/catalogue.h"
#include "ui/files/pins_json.h"
#include "ui/files/session_file.h"
#include "ui/model/timings.h"
#include "ui/widgets/common.h"

#include <QDir>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>
#include <QSettings>

namespace spamm::ui {
namespace {

constexpr const char* recentKey = "recent";
constexpr qsizetype mostRecent = 8;

/// Qt's own test fails on a name that is not UTF-8.
bool exists(const QString& path)
{
    std::error_code ignored;
    return std::filesystem::exists(sourceText(path), ignored);
}

void remember(const QStringList& paths)
{
    QSettings settings;
    QVariantList recent = settings.value(recentKey).toList();
    recent.removeIf([&paths](const QVariant& entry) { return entry.toStringList() == paths; });
    recent.prepend(paths);
    settings.setValue(recentKey, recent.mid(0, mostRecent));
}

/// Points the session to the file's new place, and also any other missing file that lies there too.
Session relocated(Session session, const QString& missing, const QString& found)
{
    const QStringList files = filesOf(session.problem);
    const auto relocate = [&](std::string& text) {
        const QString source = shownSource(text);
        const QString beside = QFileInfo(found).dir().filePath(QFileInfo(source).fileName());
        if (source == missing) {
            text = sourceText(found);
        } else if (files.contains(source) && !exists(source) && exists(beside)) {
            text = sourceText(beside);
        }
    };
    relocate(session.problem.a.text);
    if (session.problem.b) {
        relocate(session.problem.b->text);
    }
    if (session.problem.layer) {
        relocate(session.problem.layer->input);
        relocate(session.problem.layer->weights);
    }
    return session;
}

} // namespace

Documents::Documents(Exploration& exploration, Exporter& exporter, QWidget& window)
    : QObject(&window), m_exploration(exploration), m_exporter(exporter), m_window(window)
{
    connect(&exploration, &Exploration::opened, this, [this] {
        if (!m_exploration.state().session.file.isEmpty()) {
            m_settled = measuredJson(withTimings(m_exploration.state()));
        }
    });
}

void Documents::askToOpen()
{
    askForFiles(&m_window, "Open Matrices, a Session or Records",
                QString("Matrices, sessions and records (%1 *.xyz *.extxyz *.json *.spamm)").arg(matrixPatterns),
                [this](const QStringList& paths) { open(paths); });
}

void Documents::askForStructure()
{
    askForFiles(&m_window, "Open Structure", "Atoms and points (*.xyz *.extxyz *.csv *.tsv *.txt *.dat *.npy *.gz)",
                [this](const QStringList& paths) { setStructure(paths.front()); });
}

void Documents::setStructure(const QString& path)
{
    m_exploration.setStructure(sourceFrom(path).text);
}

void Documents::open(const QStringList& paths)
{
    m_reader.cancel();
    const auto xyz = std::ranges::find_if(paths, [](const QString& path) { return isXyzPath(sourceText(path)); });
    if (xyz != paths.end()) {
        QStringList others = paths;
        others.removeOne(*xyz);
        others.isEmpty() ? setStructure(*xyz) : open(others, sourceFrom(*xyz).text);
    } else if (paths.size() == 1 && !isSessionPath(paths.front()) && !isRecordPath(paths.front())) {
        openPointsOrMatrix(paths.front());
    } else {
        open(paths, {});
    }
}

/// A table of two or three columns that has a line for each row of the present matrix holds its points.
void Documents::openPointsOrMatrix(const QString& path)
{
    constexpr std::uintmax_t longestPoint = 100;
    const State& state = m_exploration.state();
    const Index rows =
        state.isCurrent() && !state.session.problem.layer ? state.prepared()->analysis()->problem().a->rows() : 0;
    std::error_code ignored;
    if (rows <= 3 || std::filesystem::file_size(sourceText(path), ignored) > longestPoint * rows + 1024) {
        open({path}, {});
        return;
    }
    m_reader.start(
        [this, path, rows](const Progress& progress) {
            return
                [this, path, holdsPoints = openStructure(sourceText(path), rows, progress).structure.sites() == rows] {
                    holdsPoints ? setStructure(path) : open({path}, {});
                };
        },
        [this, path](const std::exception&) { open({path}, {}); });
}

void Documents::open(const QStringList& paths, const std::string& structure)
{
    attempt(m_exploration, [&] {
        if (!paths.isEmpty() && std::ranges::all_of(paths, isRecordPath)) {
            Session session = continuedWith(m_exploration.state().session.problem);
            const QStringList& shown = m_exploration.state().session.records;
            if (std::ranges::find_first_of(paths, shown) != paths.end()) {
                // Or their runs would show twice.
                std::erase_if(session.pins, [](const Curves& pin) { return pin.isFromRecord; });
            }
            session.records = paths;
            session.structure = structure;
            session.fromRecords = {.pins = true, .cut = true};
            openSession(session, paths);
            return;
        }
        const bool hasSession = std::ranges::any_of(paths, isSessionPath);
        if (paths.isEmpty() || paths.size() > (hasSession ? 1 : 2) || std::ranges::any_of(paths, isRecordPath)) {
            throw InputError("open one matrix, two matrices, one session or some records");
        }
        ProblemSettings sources;
        setSources(sources, paths);
        Session session = hasSession ? readSession(paths.front()) : continuedWith(sources);
        session.structure = structure.empty() ? session.structure : structure;
        if (hasSession && hasUnsavedMeasurements()) {
            askToSave([this, paths, structure] { open(paths, structure); });
        } else {
            openSession(session, paths);
        }
    });
}

void Documents::openExample(const Example& example)
{
    attempt(m_exploration, [&] {
        Session session = continuedWith(sessionOf(example).problem);
        session.cut = example.cut;
        session.iteration = example.iteration;
        if (example.scaling) {
            session.studies.scaling = example.scaling;
            bringToFront(session.view, keys::scalingTime);
            bringToFront(session.view, keys::scalingMemory);
        }
        openSession(session, {});
    });
}

void Documents::findMatrices()
{
    const State& state = m_exploration.state();
    Session session = state.session;
    session.records.clear();
    session.file.clear();
    if (state.isCurrent()) {
        session.expected = state.fingerprint;
    }
    // The record's device may not be here.
    session.problem.backend = BackendChoice::Auto;
    session.problem.devices.clear();
    session.problem.split.reset();
    const std::optional<Results>& results = state.results;
    if (results && results->curves.benchmark && session.canPin(results->curves)) {
        session.pins.push_back(results->curves);
    }
    openSession(session, results ? results->records : state.session.records);
}

void Documents::openSession(const Session& session, const QStringList& origins)
{
    const bool isSaved = !origins.isEmpty() && isSessionPath(origins.front());
    const bool isRecorded = !origins.isEmpty() && isRecordPath(origins.front());
    for (const QString& file : filesOf(session.problem)) {
        if ((isSaved || isRecorded) && session.records.isEmpty() && !exists(file)) {
            askWhereItWent(session, origins, file);
            return;
        }
    }
    if (!origins.isEmpty() && std::ranges::all_of(origins, exists)) {
        remember(origins);
    }
    m_exploration.open(session);
}

void Documents::save(const std::function<void()>& onSaved)
{
    // While the figures are not the session's, as after one failed to load, saving could replace it with another.
    if (const State& state = m_exploration.state(); state.session.file.isEmpty() || state.outdated) {
        saveAs(onSaved);
    } else {
        saveTo(state.session.file, onSaved);
    }
}

void Documents::saveAs(const std::function<void()>& onSaved)
{
    const QString& file = m_exploration.state().session.file;
    askWhereToSave(&m_window, "Save Session", file.isEmpty() ? "session.json" : file,
                   [this, onSaved](const QString& path) { saveTo(path, onSaved); });
}

bool Documents::hasUnsavedMeasurements() const
{
    const std::string measured = measuredJson(withTimings(m_exploration.state()));
    return !measured.empty() && measured != m_settled;
}

void Documents::askToSave(const std::function<void()>& goOn)
{
    auto* question = new QMessageBox(QMessageBox::Question, "Unsaved Measurements",
                                     "Save the session with its timings and pinned curves?",
                                     QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, &m_window);
    question->setAttribute(Qt::WA_DeleteOnClose);
    connect(question, &QDialog::finished, this, [this, goOn](int answer) {
        if (answer == QMessageBox::Save) {
            save(goOn);
        } else if (answer == QMessageBox::Discard) {
            m_settled = measuredJson(withTimings(m_exploration.state()));
            goOn();
        }
    });
    question->open();
}

void Documents::fillRecentMenu(QMenu& menu)
{
    menu.clear();
    for (const QVariant& entry : QSettings().value(recentKey).toList()) {
        const QStringList paths = entry.toStringList();
        QStringList names;
        for (const QString& path : paths) {
            names << QFileInfo(path).fileName().replace('&', "&&");
        }
        menu.addAction(names.join(" × "), this, [this, paths] { open(paths); })->setToolTip(plainTip(paths.join('\n')));
    }
    if (menu.isEmpty()) {
        menu.addAction("Nothing Yet")->setEnabled(false);
    }
}

Session Documents::continuedWith(const ProblemSettings& sources) const
{
    Session session = m_exploration.state().session;
    // The iteration of an example says nothing of what the user's own file is.
    if (const std::optional<IterationSettings> before = std::exchange(session.iteration, std::nullopt);
        before && session.problem.a.isFile()) {
        session.iteration = {.job = before->job, .aim = before->aim};
    }
    if (!sources.layer) {
        session.problem.a = sources.a;
        session.problem.b = sources.b;
    }
    session.problem.layer = sources.layer;
    session.file.clear();
    session.structure.clear();
    session.view.space = {};
    session.view.page.texts.clear();
    session.view.frontFigures.removeAll(keys::result);
    session.view.step.reset();
    // The new matrices may not be square.
    session.problem.reorder = false;
    session.problem.symmetric = false;
    session.problem.transposesB = false;
    session.records.clear();
    session.runName.clear();
    if (session.studies.scaling) {
        session.studies.scaling = {session.studies.scaling->error};
    }
    session.view.charts.clear();
    session.view.zoom.clear();
    session.view.selected.reset();
    session.view.frontFigures.removeAll(keys::tileProducts);
    return session;
}

void Documents::askWhereItWent(const Session& session, const QStringList& origins, const QString& missing)
{
    auto* question = new QMessageBox(QMessageBox::Question, "Missing Matrix", {}, QMessageBox::Cancel, &m_window);
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->setTextFormat(Qt::PlainText);
    question->setText("A matrix that is needed is not at\n" + missing + "\n\nWhere did it go?");
    QPushButton* locate = question->addButton("&Locate…", QMessageBox::AcceptRole);
    question->setDefaultButton(locate);
    connect(locate, &QPushButton::clicked, this, [this, session, origins, missing] {
        askForMatrix(&m_window, "Locate " + QFileInfo(missing).fileName(),
                     [this, session, origins, missing](const QString& found) {
                         openSession(relocated(session, missing, found), origins);
                     });
    });
    question->open();
}

void Documents::saveTo(const QString& path, const std::function<void()>& onSaved)
{
    const Session session = withTimings(m_exploration.state());
    m_exporter.write({bytesOutput(path, sessionJson(session, path))},
                     [this, path, measured = measuredJson(session), onSaved] {
                         m_exploration.setFile(path);
                         m_settled = measured;
                         remember({path});
                         if (onSaved) {
                             onSaved();
                         }
                     });
}

} // namespace spamm::ui
