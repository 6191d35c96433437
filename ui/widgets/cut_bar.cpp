#include "ui/widgets/cut_bar.h"

#include "ui/text/number_text.h"
#include "ui/widgets/common.h"
#include "ui/widgets/number_field.h"

#include <QCheckBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QSlider>
#include <QToolButton>

#include <algorithm>

namespace spamm::ui {
namespace {

constexpr int sliderSteps = 1000;
constexpr const char* ratioHelp = "The share of all tile products to keep. Those with the largest norm products stay.";

} // namespace

Cut pointedRatio(double ratio, const Results& results)
{
    const double ceiling = results.targets.back();
    const double rounded = numberText(ratio > 0.0 ? ratio : results.targets.front()).toDouble();
    return Cut::ratio(ratio >= ceiling * (1.0 - 1e-9) ? ceiling : std::min(rounded, ceiling));
}

CutBar::CutBar(Exploration& exploration, QAction* advise)
    : m_exploration(exploration),
      m_rows(new QHBoxLayout(this)),
      m_sliderRow(new QHBoxLayout),
      m_fieldRow(new QHBoxLayout),
      m_slider(new QSlider(Qt::Horizontal)),
      m_log(new QCheckBox("lo&g")),
      m_ratio(new NumberField("ratio", ratioHelp, "%")),
      m_threshold(
          new NumberField("threshold", "A tile product is kept if the norms of its two tiles multiply to τ or more.")),
      m_maxError(new NumberField("maxError", "The largest absolute error that skipping can cause. Set it to get the "
                                             "largest τ that guarantees it. Rounding comes on top.")),
      m_error(new NumberField("relativeError", "The error of the computed product over the norm of the exact one, with "
                                               "rounding and dropping. Set it to get the cut that just meets it."))
{
    setProperty("role", "card");
    m_slider->setObjectName("ratioSlider");
    m_slider->setToolTip(plainTip(ratioHelp));
    m_slider->setRange(0, sliderSteps);
    m_slider->setSingleStep(sliderSteps / 100);
    m_slider->setPageStep(sliderSteps / 10);
    m_log->setObjectName("logTargets");
    m_log->setToolTip(plainTip("A logarithmic scale for the slider and for the target axis of the curves."));
    setFocusProxy(m_slider);

    m_slider->setMinimumWidth(12 * fontMetrics().horizontalAdvance('0'));
    m_sliderRow->addWidget(labelFor("&Target ratio", m_slider));
    m_sliderRow->addWidget(m_slider, 1);
    m_sliderRow->addWidget(m_log);
    m_rows->setContentsMargins(12, 7, 10, 7);
    m_rows->addLayout(m_sliderRow, 1);
    m_rows->addLayout(m_fieldRow);
    addField({}, m_ratio)->setAccessibleName("Target ratio in percent");
    addField("Th&reshold τ", m_threshold);
    addField("&Max. absolute", m_maxError);
    addField("Re&lative error", m_error);
    QToolButton* button = buttonFor(advise);
    button->setObjectName("advise");
    m_fieldRow->addWidget(button);
    m_fieldRow->addStretch();

    connect(m_slider, &QSlider::valueChanged, this,
            [this](int position) { m_exploration.setCut(cutAt(position), true); });
    connect(m_log, &QCheckBox::clicked, this, [this](bool log) {
        ViewSettings view = m_exploration.state().session.view;
        view.logTargets = log;
        m_exploration.setView(view);
    });
    connect(m_ratio, &NumberField::entered, this, &CutBar::enterPercent);
    connect(m_threshold, &NumberField::entered, this,
            [this](double tau) { m_exploration.setCut(Cut::threshold(tau)); });
    connect(m_maxError, &NumberField::entered, this, [this](double eps) { m_exploration.setCut(Cut::maxError(eps)); });
    connect(m_error, &NumberField::entered, this, [this](double aim) { m_exploration.setCut(Cut::error(aim)); });
    connect(&exploration, &Exploration::changed, this, &CutBar::refresh);
    refresh();
}

QSize CutBar::minimumSizeHint() const
{
    const QMargins margins = m_rows->contentsMargins();
    return {margins.left() + m_fieldRow->minimumSize().width() + margins.right() + 2 * frameWidth(),
            QFrame::minimumSizeHint().height()};
}

/// The fields go below the slider before they would crowd it out.
void CutBar::resizeEvent(QResizeEvent* event)
{
    const int inOneRow = minimumSizeHint().width() + m_rows->spacing() + m_sliderRow->minimumSize().width();
    m_rows->setDirection(width() >= inOneRow ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
    QFrame::resizeEvent(event);
}

NumberField* CutBar::addField(const QString& label, NumberField* field)
{
    if (!label.isEmpty()) {
        m_fieldRow->addSpacing(4);
        m_fieldRow->addWidget(labelFor(label, field));
    }
    field->setFixedWidth(field->sizeHint().width());
    m_fieldRow->addWidget(field);
    connect(field, &NumberField::refused, this,
            [this](const QString& reason) { m_exploration.notify(Notice{Notice::Kind::BadInput, reason}); });
    return field;
}

void CutBar::refresh()
{
    const State& state = m_exploration.state();
    if (parentWidget()) {
        setHidden(state.session.iteration.has_value());
    }
    const Cut& cut = state.session.cut;
    const CutSummary summary = state.results ? state.results->outcome.summary : CutSummary{};
    const bool known = state.results && !state.outdated && !state.cutLagging;
    const auto show = [&](NumberField* field, Cut::Kind kind, const QString& entered, const QString& following) {
        const bool leads = cut.kind == kind;
        field->setLeading(leads);
        field->display(leads ? entered : following);
    };
    const auto percent = [](double ratio, int digits) {
        return QString::number(100.0 * ratio, 'g', digits).replace("e-0", "e-");
    };
    show(m_ratio, Cut::Kind::Ratio, percent(cut.value, 5), known ? percent(summary.validRatio, 3) : QString());
    show(m_threshold, Cut::Kind::Threshold, numberText(cut.value, 5),
         known ? numberText(summary.threshold) : QString());
    show(m_maxError, Cut::Kind::MaxError, numberText(cut.value, 5), known ? boundText(summary.errorBound) : QString());
    const std::optional<double> error = known ? state.results->currentRelativeError() : std::nullopt;
    show(m_error, Cut::Kind::Error, numberText(cut.value, 5), error ? numberText(*error, 2) : QString());

    m_log->setChecked(state.session.view.logTargets);
    if (!m_slider->isSliderDown() && cutAt(m_slider->value()) != cut) {
        const double share = sliderAxis().shareOf(cut.kind == Cut::Kind::Ratio ? cut.value : summary.validRatio);
        const QSignalBlocker blocker(m_slider);
        m_slider->setValue(qRound(std::clamp(share, 0.0, 1.0) * sliderSteps));
    }
}

void CutBar::enterPercent(double percent)
{
    if (percent > 0.0 && percent <= 100.0) {
        // Through text, so that 13.3% is 0.133 and not its neighbour.
        m_exploration.setCut(Cut::ratio(QString::number(percent / 100.0, 'g', 15).toDouble()));
    } else {
        m_exploration.notify(Notice{Notice::Kind::BadInput, "the target ratio must be above 0% and at most 100%"});
    }
}

Axis CutBar::sliderAxis() const
{
    const State& state = m_exploration.state();
    const Interval range =
        state.results ? Interval{state.results->targets.front(), state.results->targets.back()} : Interval{1e-3, 1.0};
    return {{}, range, state.session.view.logTargets};
}

Cut CutBar::cutAt(int position) const
{
    const double ratio = sliderAxis().valueAt(static_cast<double>(position) / sliderSteps);
    const std::optional<Results>& results = m_exploration.state().results;
    return results ? pointedRatio(ratio, *results) : Cut::ratio(ratio);
}

} // namespace spamm::ui
