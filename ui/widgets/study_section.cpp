#include "ui/widgets/study_section.h"

#include "ui/text/number_text.h"
#include "ui/text/study_text.h"
#include "ui/widgets/common.h"
#include "ui/widgets/layer_form.h"
#include "ui/widgets/scaling_form.h"
#include "ui/widgets/study_switch.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QSpinBox>
#include <QToolButton>

namespace spamm::ui {
namespace {

QWidget* makeDeviceForm(Exploration& exploration)
{
    auto* count = new QSpinBox;
    count->setObjectName("deviceCount");
    count->setRange(StudySettings::fewestDevices, maxDevices);
    count->setKeyboardTracking(false);
    auto* split = new QComboBox;
    split->setObjectName("split");
    split->setToolTip(plainTip(
        "The split that is drawn over the map: equal contiguous bands, one row each in turn, or by workload."));
    for (const SplitKind kind : allSplitKinds) {
        split->addItem(capitalised(toQString(nameOf(kind))));
    }
    auto* widget = new QWidget;
    auto* form = new QFormLayout(widget);
    form->setContentsMargins({});
    form->setVerticalSpacing(4);
    form->addRow("GPUs", count);
    form->addRow("Split", split);

    const auto apply = [&exploration, count, split] {
        StudySettings studies = exploration.state().session.studies;
        studies.devices = count->value();
        studies.split = allSplitKinds.at(split->currentIndex());
        exploration.setStudies(studies);
    };
    QObject::connect(count, &QSpinBox::valueChanged, widget, apply);
    QObject::connect(split, &QComboBox::activated, widget, apply);
    QObject::connect(&exploration, &Exploration::changed, widget, [&exploration, count, split] {
        const StudySettings& studies = exploration.state().session.studies;
        if (studies.devices && *studies.devices != count->value()) {
            const QSignalBlocker quiet(count);
            count->setValue(static_cast<int>(*studies.devices));
        }
        split->setCurrentIndex(static_cast<int>(studies.split));
    });
    return widget;
}

} // namespace

StudySection::StudySection(Exploration& exploration, Study study, QAction* exportTable)
{
    const StudyKind& kind = kindOf(study);
    const QString name = QString(kind.name).remove('&');
    setObjectName(name);
    QLabel* heading = plainLabel(name, "heading");
    heading->setToolTip(plainTip(kind.help));
    QToolButton* table = buttonFor(exportTable);
    table->setObjectName("table");
    table->setProperty("role", "flat");
    auto* close = new QToolButton;
    close->setObjectName("close");
    close->setProperty("role", "flat");
    close->setText("✕");
    close->setToolTip("Leave this study");
    auto* head = new QHBoxLayout;
    head->setSpacing(0);
    head->addWidget(heading, 1);
    head->addWidget(table);
    head->addWidget(close);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(4);
    column->addLayout(head);
    if (study == Study::Convolution) {
        column->addWidget(new LayerForm(exploration));
    } else if (study == Study::Devices) {
        column->addWidget(makeDeviceForm(exploration));
    } else if (study == Study::Scaling) {
        column->addWidget(new ScalingForm(exploration));
    }
    QLabel* findings = paragraph("findings", "muted");
    column->addWidget(findings);
    hide();

    connect(close, &QToolButton::clicked, this, [&exploration, study] { switchStudy(exploration, study, false); });
    connect(&exploration, &Exploration::changed, this, [this, &exploration, study, findings] {
        const State& state = exploration.state();
        const bool current = !state.outdated && !state.cutLagging;
        setVisible(hasStudy(state.session, study));
        findings->setText(current ? studyText(study, state) : QString());
    });
}

} // namespace spamm::ui
