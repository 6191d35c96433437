#include "ui/widgets/job_chooser.h"

#include "ui/widgets/common.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>

namespace spamm::ui {
namespace {

using Job = IterationSettings::Job;

SourceSetting sourceOf(const BoxSpec& box, BoxSpec::Matrix matrix)
{
    return {toText(box.with(matrix)), {}};
}

/// None where it is the identity.
std::optional<SourceSetting> overlapOf(const BoxSpec& box)
{
    return box.material.isOrthogonal ? std::nullopt : std::optional(sourceOf(box, BoxSpec::Matrix::Overlap));
}

/// Files stay. A formula is no Fock matrix, and gives way to water.
void fitMatrices(ProblemSettings& problem, IterationSettings& settings)
{
    const bool hadLayer = std::exchange(problem.layer, std::nullopt).has_value();
    if (problem.a.isFile() && !hadLayer) {
        if (settings.job == Job::InverseRoot) {
            problem.a = std::exchange(problem.b, std::nullopt).value_or(problem.a);
        }
        return;
    }
    const BoxSpec box = boxOf(problem.a).value_or(BoxSpec{{8, 1, 1}});
    problem.a = sourceOf(box, settings.job == Job::Density ? BoxSpec::Matrix::Fock : BoxSpec::Matrix::Overlap);
    problem.b = settings.job == Job::Density ? overlapOf(box) : std::nullopt;
    settings.fill(box);
}

} // namespace

void setBox(Exploration& exploration, bool isFirst, const BoxSpec& spec)
{
    Session session = exploration.state().session;
    ProblemSettings& problem = session.problem;
    const std::optional<BoxSpec> before = boxOf(problem.a);
    const bool isNewMaterial = !before || before->material != spec.material;
    const auto following = [&](const SourceSetting& other) {
        const std::optional<BoxSpec> box = boxOf(other);
        return box ? sourceOf(spec, box->matrix) : other;
    };
    problem.a = isFirst ? sourceOf(spec, spec.matrix) : following(problem.a);
    if (!isFirst) {
        problem.b = sourceOf(spec, spec.matrix);
    } else if (isNewMaterial && session.iteration && session.iteration->job == Job::Density) {
        problem.b = overlapOf(spec);
    } else if (problem.b) {
        problem.b = following(*problem.b);
    }
    if (session.iteration && boxOf(problem.a)) {
        if (isNewMaterial) {
            session.iteration->fill(spec);
        } else if (!session.iteration->potential) {
            session.iteration->occupied = static_cast<double>(spec.occupied());
        }
        exploration.setJob(problem, session.iteration);
    } else {
        exploration.setProblem(problem);
    }
}

JobChooser::JobChooser(Exploration& exploration) : m_exploration(exploration), m_job(new QComboBox)
{
    m_job->setObjectName("job");
    m_job->addItems({"One product, A·B", "Density matrix", "Inverse square root"});
    m_job->setToolTip(plainTip("The density matrix and the inverse square root each take some dozens of products, and "
                               "promise the error of the final result."));
    QLabel* heading = plainLabel("&Job", "heading");
    heading->setBuddy(m_job);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(heading);
    row->addWidget(m_job, 1);

    connect(m_job, &QComboBox::activated, this, &JobChooser::choose);
    connect(&exploration, &Exploration::changed, this, [this] {
        const std::optional<IterationSettings>& iteration = m_exploration.state().session.iteration;
        m_job->setCurrentIndex(iteration ? 1 + static_cast<int>(iteration->job) : 0);
    });
}

void JobChooser::choose()
{
    const Session& session = m_exploration.state().session;
    ProblemSettings problem = session.problem;
    if (m_job->currentIndex() == 0) {
        m_exploration.setJob(problem, std::nullopt);
        return;
    }
    const auto job = static_cast<Job>(m_job->currentIndex() - 1);
    if (!session.iteration || session.iteration->job != job) {
        IterationSettings settings = session.iteration.value_or(IterationSettings());
        settings.job = job;
        fitMatrices(problem, settings);
        m_exploration.setJob(problem, settings);
    }
}

} // namespace spamm::ui
