#pragma once

#include "compute/io/open_source.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QSpinBox;

namespace spamm::ui {

/// Overrides what the readers of text have worked out.
class ReadOptionsDialog : public QDialog {
    Q_OBJECT

public:
    ReadOptionsDialog(const ReadOptions& options, QWidget* parent);

    ReadOptions options() const;

private:
    QComboBox* m_format;
    QComboBox* m_indexBase;
    QComboBox* m_symmetry;
    QComboBox* m_header;
    QComboBox* m_rowLabels;
    QComboBox* m_separator;
    QSpinBox* m_skipLines;
    QCheckBox* m_decimalComma;
};

} // namespace spamm::ui
