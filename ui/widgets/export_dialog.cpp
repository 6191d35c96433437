#include "ui/widgets/export_dialog.h"

#include "ui/figures/catalogue.h"
#include "ui/figures/chart_setting.h"
#include "ui/widgets/common.h"
#include "ui/widgets/form_grid.h"

#include <QCheckBox>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QListWidget>
#include <QSpinBox>
#include <QTableWidget>

#include <algorithm>
#include <cmath>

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

struct Preset {
    const char* name;
    QSizeF millimetres;
    double magnification;
    bool isForJournal; ///< Whose own caption takes the place of ours, and of the title.
};

constexpr std::array presets{Preset{"One journal column", {85.0, 75.0}, 1.0, true},
                             Preset{"Two journal columns", {180.0, 95.0}, 1.0, true},
                             Preset{"Slide", {254.0, 143.0}, 1.7, false}};

} // namespace

ExportDialog::ExportDialog(const State& state, const QString& key, const ExportChoices& choices, QWidget* parent)
    : QDialog(parent),
      m_state(state),
      m_keys(exportableFigures(state)),
      m_form(new FormGrid),
      m_figure(new QComboBox),
      m_panels(new QListWidget),
      m_columns(spinBox("columns", 0, PageSettings::mostColumns, {})),
      m_format(new QComboBox),
      m_preset(new QComboBox),
      m_width(spinBox("width", 60, 1000, " mm")),
      m_height(spinBox("height", 50, 1000, " mm")),
      m_dpi(spinBox("dpi", 72, 1200, " dpi")),
      m_titles(new QCheckBox("&Title")),
      m_caption(new QCheckBox("&Caption with the settings")),
      m_errorBars(new QCheckBox("&Error bars")),
      m_cursors(new QCheckBox("&Mark the cut and zeros")),
      m_points(spinBox("points", static_cast<int>(leastPoints), 36, " pt")),
      m_ramp(new QComboBox),
      m_texts(new QTableWidget(0, 1)),
      m_pixels(plainLabel({}, "muted")),
      m_preview(plainLabel())
{
    m_figure->setObjectName("figure");
    m_figure->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    if (m_keys.isEmpty()) {
        throw InputError("no figure has been computed for the present settings");
    }
    for (const QString& one : m_keys) {
        m_figure->addItem(figureOf(one, state).title);
    }
    m_figure->addItem("Several figures as one sheet");
    m_figure->setCurrentIndex(static_cast<int>(m_keys.contains(key) ? m_keys.indexOf(key) : m_keys.size()));
    fillPanels();
    m_format->setObjectName("format");
    m_format->addItems({"PNG", "PDF", "SVG"});
    m_format->setCurrentIndex(static_cast<int>(choices.format));
    m_preset->setObjectName("preset");
    for (const Preset& preset : presets) {
        m_preset->addItem(preset.name);
    }
    m_preset->setPlaceholderText("Custom");
    m_dpi->setValue(choices.dpi);
    m_titles->setObjectName("titles");
    m_caption->setObjectName("caption");
    m_preview->setObjectName("preview");
    m_errorBars->setObjectName("errorBars");
    m_cursors->setObjectName("cursors");
    m_ramp->setObjectName("ramp");
    m_ramp->addItems(rampNames());
    m_ramp->setCurrentIndex(static_cast<int>(ramp()));
    m_texts->setObjectName("texts");
    m_texts->setHorizontalHeaderLabels({"Labels: type over any"});
    m_texts->setToolTip(plainTip("An empty label is left out. Type a single minus sign to get the usual one back."));
    m_texts->horizontalHeader()->setStretchLastSection(true);
    m_texts->verticalHeader()->hide();
    m_texts->setEditTriggers(QAbstractItemView::AllEditTriggers);
    m_texts->setTabKeyNavigation(false);
    m_texts->setFixedWidth(24 * fontMetrics().horizontalAdvance('0'));
    m_preview->setFixedSize(400, 400);
    m_preview->setAlignment(Qt::AlignCenter);
    layOut();
    refresh();
    connectControls();
}

