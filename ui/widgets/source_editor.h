#pragma once

#include "ui/model/exploration.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;

namespace spamm::ui {

class GeneratorForm;
class BoxForm;
class KernelForm;

enum class Operand { A, B };

/// Chooses one of the two matrices. A file that is dropped on it replaces that matrix alone.
class SourceEditor : public QWidget {
    Q_OBJECT

public:
    SourceEditor(Exploration& exploration, Operand operand);

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QWidget* makeFileForm();
    std::optional<SourceSetting> setting() const;
    void apply(const std::optional<SourceSetting>& source);
    void refresh();
    void nameForJob();
    void display(const std::optional<SourceSetting>& source);
    const OpenedSource* opened() const;
    QString notes() const;
    void listMatrices();
    void chooseKind();
    std::pair<Index, Index> fittingSize() const;
    void chooseFile();
    void editReadOptions();

    Exploration& m_exploration;
    Operand m_operand;
    std::optional<SourceSetting> m_shown;
    QLabel* m_heading;
    QComboBox* m_kind;
    GeneratorForm* m_generator;
    BoxForm* m_box;
    KernelForm* m_kernel;
    QLineEdit* m_fileName;
    QComboBox* m_matrices; ///< Those of a file that holds several.
    QWidget* m_file;
    QCheckBox* m_transposed;
    QLabel* m_notes;
};

/// The local files that a drag carries.
QStringList droppedFiles(const QDropEvent& event);

} // namespace spamm::ui
