#include "ui/widgets/settings_panel.h"

#include "ui/text/number_text.h"
#include "ui/text/study_text.h"
#include "ui/widgets/common.h"
#include "ui/widgets/form_grid.h"
#include "ui/widgets/job_chooser.h"
#include "ui/widgets/number_field.h"
#include "ui/widgets/pin_list.h"
#include "ui/widgets/source_editor.h"
#include "ui/widgets/study_section.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <ranges>

namespace spamm::ui {
namespace {

template <typename Enum>
void addChoice(QComboBox& box, const QString& text, Enum value)
{
    box.addItem(text, static_cast<int>(value));
}

template <typename Enum>
void select(QComboBox& box, Enum value)
{
    box.setCurrentIndex(box.findData(static_cast<int>(value)));
}

void addRow(FormGrid& form, const QString& label, QWidget* box, const QString& name, const QString& help)
{
    box->setObjectName(name);
    box->setToolTip(plainTip(help));
    form.addRow(label, box);
}

} // namespace

SettingsPanel::SettingsPanel(Exploration& exploration, const QList<QAction*>& comparing, QAction* clearPins,
                             const QList<QAction*>& studyTables)
    : m_exploration(exploration),
      m_form(new FormGrid),
      m_heading(plainLabel({}, "heading")),
      m_occupied(new NumberField("occupied", "The number N of occupied orbitals, each counted once: half the electrons "
                                             "of a closed shell. With a temperature it may be a fraction.")),
      m_potential(new NumberField(
          "potential", "The chemical potential, in place of N: the orbitals are occupied up to this energy.")),
      m_temperature(new NumberField("temperature", "kT, in the units of F. Above 0, the Fermi function occupies the "
                                                   "orbitals, so no gap is needed. In hartree, 0.001 is 316 K.")),
      m_tile(new QComboBox),
      m_precision(new QComboBox),
      m_symmetric(new QCheckBox("One triangle")),
      m_stepPrecision(new QComboBox),
      m_backend(new QComboBox),
      m_structure(paragraph("structureNotes", "muted")),
      m_whyNoGpu(paragraph("whyNoGpu", "muted")),
      m_drop(new NumberField("drop",
                             "Tiles of C whose norm is below this are not kept. The measured error includes them.")),
      m_measure(new QComboBox)
{
    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(4, 4, 4, 0);
    column->setSpacing(8);
    column->addWidget(new JobChooser(exploration));
    column->addWidget(new SourceEditor(exploration, Operand::A));
    column->addWidget(new SourceEditor(exploration, Operand::B));
    const auto addStudy = [&](Study study) {
        column->addWidget(new StudySection(exploration, study, studyTables.at(static_cast<qsizetype>(study))));
    };
    addStudy(Study::Convolution);
    column->addWidget(m_structure);
    column->addLayout(makeProductForm());
    column->addWidget(new PinList(exploration, comparing, clearPins));
    for (const StudyKind& kind : studyKinds() | std::views::drop(1)) {
        addStudy(kind.study);
    }
    column->addStretch();
    setWidget(content);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumWidth(fontMetrics().horizontalAdvance('0') * 28);

    for (const QComboBox* box : {m_tile, m_precision, m_backend}) {
        connect(box, &QComboBox::activated, this, &SettingsPanel::apply);
    }
    connect(m_symmetric, &QCheckBox::clicked, this, &SettingsPanel::apply);
    connect(m_measure, &QComboBox::activated, this, &SettingsPanel::applyMeasure);
    connect(m_drop, &NumberField::entered, this, &SettingsPanel::setDrop);
    connect(m_occupied, &NumberField::entered, this, [this](double count) {
        changeIteration([=](IterationSettings& settings) {
            settings.occupied = count;
            settings.potential.reset();
        });
    });
    connect(m_potential, &NumberField::entered, this, [this](double energy) {
        changeIteration([=](IterationSettings& settings) {
            settings.potential = energy;
            settings.occupied.reset();
        });
    });
    connect(m_temperature, &NumberField::entered, this,
            [this](double kT) { changeIteration([=](IterationSettings& settings) { settings.temperature = kT; }); });
    connect(m_stepPrecision, &QComboBox::activated, this, &SettingsPanel::applyStepPrecision);
    for (const NumberField* field : {m_drop, m_occupied, m_potential, m_temperature}) {
        connect(field, &NumberField::refused, this,
                [this](const QString& reason) { m_exploration.notify(Notice{Notice::Kind::BadInput, reason}); });
    }
    connect(&exploration, &Exploration::changed, this, &SettingsPanel::refresh);
    refresh();
}

QLayout* SettingsPanel::makeProductForm()
{
    for (const TileSize tile : allTileSizes) {
        addChoice(*m_tile, QString("%1 × %1").arg(edgeOf(tile)), tile);
    }
    m_precision->addItems(precisionNames());
    addChoice(*m_backend, "Automatic", BackendChoice::Auto);
    addChoice(*m_backend, "GPU (CUDA)", BackendChoice::Cuda);
    addChoice(*m_backend, "CPU", BackendChoice::Cpu);
    addChoice(*m_measure, "Exact", Measure::Exact);
    addChoice(*m_measure, "Probe", Measure::Probe);
    addChoice(*m_measure, "None", Measure::None);

    m_stepPrecision->addItems({"Automatic", "fp32", "mixed", "fp64"});

    FormGrid* form = m_form;
    form->setVerticalSpacing(4);
    form->addRow(m_heading);
    form->addRow("O&ccupied", m_occupied);
    form->addRow("or μ", m_potential);
    form->addRow("Te&mperature", m_temperature);
    addRow(*form, "T&ile", m_tile, "tile",
           "A and B are cut into square tiles, and whole tile products are kept or skipped. Small tiles skip more "
           "finely; large ones multiply faster.");
    addRow(*form, "&Precision", m_precision, "precision",
           "What the entries are rounded to. Sums and the result are fp32, or fp64 for fp64. Mixed is as accurate as "
           "fp64, but takes a coarser arithmetic for the products that are small enough; on a GPU, with tiles of 32.");
    addRow(*form, "Symmetry", m_symmetric, "symmetric",
           "Where B is A and A is symmetric, compute one triangle of the product and mirror it: about half the work.");
    addRow(*form, "&Precision", m_stepPrecision, "stepPrecision",
           "Of the iteration's products. On a GPU, Automatic takes mixed for tiles of 32 and over 1024 rows. Elsewhere "
           "it takes fp32 if that is accurate enough.");
    addRow(*form, "Bac&k end", m_backend, "backend",
           "Where the arithmetic runs. Automatic takes the GPU if one works.");
    form->addRow(m_whyNoGpu);
    form->addRow("&Drop below", m_drop);
    addRow(*form, "Measuri&ng", m_measure, "measure",
           "How the error is found. Exact forms the product in fp64 with nothing skipped. Probe estimates it from a "
           "few random vectors, much faster. A layer is always measured exactly.");
    return form;
}

void SettingsPanel::refresh()
{
    const ProblemSettings& problem = m_exploration.state().session.problem;
    select(*m_tile, problem.tile);
    m_precision->setCurrentText(toQString(nameOf(problem.precision)));
    m_symmetric->setChecked(problem.symmetric);
    m_symmetric->setEnabled(!problem.b && !problem.layer && !problem.transposesB);
    select(*m_backend, problem.backend);
    const Measuring measuring = problem.layer ? Measuring() : m_exploration.state().session.measuring;
    m_drop->display(exactText(measuring.drop));
    select(*m_measure, measuring.measure);
    const bool canMeasureOtherwise = !problem.layer && !m_exploration.state().isRecorded();
    m_drop->setEnabled(canMeasureOtherwise);
    m_measure->setEnabled(canMeasureOtherwise);
    m_structure->setText(structureText(m_exploration.state()));
    m_structure->setHidden(m_structure->text().isEmpty());
    refreshIteration();
    const std::shared_ptr<Prepared> prepared = m_exploration.state().prepared();
    m_whyNoGpu->setText(prepared ? toQString(prepared->started().whyNoGpu.value_or("")) : QString());
    m_whyNoGpu->setVisible(!m_whyNoGpu->text().isEmpty());
}

void SettingsPanel::refreshIteration()
{
    const std::optional<IterationSettings>& iteration = m_exploration.state().session.iteration;
    const IterationSettings settings = iteration.value_or(IterationSettings());
    m_heading->setText(iteration ? "Iteration" : "Product");
    m_occupied->display(settings.occupied ? QString::number(*settings.occupied, 'g', 15) : QString());
    m_potential->display(settings.potential ? exactText(*settings.potential) : QString());
    m_temperature->display(exactText(settings.temperature));
    const Aim& aim = settings.aim;
    m_stepPrecision->setCurrentText(aim.precision ? toQString(nameOf(*aim.precision)) : "Automatic");
    for (NumberField* field : {m_occupied, m_potential, m_temperature}) {
        m_form->setRowVisible(field, iteration && settings.job == IterationSettings::Job::Density);
    }
    m_form->setRowVisible(m_stepPrecision, iteration.has_value());
    for (QWidget* field : std::initializer_list<QWidget*>{m_precision, m_symmetric, m_drop, m_measure}) {
        m_form->setRowVisible(field, !iteration);
    }
}

void SettingsPanel::changeIteration(const std::function<void(IterationSettings&)>& how)
{
    Session session = m_exploration.state().session;
    if (session.iteration) {
        how(*session.iteration);
        m_exploration.setJob(session.problem, session.iteration);
    }
}

void SettingsPanel::applyStepPrecision()
{
    const bool isChosen = m_stepPrecision->currentIndex() > 0;
    const std::string chosen = m_stepPrecision->currentText().toStdString();
    changeIteration([&](IterationSettings& settings) {
        settings.aim.precision = isChosen ? std::optional(parsePrecision(chosen)) : std::nullopt;
    });
}

void SettingsPanel::apply()
{
    ProblemSettings problem = m_exploration.state().session.problem;
    problem.tile = static_cast<TileSize>(m_tile->currentData().toInt());
    problem.precision = parsePrecision(m_precision->currentText().toStdString());
    problem.symmetric = m_symmetric->isChecked();
    problem.backend = static_cast<BackendChoice>(m_backend->currentData().toInt());
    m_exploration.setProblem(problem);
}

void SettingsPanel::setDrop(double drop)
{
    m_exploration.setMeasuring({drop, m_exploration.state().session.measuring.measure});
}

void SettingsPanel::applyMeasure()
{
    m_exploration.setMeasuring(
        {m_exploration.state().session.measuring.drop, static_cast<Measure>(m_measure->currentData().toInt())});
}

} // namespace spamm::ui
