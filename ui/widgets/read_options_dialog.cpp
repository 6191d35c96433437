#include "ui/widgets/read_options_dialog.h"

#include "ui/widgets/common.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QSpinBox>

namespace spamm::ui {
namespace {

/// The items are in the order of the enumeration.
template <typename Enum>
QComboBox* choiceBox(const QString& name, const QStringList& items, Enum chosen)
{
    auto* box = new QComboBox;
    box->setObjectName(name);
    box->addItems(items);
    box->setCurrentIndex(static_cast<int>(chosen));
    return box;
}

QComboBox* presenceBox(const QString& name, ReadOptions::Presence presence)
{
    return choiceBox(name, {"Detect", "Names", "Data"}, presence);
}

} // namespace

ReadOptionsDialog::ReadOptionsDialog(const ReadOptions& options, QWidget* parent)
    : QDialog(parent),
      m_format(choiceBox("format", {"Detect", "A row of the matrix", "A triplet: row, column, value"}, options.format)),
      m_indexBase(choiceBox("indexBase", {"Detect", "0", "1"}, options.indexBase)),
      m_symmetry(choiceBox("symmetry",
                           {"Not given", "General: as listed", "Symmetric: mirrored", "Skew: mirrored and negated"},
                           options.symmetry ? static_cast<int>(*options.symmetry) + 1 : 0)),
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
    form->addRow(plainLabel("For text that does not describe itself, such as CSV.", "muted"));
    form->addRow("&Each line is", m_format);
    form->addRow("&Lines to pass over", m_skipLines);
    form->addRow("The first &row holds", m_header);
    form->addRow("The first &column holds", m_rowLabels);
    form->addRow("&Separator", m_separator);
    form->addRow(m_decimalComma);
    form->addRow(plainLabel("For triplets.", "muted"));
    form->addRow("&Indices count from", m_indexBase);
    form->addRow("S&ymmetry", m_symmetry);
    const auto followFormat = [this] {
        const bool isTable = m_format->currentIndex() == static_cast<int>(ReadOptions::Format::Table);
        m_indexBase->setDisabled(isTable);
        m_symmetry->setDisabled(isTable);
    };
    connect(m_format, &QComboBox::currentIndexChanged, this, followFormat);
    followFormat();
    finishDialog(*this, "How to Read the File", form);
}

ReadOptions ReadOptionsDialog::options() const
{
    ReadOptions options;
    options.format = static_cast<ReadOptions::Format>(m_format->currentIndex());
    options.indexBase = static_cast<ReadOptions::IndexBase>(m_indexBase->currentIndex());
    if (m_symmetry->currentIndex() > 0) {
        options.symmetry = static_cast<Symmetry>(m_symmetry->currentIndex() - 1);
    }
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