void ExportDialog::fillPanels()
{
    m_panels->setObjectName("panels");
    m_panels->setToolTip(plainTip("Tick the figures of the sheet, and drag them into their order."));
    m_panels->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Expanding);
    m_panels->setDragDropMode(QAbstractItemView::InternalMove);
    const QStringList chosen = sheetFigures(m_state);
    QStringList all = chosen + m_keys;
    all.removeDuplicates();
    for (const QString& key : all) {
        auto* item = new QListWidgetItem(m_figure->itemText(static_cast<int>(m_keys.indexOf(key))), m_panels);
        item->setData(Qt::UserRole, key);
        item->setToolTip(plainTip(item->text()));
        item->setCheckState(chosen.contains(key) ? Qt::Checked : Qt::Unchecked);
    }
    m_columns->setSpecialValueText("Automatic");
    m_columns->setValue(static_cast<int>(settings().sheetColumns));
}

void ExportDialog::layOut()
{
    m_form->addRow("&Figure", m_figure);
    m_form->addRow("&Panels", m_panels);
    m_form->addRow("Co&lumns", m_columns);
    m_form->addRow("F&ormat", m_format);
    m_form->addRow("&Size", m_preset);
    m_form->addRow("&Width", m_width);
    m_form->addRow("&Height", m_height);
    m_form->addRow("&Resolution", m_dpi);
    m_form->addRow(QString(), m_pixels);
    m_form->addRow("Te&xt", m_points);
    m_form->addRow("Colo&urs", m_ramp);
    for (QCheckBox* box : {m_titles, m_caption, m_errorBars, m_cursors}) {
        m_form->addRow(QString(), box);
    }
    auto* row = new QHBoxLayout;
    row->setSpacing(16);
    m_form->setSpacing(4);
    row->addLayout(m_form);
    row->addWidget(m_preview);
    row->addWidget(m_texts);
    finishDialog(*this, "Export Figure", row);
}

void ExportDialog::connectControls()
{
    connect(m_figure, &QComboBox::currentIndexChanged, this, &ExportDialog::refresh);
    connect(m_format, &QComboBox::currentIndexChanged, this, &ExportDialog::refresh);
    connect(m_dpi, &QSpinBox::valueChanged, this, &ExportDialog::refresh);
    connect(m_preset, &QComboBox::activated, this, &ExportDialog::applyPreset);
    connect(m_panels, &QListWidget::itemChanged, this, &ExportDialog::choosePanels);
    connect(m_panels->model(), &QAbstractItemModel::rowsMoved, this, &ExportDialog::choosePanels);
    connect(m_columns, &QSpinBox::valueChanged, this, &ExportDialog::choosePanels);
    PageSettings& page = m_state.session.view.page;
    for (const auto& [box, flag] : {std::pair(m_titles, &page.titles),
                                    {m_caption, &page.caption},
                                    {m_errorBars, &page.errorBars},
                                    {m_cursors, &page.cursors}}) {
        connect(box, &QCheckBox::toggled, this, [this, flag = flag](bool on) {
            *flag = on;
            refresh();
        });
    }
    connect(m_points, &QSpinBox::valueChanged, this, [this, &page](int points) {
        page.points = points;
        refresh();
    });
    connect(m_ramp, &QComboBox::activated, this, [this](int index) {
        m_state.session.view.ramp = static_cast<Ramp>(index);
        refresh();
    });
    connect(m_texts, &QTableWidget::itemChanged, this, &ExportDialog::editText);
    for (const QSpinBox* box : {m_width, m_height}) {
        connect(box, &QSpinBox::valueChanged, this, [this] { setSize(QSizeF(m_width->value(), m_height->value())); });
    }
}

ExportChoices ExportDialog::choices() const
{
    return {static_cast<PageFormat>(m_format->currentIndex()), m_dpi->value()};
}

QString ExportDialog::suggestedName() const
{
    return m_keys.value(m_figure->currentIndex(), "sheet") + '.' + suffixOf(choices().format);
}

QStringList ExportDialog::keys() const
{
    return isSheet() ? sheetFigures(m_state) : QStringList{m_keys.at(m_figure->currentIndex())};
}

bool ExportDialog::isSheet() const
{
    return m_figure->currentIndex() == m_keys.size();
}

