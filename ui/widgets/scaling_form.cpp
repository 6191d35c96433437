#include "ui/widgets/scaling_form.h"

#include "ui/text/number_text.h"
#include "ui/widgets/common.h"
#include "ui/widgets/form_grid.h"
#include "ui/widgets/number_field.h"

#include <QPushButton>

#include <algorithm>

namespace spamm::ui {

ScalingForm::ScalingForm(Exploration& exploration)
    : m_exploration(exploration),
      m_form(new FormGrid(this)),
      m_error(new NumberField("scalingError", "The relative error that the product meets at every size.")),
      m_sizes(new QLineEdit),
      m_files(new QPushButton)
{
    m_sizes->setObjectName("sizes");
    m_sizes->setToolTip(plainTip("The rows of a formula, or the cells along a side of a box."));
    m_files->setObjectName("scalingFiles");
    m_files->setToolTip(plainTip("The same system at other sizes, to measure beside A."));
    m_form->setContentsMargins({});
    m_form->setVerticalSpacing(4);
    m_form->addRow("Error", m_error);
    m_form->addRow("Sizes", m_sizes);
    m_form->addRow("Also", m_files);

    connect(m_error, &NumberField::entered, this,
            [this](double error) { change([=](ScalingSettings& s) { s.error = error; }); });
    connect(m_error, &NumberField::refused, this,
            [this](const QString& reason) { m_exploration.notify(Notice{Notice::Kind::BadInput, reason}); });
    connect(m_sizes, &QLineEdit::editingFinished, this, &ScalingForm::enterSizes);
    connect(m_files, &QPushButton::clicked, this, [this] {
        askForFiles(this, "Matrices of Other Sizes", QString("Matrices (%1)").arg(matrixPatterns),
                    [this](const QStringList& paths) {
                        change([&](ScalingSettings& settings) {
                            settings.files.resize(paths.size());
                            std::ranges::transform(paths, settings.files.begin(), sourceText);
                        });
                    });
    });
    connect(&exploration, &Exploration::changed, this, &ScalingForm::refresh);
}

void ScalingForm::change(const std::function<void(ScalingSettings&)>& how)
{
    StudySettings studies = m_exploration.state().session.studies;
    how(studies.scaling ? *studies.scaling : studies.scaling.emplace());
    m_exploration.setStudies(studies);
}

void ScalingForm::enterSizes()
{
    if (!m_sizes->isModified()) {
        return;
    }
    m_sizes->setModified(false);
    if (const std::optional<std::vector<double>> sizes = parseList(m_sizes->text())) {
        change([&](ScalingSettings& settings) { settings.sizes = *sizes; });
    } else {
        m_exploration.notify(Notice{Notice::Kind::BadInput, "give the sizes as whole numbers, such as 4, 8, 16"});
    }
}

void ScalingForm::refresh()
{
    const Session& session = m_exploration.state().session;
    if (!session.studies.scaling) {
        return;
    }
    const ScalingSettings& settings = *session.studies.scaling;
    m_error->display(numberText(settings.error, 5));
    if (const QString sizes = listText(sizesOf(settings, session.problem.a));
        !m_sizes->isModified() && sizes != m_sizes->text()) {
        m_sizes->setText(sizes);
    }
    m_files->setText(settings.files.empty() ? "Choose Files…" : QString("%1 more…").arg(settings.files.size()));
    const bool isFile = session.problem.a.isFile();
    m_form->setRowVisible(m_sizes, !isFile);
    m_form->setRowVisible(m_files, isFile);
}

} // namespace spamm::ui
