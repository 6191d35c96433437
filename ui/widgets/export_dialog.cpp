#include "ui/widgets/export_dialog.h"

#include "ui/widgets/common.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QSpinBox>

namespace spamm::ui {
namespace {

QSpinBox* spinBox(const QString& name, int least, int most, const QString& unit)
{
    auto* box = new QSpinBox;
    box->setObjectName(name);
    box->setRange(least, most);
    box->setSuffix(unit);
    box->setKeyboardTracking(false);
    return box;
}

} // namespace

ExportDialog::ExportDialog(const State& state, const QString& key, const ExportChoices& choices, QWidget* parent)
    : QDialog(parent),
      m_keys(exportableFigures(state)),
      m_sheet(pageOf(m_keys, state)),
      m_figureSize(choices.figureSize),
      m_figure(new QComboBox),
      m_format(new QComboBox),
      m_width(spinBox("width", 60, 1000, " mm")),
      m_height(spinBox("height", 50, 1000, " mm")),
      m_dpi(spinBox("dpi", 72, 1200, " dpi")),
      m_titles(new QCheckBox("&Title")),
      m_caption(new QCheckBox("&Caption with the settings")),
      m_pixels(plainLabel({}, "muted")),
      m_preview(plainLabel())
{
    m_figure->setObjectName("figure");
    for (const Figure& figure : m_sheet.figures) {
        m_figure->addItem(figure.title);
    }
    m_figure->addItem("All figures as one sheet");
    m_figure->setCurrentIndex(static_cast<int>(m_keys.contains(key) ? m_keys.indexOf(key) : m_keys.size()));
    m_format->setObjectName("format");
    m_format->addItems({"PNG", "PDF", "SVG"});
    m_format->setCurrentIndex(static_cast<int>(choices.format));
    m_dpi->setValue(choices.dpi);
    m_titles->setObjectName("titles");
    m_titles->setChecked(choices.titles);
    m_caption->setObjectName("caption");
    m_caption->setChecked(choices.caption);
    m_preview->setObjectName("preview");
    m_preview->setFixedSize(520, 440);
    m_preview->setAlignment(Qt::AlignCenter);

    auto* form = new QFormLayout;
    form->addRow("&Figure", m_figure);
    form->addRow("F&ormat", m_format);
    form->addRow("&Width", m_width);
    form->addRow("&Height", m_height);
    form->addRow("&Resolution", m_dpi);
    form->addRow(QString(), m_pixels);
    form->addRow(QString(), m_titles);
    form->addRow(QString(), m_caption);
    auto* row = new QHBoxLayout;
    row->setSpacing(16);
    form->setSpacing(6);
    row->addLayout(form);
    row->addWidget(m_preview);
    finishDialog(*this, "Export Figure", row);

    chooseFigure();
    connect(m_figure, &QComboBox::currentIndexChanged, this, &ExportDialog::chooseFigure);
    connect(m_format, &QComboBox::currentIndexChanged, this, &ExportDialog::refresh);
    connect(m_titles, &QCheckBox::toggled, this, &ExportDialog::refresh);
    connect(m_caption, &QCheckBox::toggled, this, &ExportDialog::refresh);
    for (const QSpinBox* box : {m_width, m_height, m_dpi}) {
        connect(box, &QSpinBox::valueChanged, this, &ExportDialog::refresh);
    }
}

Page ExportDialog::page() const
{
    return {isSheet() ? m_sheet.figures : std::vector{m_sheet.figures.at(m_figure->currentIndex())},
            m_caption->isChecked() ? m_sheet.caption : QString(), QSizeF(m_width->value(), m_height->value()),
            m_titles->isChecked()};
}

ExportChoices ExportDialog::choices() const
{
    return {static_cast<PageFormat>(m_format->currentIndex()), m_dpi->value(), m_titles->isChecked(),
            m_caption->isChecked(), m_figureSize};
}

QString ExportDialog::suggestedName() const
{
    return m_keys.value(m_figure->currentIndex(), "sheet") + '.' + suffixOf(choices().format);
}

bool ExportDialog::isSheet() const
{
    return m_figure->currentIndex() == m_keys.size();
}

void ExportDialog::chooseFigure()
{
    const QSize size = (isSheet() ? m_sheet.millimetres : m_figureSize).toSize();
    const QSignalBlocker widthBlocker(m_width);
    const QSignalBlocker heightBlocker(m_height);
    m_width->setValue(size.width());
    m_height->setValue(size.height());
    refresh();
}

void ExportDialog::refresh()
{
    const Page chosen = page();
    if (!isSheet()) {
        m_figureSize = chosen.millimetres;
    }
    const bool isRaster = choices().format == PageFormat::Png;
    const QSize pixels = pixelSize(chosen.millimetres, m_dpi->value());
    m_dpi->setEnabled(isRaster);
    m_pixels->setText(isRaster ? QString("%1 × %2 pixels").arg(pixels.width()).arg(pixels.height())
                               : "Vector text, lossless cells");
    drawPreview(chosen);
}

void ExportDialog::drawPreview(const Page& page)
{
    const QSizeF fitted = page.millimetres.scaled(m_preview->size(), Qt::KeepAspectRatio) * devicePixelRatioF();
    const int dpi = static_cast<int>(25.4 * fitted.width() / page.millimetres.width());
    m_previewer.cancel();
    m_previewer.start(
        [this, layout = PageLayout(page), dpi](const Progress&) {
            return [this, image = layout.image(dpi)] {
                QPixmap preview = QPixmap::fromImage(image);
                preview.setDevicePixelRatio(devicePixelRatioF());
                m_preview->setPixmap(preview);
            };
        },
        [this](const std::exception& error) { m_preview->setText(error.what()); });
}

} // namespace spamm::ui
