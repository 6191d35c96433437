#pragma once

#include "ui/files/outputs.h"
#include "ui/model/worker.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QLabel;
class QSpinBox;

namespace spamm::ui {

/// What was chosen for the last export, which the next one starts from.
struct ExportChoices {
    PageFormat format = PageFormat::Pdf;
    int dpi = 300;
    bool titles = true;
    bool caption = true;
    QSizeF figureSize = usualPageSize(1);
};

/// Chooses a figure or the sheet of all, with format and size, beside a preview.
class ExportDialog : public QDialog {
    Q_OBJECT

public:
    /// An empty key starts on the sheet. Throws InputError if nothing can be exported.
    ExportDialog(const State& state, const QString& key, const ExportChoices& choices, QWidget* parent);

    Page page() const;
    ExportChoices choices() const;
    QString suggestedName() const;

private:
    bool isSheet() const;
    void chooseFigure();
    void refresh();
    void drawPreview(const Page& page);

    QStringList m_keys;
    Page m_sheet; ///< Of all the keys, as they were when the dialog opened.
    QSizeF m_figureSize;
    QComboBox* m_figure;
    QComboBox* m_format;
    QSpinBox* m_width;
    QSpinBox* m_height;
    QSpinBox* m_dpi;
    QCheckBox* m_titles;
    QCheckBox* m_caption;
    QLabel* m_pixels;
    QLabel* m_preview;
    Worker m_previewer;
};

} // namespace spamm::ui
