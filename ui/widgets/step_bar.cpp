#include "ui/widgets/step_bar.h"

#include "ui/text/iteration_text.h"
#include "ui/text/number_text.h"
#include "ui/widgets/common.h"
#include "ui/widgets/number_field.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QSlider>
#include <QToolButton>

namespace spamm::ui {

void showStep(Exploration& exploration, Index number)
{
    const State& state = exploration.state();
    ViewSettings view = state.session.view;
    const bool follows =
        !state.iteration || std::min(number, std::ssize(state.iteration->steps)) == state.iteration->followedStep();
    view.step = follows ? std::nullopt : std::optional(std::max<Index>(number, 1));
    exploration.setView(view);
}

StepBar::StepBar(Exploration& exploration)
    : m_exploration(exploration),
      m_play(new QToolButton),
      m_slider(new QSlider(Qt::Horizontal)),
      m_formula(plainLabel())
{
    setProperty("role", "card");
    m_slider->setObjectName("stepSlider");
    m_slider->setToolTip(plainTip("The product whose norm maps and workload are shown."));
    m_slider->setPageStep(3);
    m_play->setObjectName("play");
    m_play->setText("▶");
    m_play->setCheckable(true);
    m_play->setToolTip("Run through the steps, or stop");
    m_playing.setInterval(std::chrono::milliseconds(350));
    m_formula->setObjectName("formula");
    m_formula->setMaximumWidth(fontMetrics().horizontalAdvance("88 of 888, search for μ: X ← X² or 2X − X² "));
    m_formula->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    setFocusProxy(m_slider);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(12, 7, 10, 7);
    row->addWidget(labelFor("S&tep", m_slider));
    row->addWidget(m_play);
    row->addWidget(m_slider, 1);
    row->addWidget(m_formula, 2);
    m_error =
        addAim("Relative e&rror",
               new NumberField("errorAim", "The most that the final result may be off, in the Frobenius norm and over "
                                           "its own norm. Each step's τ and the precision follow from it."),
               Aim::Kind::Error);
    m_threshold =
        addAim("or one τ for &all",
               new NumberField("stepThreshold", "Uses this threshold and drop tolerance in every product. Nothing "
                                                "is promised, but the error is still estimated."),
               Aim::Kind::Threshold);

    connect(m_slider, &QSlider::valueChanged, this, [this](int number) { showStep(m_exploration, number); });
    connect(m_play, &QToolButton::toggled, this, &StepBar::play);
    connect(m_slider, &QSlider::sliderPressed, this, [this] { m_play->setChecked(false); });
    connect(&m_playing, &QTimer::timeout, this, &StepBar::showNext);
    connect(&exploration, &Exploration::changed, this, &StepBar::refresh);
    hide();
}

NumberField* StepBar::addAim(const QString& label, NumberField* field, Aim::Kind kind)
{
    layout()->addItem(new QSpacerItem(12, 0, QSizePolicy::Fixed));
    layout()->addWidget(labelFor(label, field));
    field->setFixedWidth(field->sizeHint().width());
    layout()->addWidget(field);
    connect(field, &NumberField::entered, this, [this, kind](double value) {
        const Session& session = m_exploration.state().session;
        IterationSettings settings = session.iteration.value_or(IterationSettings());
        settings.aim = {kind, value, settings.aim.precision};
        m_exploration.setJob(session.problem, settings);
    });
    connect(field, &NumberField::refused, this,
            [this](const QString& reason) { m_exploration.notify(Notice{Notice::Kind::BadInput, reason}); });
    return field;
}

void StepBar::play(bool isOn)
{
    isOn ? m_playing.start() : m_playing.stop();
    m_play->setText(isOn ? "■" : "▶");
    if (const State& state = m_exploration.state();
        isOn && state.iteration && m_slider->value() >= state.iteration->followedStep()) {
        showStep(m_exploration, 1);
    }
}

void StepBar::showNext()
{
    const std::optional<IterationResults>& run = m_exploration.state().iteration;
    const Index shown = m_slider->value();
    if (!run || !isVisible() || shown >= run->followedStep()) {
        m_play->setChecked(false);
    } else if (!run->maps || run->maps->number == shown) { // Large maps take longer than the timer.
        showStep(m_exploration, shown + 1);
    }
}

void StepBar::refresh()
{
    const State& state = m_exploration.state();
    setVisible(state.session.iteration.has_value());
    if (!state.session.iteration) {
        return;
    }
    const Aim& aim = state.session.iteration->aim;
    for (const auto& [field, kind] : {std::pair(m_error, Aim::Kind::Error), {m_threshold, Aim::Kind::Threshold}}) {
        field->setLeading(aim.kind == kind);
        field->display(aim.kind == kind ? numberText(aim.value, 5) : QString());
    }
    const Index steps = state.iteration ? std::ssize(state.iteration->steps) : 0;
    const Index shown = state.iteration ? state.iteration->shownStep(state.session.view) : 0;
    const QSignalBlocker quiet(m_slider);
    m_slider->setRange(1, static_cast<int>(std::max<Index>(steps, 1)));
    m_slider->setValue(static_cast<int>(shown));
    m_formula->clear();
    if (state.iteration && shown > 0) {
        const Step& step = state.iteration->steps[shown - 1];
        m_formula->setText(QString("%1 of %2, %3: %4").arg(shown).arg(steps).arg(phaseOf(step), formulaOf(step)));
    }
}

} // namespace spamm::ui
