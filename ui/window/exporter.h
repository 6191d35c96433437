#pragma once

#include "ui/files/report.h"
#include "ui/model/exploration.h"
#include "ui/widgets/export_dialog.h"

namespace spamm::ui {

/// All that leaves the window, as a file or through the clipboard. Figures are drawn and files are written on a worker;
/// a failure becomes the model's notice.
class Exporter : public QObject {
    Q_OBJECT

public:
    Exporter(Exploration& exploration, QWidget& window);

    /// An empty key stands for the sheet of all figures.
    void exportFigure(const QString& key);
    void copyFigure(const QString& key);
    void exportData(const QString& key);

    /// Asks for a path, of which `make` makes the output.
    void exportAs(const QString& title, const QString& suggestion, Output (*make)(const QString&, const State&));
    void exportTable(const StudyKind& kind);
    void saveResult();
    void exportWindow();
    void exportReport();
    void copySummary();
    void copyCommand();

    /// Calls back once all the files are whole.
    void write(std::vector<Output> outputs, const std::function<void()>& onWritten = {});

signals:
    void done(const QString& message);

private:
    void start(Worker::Job job);
    void writeResultWhenThere();
    void writeReport(const FolderReport& report, const QString& folder);

    /// Asks where to, and only then makes the output, from the state of that moment.
    void save(const QString& title, const QString& suggestion, const std::function<Output(const QString&)>& make);

    Exploration& m_exploration;
    QWidget& m_window;
    ExportChoices m_choices;
    std::optional<std::pair<QString, Cut>> m_awaitedResult; ///< Where it is to go, and of which cut.
    Worker m_worker;
};

/// Runs the action, and turns whatever it throws into a notice.
void attempt(Exploration& exploration, const std::function<void()>& action);

} // namespace spamm::ui
