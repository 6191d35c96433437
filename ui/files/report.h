#pragma once

#include "ui/files/outputs.h"

namespace spamm::ui {

/// What `--export` writes, as far as it is there.
class FolderReport {
public:
    FolderReport(QString folder, const State& state, QImage window);

    /// The names of the files that writing would replace, or remove as an earlier report's. Throws as requireSafe().
    QStringList endangeredFiles() const;

    /// As writeOutputs(). The last file, report.txt, says what the others were made from and lists their checksums.
    /// Files that an earlier one lists are removed if they are unchanged and no part of this report.
    void write(const Progress& progress) const;

    /// Without report.txt.
    QStringList names() const;

private:
    void addFigures(const QStringList& figures, const State& state);
    QString pathOf(const QString& name) const { return m_folder + '/' + name; }
    QStringList leftovers() const;

    QString m_folder;
    QString m_origin;
    QStringList m_inputs;
    std::vector<Output> m_outputs;
};

} // namespace spamm::ui
