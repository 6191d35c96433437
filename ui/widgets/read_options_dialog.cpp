#include "ui/widgets/read_options_dialog.h"

#include "ui/widgets/common.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QSpinBox>

namespace spamm::ui {
namespace {

QComboBox* presenceBox(const QString& name, ReadOptions::Presence presence)
{
    auto* box = new QComboBox;
    box->setObjectName(name);
    box->addItems({"Detect", "Names", "Data"});
    box->setCurrentIndex(static_cast<int>(presence));
    return box;
}

} // namespace

ReadOptionsDialog::ReadOptionsDialog(const ReadOptions& options, QWidget* parent)
    : QDialog(parent),
      m_header(presenceBox("header", options.header)),
      m_rowLabels(presenceBox("rowLabels", options.rowLabels)),
      m_separator(new QComboBox),
      m_skipLines(new QSpinBox),
      m_decimalComma(new QCheckBox("&Decimal comma: 1,204 means 1.204"))
{
    for (const auto& [name, separator] : {std::pair("Detect", '\0'),
                                          {"Comma", ','},
                                          {"Semicolon", ';'},
                                          {"Tab", '\t'},
                                          {"Spaces", ' '},
                                          {"Bar", '|'}}) {
        m_separator->addItem(name, QChar(separator));
    }
    m_separator->setCurrentIndex(m_separator->findData(QChar(options.separator.value_or('\0'))));
    m_skipLines->setRange(0, std::numeric_limits<int>::max());
    m_skipLines->setValue(static_cast<int>(std::min<Index>(options.skipLines, m_skipLines->maximum())));
    m_decimalComma->setChecked(options.decimalComma);

    auto* form = new QFormLayout;
    form->addRow(plainLabel("For CSV and other text tables.", "muted"));
    form->addRow("&Lines to pass over", m_skipLines);
    form->addRow("The first &row holds", m_header);
    form->addRow("The first &column holds", m_rowLabels);
    form->addRow("&Separator", m_separator);
    form->addRow(m_decimalComma);
    finishDialog(*this, "How to Read the File", form);
}

ReadOptions ReadOptionsDialog::options() const
{
    ReadOptions options;
    options.header = static_cast<ReadOptions::Presence>(m_header->currentIndex());
    options.rowLabels = static_cast<ReadOptions::Presence>(m_rowLabels->currentIndex());
    options.skipLines = m_skipLines->value();
    options.decimalComma = m_decimalComma->isChecked();
    if (m_separator->currentIndex() > 0) {
        options.separator = m_separator->currentData().toChar().toLatin1();
    }
    return options;
}

} // namespace spamm::ui
