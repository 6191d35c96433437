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

    /// A session, or A, or A and B. Matrices keep the present tile size, precision, back end, cut and pins.
    void open(const QStringList& paths);
    void openExample(const Example& example);

    /// `origins` are the files that it came from. If it is a session's, asks where any missing matrix went.
    void openSession(const Session& session, const QStringList& origins);

    void save();
    void saveAs();

    void fillRecentMenu(QMenu& menu);

private:
    Session continuedWith(const ProblemSettings& sources) const;
    void askWhereItWent(const Session& session, const QStringList& origins, const QString& missing);
    void saveTo(const QString& path);

    Exploration& m_exploration;
    Exporter& m_exporter;
    QWidget& m_window;
    QString m_sessionPath;
    QString m_openingPath; ///< Becomes the session's path once that has loaded.
};

} // namespace spamm::ui
