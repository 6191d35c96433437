#pragma once

#include "ui/files/examples.h"
#include "ui/window/exporter.h"

class QMenu;

namespace spamm::ui {

/// Opens matrices, examples and sessions, saves sessions, and remembers the recent ones.
class Documents : public QObject {
    Q_OBJECT

public:
    Documents(Exploration& exploration, Exporter& exporter, QWidget& window);

    void askToOpen();
    void askForStructure();

    /// Leaves a record for the matrices that it was made from, and pins what it has measured.
    void findMatrices();

    /// A session, records, A, or A and B, or a structure with any but the first. Matrices keep the present tile size,
    /// precision, back end, cut and pins.
    void open(const QStringList& paths);
    /// A small file may hold points, and the exploration hears of it only once that is known.
    bool isReading() const { return m_reader.busy(); }

    void openExample(const Example& example);

    /// `origins` are the files that it came from. If it is a session's, asks where any missing matrix went.
    void openSession(const Session& session, const QStringList& origins);

    void save(const std::function<void()>& onSaved = {});
    void saveAs(const std::function<void()>& onSaved = {});

    /// Pins and timings are all of a session that cannot be set again in a moment.
    bool hasUnsavedMeasurements() const;

    /// Goes on once they are saved or given up.
    void askToSave(const std::function<void()>& goOn);

    void fillRecentMenu(QMenu& menu);

private:
    void open(const QStringList& paths, const std::string& structure);
    void setStructure(const QString& path);
    void openPointsOrMatrix(const QString& path);
    Session continuedWith(const ProblemSettings& sources) const;
    void askWhereItWent(const Session& session, const QStringList& origins, const QString& missing);
    void saveTo(const QString& path, const std::function<void()>& onSaved);

    Exploration& m_exploration;
    Exporter& m_exporter;
    QWidget& m_window;
    std::string m_settled; ///< The measurements as JSON, as they were when last opened, saved or given up.
    Worker m_reader;
};

} // namespace spamm::ui
