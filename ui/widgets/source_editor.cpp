#include "ui/widgets/source_editor.h"

#include "ui/files/session_file.h"
#include "ui/text/number_text.h"
#include "ui/widgets/box_form.h"
#include "ui/widgets/common.h"
#include "ui/widgets/generator_form.h"
#include "ui/widgets/job_chooser.h"
#include "ui/widgets/kernel_form.h"
#include "ui/widgets/read_options_dialog.h"
#include "ui/widgets/study_switch.h"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QDropEvent>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QPushButton>
#include <QStandardItemModel>

#include <algorithm>

namespace spamm::ui {
namespace {

/// The formulas are in the order of Decay, and the boxes in that of the materials. In the place of SameAsA, A offers a
/// layer.
enum class Kind { Exponential, Algebraic, Ones, Water, WaterSvp, Silicon, Graphene, Kernel, File, SameAsA };

constexpr int firstBox = static_cast<int>(Kind::Water);
static_assert(static_cast<int>(Kind::Kernel) - firstBox == materials.size());

bool isBox(Kind kind)
{
    return kind >= Kind::Water && kind < Kind::Kernel;
}

QString letterOf(Operand operand)
{
    return operand == Operand::A ? "A" : "B";
}

bool isOneMatrix(const QStringList& files)
{
    return files.size() == 1 && !isSessionPath(files.front()) && !isXyzPath(sourceText(files.front()));
}

/// None for a file, or a generator that does not parse, which the loader reports.
std::optional<GeneratorSpec> specOf(const SourceSetting& source)
{
    try {
        return parseGeneratorSpec(source.text);
    } catch (const InputError&) {
        return std::nullopt;
    }
}

} // namespace

QStringList droppedFiles(const QDropEvent& event)
{
    QStringList files;
    for (const QUrl& url : event.mimeData()->urls()) {
        if (url.isLocalFile()) {
            files << url.toLocalFile();
        }
    }
    return files;
}

SourceEditor::SourceEditor(Exploration& exploration, Operand operand)
    : m_exploration(exploration),
      m_operand(operand),
      m_heading(plainLabel({}, "heading")),
      m_kind(new QComboBox),
      m_generator(new GeneratorForm),
      m_box(new BoxForm),
      m_kernel(new KernelForm),
      m_fileName(new QLineEdit),
      m_matrices(new QComboBox),
      m_file(makeFileForm()),
      m_transposed(new QCheckBox("Transposed")),
      m_notes(paragraph("notes", "muted"))
{
    setObjectName("source" + letterOf(operand));
    setAcceptDrops(true);
    m_kind->setObjectName("kind");
    m_kind->addItems({"Exponential: c·vᵈ", "Algebraic: c / (dᵛ + 1)", "All ones", "Box of water", "Water in def2-SVP",
                      "Silicon crystal", "Graphene sheet", "Kernel on points", "File…", ""});
    m_kind->setToolTip(plainTip("A formula of the distance d from the diagonal, a periodic box, a covariance between "
                                "random points, or a file: Matrix Market, NumPy, "
                                "MATLAB, HDF5, a text table and more. You can also drop a file here."));
    m_heading->setBuddy(m_kind);
    m_transposed->setObjectName("transposed");

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(4);
    for (QWidget* part : std::initializer_list<QWidget*>{m_heading, m_kind, m_generator, m_box, m_kernel, m_file,
                                                         m_transposed, m_notes}) {
        column->addWidget(part);
    }

    connect(m_kind, &QComboBox::activated, this, &SourceEditor::chooseKind);
    connect(m_generator, &GeneratorForm::edited, this,
            [this](const GeneratorSpec& spec) { apply(SourceSetting{toText(spec), {}}); });
    connect(m_box, &BoxForm::edited, this,
            [this](const BoxSpec& spec) { setBox(m_exploration, m_operand == Operand::A, spec); });
    connect(m_kernel, &KernelForm::edited, this,
            [this](const KernelSpec& spec) { apply(SourceSetting{toText(spec), {}}); });
    connect(m_transposed, &QCheckBox::clicked, this, [this](bool isOn) {
        ProblemSettings problem = m_exploration.state().session.problem;
        problem.transposesB = isOn;
        m_exploration.setProblem(problem);
    });
    const auto refuse = [this](const QString& reason) { m_exploration.notify(Notice{Notice::Kind::BadInput, reason}); };
    connect(m_generator, &GeneratorForm::refused, this, refuse);
    connect(m_box, &BoxForm::refused, this, refuse);
    connect(m_kernel, &KernelForm::refused, this, refuse);
    connect(&exploration, &Exploration::changed, this, &SourceEditor::refresh);
    display(setting());
    refresh();
}

QWidget* SourceEditor::makeFileForm()
{
    m_fileName->setObjectName("fileName");
    m_fileName->setReadOnly(true);
    auto* choose = new QPushButton("Choose…");
    auto* options = new QPushButton("Read As…");
    options->setObjectName("readOptions");
    options->setToolTip(plainTip("Say whether a text file is a table or triplets, and how it is laid out."));
    m_matrices->setObjectName("matrices");
    m_matrices->setPlaceholderText("Choose a matrix…");
    m_matrices->setToolTip(plainTip("The matrices in this file."));
    m_matrices->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    connect(m_matrices, &QComboBox::activated, this, [this] {
        apply(SourceSetting{sourceText(m_matrices->currentData().toString()), m_shown.value_or(SourceSetting{}).read});
    });
    connect(choose, &QPushButton::clicked, this, &SourceEditor::chooseFile);
    connect(options, &QPushButton::clicked, this, &SourceEditor::editReadOptions);

    auto* form = new QWidget;
    auto* grid = new QGridLayout(form);
    grid->setContentsMargins({});
    grid->setSpacing(4);
    grid->addWidget(m_fileName, 0, 0, 1, 2);
    grid->addWidget(m_matrices, 1, 0, 1, 2);
    grid->addWidget(choose, 2, 0);
    grid->addWidget(options, 2, 1);
    return form;
}

void SourceEditor::dragEnterEvent(QDragEnterEvent* event)
{
    event->setAccepted(isOneMatrix(droppedFiles(*event)));
}

void SourceEditor::dropEvent(QDropEvent* event)
{
    apply(sourceFrom(droppedFiles(*event).value(0)));
    event->acceptProposedAction();
}

std::optional<SourceSetting> SourceEditor::setting() const
{
    const ProblemSettings& problem = m_exploration.state().session.problem;
    return m_operand == Operand::A ? problem.a : problem.b;
}

void SourceEditor::apply(const std::optional<SourceSetting>& source)
{
    ProblemSettings problem = m_exploration.state().session.problem;
    if (m_operand == Operand::B) {
        problem.b = source;
    } else {
        problem.a = source.value_or(problem.a);
    }
    m_exploration.setProblem(problem);
}

void SourceEditor::refresh()
{
    if (parentWidget()) {
        const Session& session = m_exploration.state().session;
        const bool isRoot = session.iteration && session.iteration->job == IterationSettings::Job::InverseRoot;
        setHidden(hasStudy(session, Study::Convolution) || (isRoot && m_operand == Operand::B));
    }
    m_transposed->setHidden(m_operand == Operand::A || m_exploration.state().session.iteration);
    m_transposed->setChecked(m_exploration.state().session.problem.transposesB);
    nameForJob();
    if (setting() != m_shown) {
        display(setting());
    }
    listMatrices();
    m_notes->setText(notes());
    m_notes->setHidden(m_notes->text().isEmpty());
}

void SourceEditor::nameForJob()
{
    const std::optional<IterationSettings>& iteration = m_exploration.state().session.iteration;
    const bool isFirst = m_operand == Operand::A;
    const auto last = static_cast<int>(Kind::SameAsA);
    if (iteration) {
        m_heading->setText(isFirst && iteration->job == IterationSettings::Job::Density ? "Fock matrix F"
                                                                                        : "&Overlap S");
    } else {
        m_heading->setText("Matrix &" + letterOf(m_operand));
    }
    m_kind->setItemText(last, isFirst ? "Convolution layer" : QString(iteration ? "Identity" : "Same as A"));
    qobject_cast<QStandardItemModel*>(m_kind->model())->item(last)->setEnabled(!isFirst || !iteration);
}

void SourceEditor::display(const std::optional<SourceSetting>& source)
{
    m_shown = source;
    const bool isFile = source && source->isFile();
    Kind kind = isFile ? Kind::File : Kind::SameAsA;
    if (isFile) {
        m_fileName->setText(sourceName(*source));
        m_fileName->setCursorPosition(0);
        m_fileName->setToolTip(plainTip(printable(shownSource(source->text))));
    } else if (const std::optional<BoxSpec> box = boxOf(source.value_or(SourceSetting{}))) {
        m_box->display(*box);
        kind = static_cast<Kind>(firstBox + (std::ranges::find(materials, box->material) - materials.begin()));
    } else if (const std::optional<KernelSpec> kernel = kernelOf(source.value_or(SourceSetting{}))) {
        m_kernel->display(*kernel);
        kind = Kind::Kernel;
    } else if (source) {
        m_generator->display(specOf(*source).value_or(m_generator->spec()));
        kind = static_cast<Kind>(m_generator->spec().decay);
    }
    m_kind->setCurrentIndex(static_cast<int>(kind));
    m_file->setVisible(isFile);
    m_box->setVisible(isBox(kind));
    m_kernel->setVisible(kind == Kind::Kernel);
    m_generator->setVisible(kind < Kind::Water);
}

/// Null unless the results are those of the setting.
const OpenedSource* SourceEditor::opened() const
{
    const State& state = m_exploration.state();
    if (!state.isCurrent()) {
        return nullptr;
    }
    const Operands& operands = state.prepared()->operands();
    return m_operand == Operand::A ? &operands.a : &operands.b;
}

QString SourceEditor::notes() const
{
    const OpenedSource* matrix = opened();
    if (matrix == nullptr || !m_shown || !(m_shown->isFile() || boxOf(*m_shown))) {
        return {};
    }
    const QString file = QString::fromStdString(splitFileAndName(m_shown->text).file);
    QStringList lines{QString("%1 × %2").arg(matrix->source->rows()).arg(matrix->source->cols())};
    for (const std::string& note : matrix->notes) {
        lines << sentence(QString::fromStdString(note).remove(file + ':').trimmed());
    }
    return lines.join('\n');
}

/// The list comes with the matrix, or with the refusal to pick one. It stays while another of the file is read.
void SourceEditor::listMatrices()
{
    const std::string text = m_shown && m_shown->isFile() ? m_shown->text : std::string();
    const QString file = shownSource(splitFileAndName(text).file + ':');
    const std::optional<Notice>& notice = m_exploration.state().notice;
    const auto list = [this](const std::vector<MatrixChoice>& choices) {
        m_matrices->clear();
        for (const MatrixChoice& choice : choices) {
            m_matrices->addItem(printable(shownSource(choice.label)), shownSource(choice.source));
        }
    };
    if (m_matrices->view()->isVisible()) {
        return; // The user is choosing.
    }
    if (notice && !notice->choices.empty() && shownSource(notice->choices.front().source).startsWith(file)) {
        list(notice->choices);
    } else if (const OpenedSource* matrix = opened(); matrix && !text.empty()) {
        list(matrix->choices);
    } else if (!m_matrices->itemData(0).toString().startsWith(file)) {
        list({});
    }
    m_matrices->setCurrentIndex(m_matrices->findData(shownSource(text)));
    m_matrices->setVisible(m_matrices->count() > 0);
}

void SourceEditor::chooseKind()
{
    const auto kind = static_cast<Kind>(m_kind->currentIndex());
    // The box shows the setting, which only changes below, or once a file is chosen.
    display(m_shown);
    if (kind == Kind::File) {
        chooseFile();
    } else if (kind == Kind::SameAsA && m_operand == Operand::A) {
        switchStudy(m_exploration, Study::Convolution, true);
    } else if (kind == Kind::SameAsA) {
        apply(std::nullopt);
    } else if (isBox(kind) && kind != static_cast<Kind>(m_kind->currentIndex())) {
        const Session& session = m_exploration.state().session;
        const bool isOverlap = m_operand == Operand::B ||
                               (session.iteration && session.iteration->job == IterationSettings::Job::InverseRoot);
        const BoxSpec before = boxOf(session.problem.a).value_or(BoxSpec{{2, 2, 2}});
        const BoxSpec box{before.cells, isOverlap ? BoxSpec::Matrix::Overlap : BoxSpec::Matrix::Fock,
                          materials.at(static_cast<int>(kind) - firstBox)};
        setBox(m_exploration, m_operand == Operand::A, before.isEquilateral() ? box.equilateral(box.cells[0]) : box);
    } else if (static_cast<int>(kind) != m_kind->currentIndex()) {
        const auto [rows, cols] = fittingSize();
        apply(SourceSetting{kind == Kind::Kernel ? toText(KernelSpec{.points = rows})
                                                 : toText(defaultSpec(static_cast<Decay>(kind), rows, cols)),
                            {}});
    }
}

/// Rows and columns for a newly chosen generator: those that the matrix has, or that let B follow A.
std::pair<Index, Index> SourceEditor::fittingSize() const
{
    const State& state = m_exploration.state();
    const SourceSetting& a = state.session.problem.a;
    if (const std::optional<GeneratorSpec> spec = specOf(m_shown.value_or(a))) {
        return {m_shown ? spec->rows : spec->cols, spec->cols};
    }
    const Shape shape = state.prepared() ? state.prepared()->analysis()->problem().shape() : Shape{1024, 1024, 1024};
    return m_operand == Operand::A ? std::pair(shape.m, shape.k) : std::pair(shape.k, shape.n);
}

void SourceEditor::chooseFile()
{
    askForMatrix(this, "Open " + m_heading->text().remove('&'),
                 [this](const QString& path) { apply(sourceFrom(path)); });
}

void SourceEditor::editReadOptions()
{
    const SourceSetting source = m_shown.value_or(SourceSetting{});
    auto* dialog = new ReadOptionsDialog(source.read, this);
    connect(dialog, &QDialog::accepted, this,
            [this, dialog, path = source.text] { apply(SourceSetting{path, dialog->options()}); });
    dialog->open();
}

} // namespace spamm::ui
