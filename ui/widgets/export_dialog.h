#pragma once

#include "ui/files/outputs.h"
#include "ui/model/worker.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QLabel;
class QListWidget;
class QSpinBox;
class QTableWidget;
class QTableWidgetItem;

namespace spamm::ui {

class FormGrid;

/// What was chosen for the last export beside the page, which the next one starts from.
struct ExportChoices {
    PageFormat format = PageFormat::Pdf;
    int dpi = 300;
};

/// Chooses a figure or a sheet of several, with format, size and wording, beside a preview.
class ExportDialog : public QDialog {
    Q_OBJECT

public:
    /// An empty key starts on the sheet. Throws InputError if nothing can be exported.
    ExportDialog(const State& state, const QString& key, const ExportChoices& choices, QWidget* parent);

    Page page() const { return pageOf(keys(), m_state); }
    const PageSettings& settings() const { return m_state.session.view.page; }
    Ramp ramp() const { return m_state.session.view.ramp; }
    ExportChoices choices() const;
    QString suggestedName() const;

private:
    void fillPanels();
    void layOut();
    void connectControls();
    QStringList keys() const;
    bool isSheet() const;
    void setSize(QSizeF millimetres);
    void applyPreset();
    void choosePanels();
    void refresh();
    void listTexts();
    void editText(const QTableWidgetItem* item);
    void drawPreview(const Page& page);

    State m_state; ///< As it was when the dialog opened, with the page settings as they are chosen here.
    QStringList m_keys;
    FormGrid* m_form;
    QComboBox* m_figure;
    QListWidget* m_panels;
    QSpinBox* m_columns;
    QComboBox* m_format;
    QComboBox* m_preset;
    QSpinBox* m_width;
    QSpinBox* m_height;
    QSpinBox* m_dpi;
    QCheckBox* m_titles;
    QCheckBox* m_caption;
    QCheckBox* m_errorBars;
    QCheckBox* m_cursors;
    QSpinBox* m_points;
    QComboBox* m_ramp;
    QTableWidget* m_texts;
    QLabel* m_pixels;
    QLabel* m_preview;
    Worker m_previewer;
};

} // namespace spamm::ui