void ExportDialog::setSize(QSizeF millimetres)
{
    PageSettings& page = m_state.session.view.page;
    (keys().size() > 1 ? page.sheetSize : page.figureSize) = millimetres;
    refresh();
}

void ExportDialog::applyPreset()
{
    const Preset& preset = presets.at(m_preset->currentIndex());
    PageSettings& page = m_state.session.view.page;
    page.magnification = preset.magnification;
    page.titles = page.caption = page.cursors = !preset.isForJournal;
    page.points.reset();
    QSizeF size = preset.millimetres;
    if (keys().size() > 1 && preset.isForJournal) {
        size = usualPageSize(keys().size(), m_columns->value(), size.width());
    }
    setSize(size);
}

void ExportDialog::choosePanels()
{
    PageSettings& page = m_state.session.view.page;
    page.sheet.clear();
    for (int row = 0; row < m_panels->count(); ++row) {
        if (m_panels->item(row)->checkState() == Qt::Checked) {
            page.sheet << m_panels->item(row)->data(Qt::UserRole).toString();
        }
    }
    page.sheetColumns = m_columns->value();
    const bool keepsPreset = m_preset->currentIndex() >= 0;
    page.sheetSize.reset();
    keepsPreset ? applyPreset() : refresh();
}

void ExportDialog::refresh()
{
    const Page chosen = page();
    const QSignalBlocker widthBlocker(m_width);
    const QSignalBlocker heightBlocker(m_height);
    const QSignalBlocker pointsBlocker(m_points);
    m_points->setValue(qRound(pointsOf(chosen)));
    m_width->setValue(qRound(chosen.millimetres.width()));
    m_height->setValue(qRound(chosen.millimetres.height()));
    for (const auto& [box, isOn] : {std::pair(m_titles, settings().titles),
                                    {m_caption, settings().caption},
                                    {m_errorBars, settings().errorBars},
                                    {m_cursors, settings().cursors}}) {
        const QSignalBlocker quiet(box);
        box->setChecked(isOn);
    }
    listTexts();
    const auto* preset = std::ranges::find_if(presets, [&](const Preset& one) {
        return one.millimetres.width() == chosen.millimetres.width() && one.magnification == chosen.magnification;
    });
    const bool isAsPreset = preset != presets.end() && (!preset->isForJournal || !settings().cursors);
    m_preset->setCurrentIndex(!isAsPreset ? -1 : static_cast<int>(preset - presets.begin()));
    m_form->setRowVisible(m_panels, isSheet());
    m_form->setRowVisible(m_columns, isSheet());

    const bool isRaster = choices().format == PageFormat::Png;
    const QSize pixels = pixelSize(chosen.millimetres, m_dpi->value());
    m_dpi->setEnabled(isRaster);
    m_pixels->setText(isRaster ? QString("%1 × %2 pixels").arg(pixels.width()).arg(pixels.height())
                               : "Vector text, lossless cells");
    drawPreview(chosen);
}

void ExportDialog::listTexts()
{
    QStringList texts;
    Wording wording;
    for (const QString& key : keys()) {
        Figure figure = forPrint(figureOf(key, m_state), settings());
        figure.title = settings().titles ? figure.title : QString();
        texts << textsOf(figure);
        if (const auto own = settings().texts.find(key); own != settings().texts.end()) {
            wording.insert(own->second.begin(), own->second.end());
        }
    }
    texts.removeDuplicates();
    const QSignalBlocker quiet(m_texts);
    m_texts->setRowCount(static_cast<int>(texts.size()));
    for (int row = 0; const QString& text : texts) {
        if (!m_texts->item(row, 0)) {
            m_texts->setItem(row, 0, new QTableWidgetItem);
        }
        QTableWidgetItem* item = m_texts->item(row++, 0);
        item->setText(wording.contains(text) ? wording.at(text) : text);
        item->setData(Qt::UserRole, text);
    }
}

void ExportDialog::editText(const QTableWidgetItem* item)
{
    const QString usual = item->data(Qt::UserRole).toString();
    const QString own = printable(item->text().trimmed());
    for (const QString& key : keys()) {
        Wording& wording = m_state.session.view.page.texts[key];
        wording.erase(usual);
        if (own != usual && own != "-") {
            wording[usual] = own;
        }
    }
    refresh();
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
