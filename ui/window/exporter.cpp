#include "ui/window/exporter.h"

#include "compute/io/writers/matrix_writer.h"
#include "ui/text/command.h"
#include "ui/text/summary.h"
#include "ui/widgets/common.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMessageBox>

namespace spamm::ui {

void attempt(Exploration& exploration, const std::function<void()>& action)
{
    try {
        action();
    } catch (const std::exception& error) {
        exploration.notify(Notice::of(error));
    }
}

Exporter::Exporter(Exploration& exploration, QWidget& window)
    : QObject(&window), m_exploration(exploration), m_window(window)
{
    connect(&exploration, &Exploration::changed, this, &Exporter::writeResultWhenThere);
}

void Exporter::exportFigure(const QString& key)
{
    attempt(m_exploration, [&] {
        auto* dialog = new ExportDialog(m_exploration.state(), key, m_choices, &m_window);
        connect(dialog, &QDialog::accepted, this, [this, dialog] {
            m_choices = dialog->choices();
            ViewSettings view = m_exploration.state().session.view;
            view.page = dialog->settings();
            view.ramp = dialog->ramp();
            m_exploration.setView(view);
            save("Export Figure", dialog->suggestedName(), [this, page = dialog->page()](const QString& path) {
                return pageOutput(path, PageLayout(page), formatOf(path), m_choices.dpi);
            });
        });
        dialog->open();
    });
}

void Exporter::copyFigure(const QString& key)
{
    attempt(m_exploration, [&] {
        const State& state = m_exploration.state();
        const Page page = pageOf(key.isEmpty() ? sheetFigures(state) : QStringList{key}, state);
        const QString message = key.isEmpty() ? "Copied all figures." : "Copied “" + page.figures.front().title + "”.";
        start([this, layout = PageLayout(page), dpi = key.isEmpty() ? 150 : 300, message](const Progress&) {
            return [this, image = layout.image(dpi), message] {
                QGuiApplication::clipboard()->setImage(image);
                emit done(message);
            };
        });
    });
}

void Exporter::exportData(const QString& key)
{
    save("Export Data", dataFileName(key, m_exploration.state()),
         [this, key](const QString& path) { return dataOutput(path, key, m_exploration.state()); });
}

void Exporter::exportAs(const QString& title, const QString& suggestion, Output (*make)(const QString&, const State&))
{
    save(title, suggestion, [this, make](const QString& path) { return make(path, m_exploration.state()); });
}

void Exporter::exportTable(const StudyKind& kind)
{
    save("Export " + kind.table, kind.fileName,
         [this, study = kind.study](const QString& path) { return studyOutput(path, study, m_exploration.state()); });
}

void Exporter::exportWindow()
{
    save("Export Window", "window.png", [this](const QString& path) {
        if (!path.endsWith(".png", Qt::CaseInsensitive)) {
            throw InputError(path.toStdString() + ": the window is exported as PNG, so the name must end in .png");
        }
        return imageOutput(path, m_window.grab().toImage());
    });
}

void Exporter::exportReport()
{
    askForFolder(&m_window, "Export Report to Folder", [this](const QString& folder) {
        attempt(m_exploration, [&] {
            const FolderReport report(folder, m_exploration.state(), m_window.grab().toImage());
            const QStringList endangered = report.endangeredFiles();
            if (endangered.isEmpty()) {
                writeReport(report, folder);
                return;
            }
            auto* question =
                new QMessageBox(QMessageBox::Warning, "Replace Files",
                                QString("Replace or remove %1 of this folder's files?").arg(endangered.size()),
                                QMessageBox::Yes | QMessageBox::Cancel, &m_window);
            question->setAttribute(Qt::WA_DeleteOnClose);
            question->setInformativeText(endangered.join(", "));
            question->setDefaultButton(QMessageBox::Cancel);
            connect(question, &QDialog::finished, this, [this, report, folder](int answer) {
                if (answer == QMessageBox::Yes) {
                    writeReport(report, folder);
                }
            });
            question->open();
        });
    });
}

void Exporter::writeReport(const FolderReport& report, const QString& folder)
{
    start([this, report, folder](const Progress&) {
        report.write({});
        return [this, count = report.names().size() + 1, folder] {
            emit done(QString("Wrote %1 files to ").arg(count) + folder);
        };
    });
}

void Exporter::saveResult()
{
    askWhereToSave(&m_window, "Save Result", "result.npz", [this](const QString& path) {
        attempt(m_exploration, [&] {
            requireMatrixFormat(sourceText(path));
            m_exploration.wantResult(true);
            m_awaitedResult = {path, m_exploration.state().session.cut};
            writeResultWhenThere();
        });
    });
}

void Exporter::writeResultWhenThere()
{
    const State& state = m_exploration.state();
    if (!m_awaitedResult) {
        return;
    }
    const auto [path, cut] = *m_awaitedResult;
    const bool isOvertaken = !state.wantsResult || state.session.cut != cut;
    if (!isOvertaken && (state.currentResult() == nullptr || state.isCutBehind())) {
        return;
    }
    m_awaitedResult.reset();
    if (!isOvertaken) {
        attempt(m_exploration, [&] { write({resultOutput(path, state)}); });
    } else if (!state.notice) {
        m_exploration.notify(
            Notice{Notice::Kind::Failure, "the result was not saved, since the settings changed before it was there"});
    }
    m_exploration.wantResult(false);
}

void Exporter::copySummary()
{
    if (const State& state = m_exploration.state(); state.prepared()) {
        const Summary summary = summaryOf(state);
        QStringList lines = QStringList{summary.headline, summary.details, summary.product} + summary.warnings;
        lines.removeAll(QString());
        QGuiApplication::clipboard()->setText(lines.join('\n') + '\n' + captionOf(state));
        emit done("Copied the summary.");
    }
}

void Exporter::copyCommand()
{
    if (const QString command = commandOf(m_exploration.state()); !command.isEmpty()) {
        QGuiApplication::clipboard()->setText(command);
        emit done("Copied: " + command);
    }
}

void Exporter::write(std::vector<Output> outputs, const std::function<void()>& onWritten)
{
    const QString message = "Wrote " + outputs.front().path;
    const auto report = [this, message, onWritten] {
        emit done(message);
        if (onWritten) {
            onWritten();
        }
    };
    start([outputs = std::move(outputs), inputs = inputFiles(m_exploration.state()), report](const Progress&) {
        writeOutputs(outputs, inputs);
        return Worker::Delivery(report);
    });
}

void Exporter::start(Worker::Job job)
{
    m_worker.start(std::move(job), [this](const std::exception& error) { m_exploration.notify(Notice::of(error)); });
}

void Exporter::save(const QString& title, const QString& suggestion, const std::function<Output(const QString&)>& make)
{
    askWhereToSave(&m_window, title, suggestion,
                   [this, make](const QString& path) { attempt(m_exploration, [&] { write({make(path)}); }); });
}

} // namespace spamm::ui
