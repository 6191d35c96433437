#include "ui/widgets/study_switch.h"

#include "ui/figures/catalogue.h"

namespace spamm::ui {

const std::vector<StudyKind>& studyKinds()
{
    static const std::vector<StudyKind> kinds{
        {Study::Convolution, "&Convolution Layer",
         "Multiply a layer's weights with im2col of its input, in place of A and B.", "Layer Errors",
         "layer-errors.csv"},
        {Study::Reordering, "&Reordering",
         "Permute the rows and columns of square matrices to bring out their decay, and see before and after.",
         "Permutation", "permutation.csv"},
        {Study::Truncation, "&Truncation", "Compare with dropping small entries and multiplying sparse matrices.",
         "Truncation Points", "truncation.csv"},
        {Study::Devices, "Several &GPUs", "Predict how evenly 2 to 16 devices would share the product.", "Splits",
         "splits.csv"},
        {Study::Scaling, "&Scaling", "Measure time and memory against size, at one relative error.", "Scaling Points",
         "scaling.csv"},
    };
    return kinds;
}

void switchStudy(Exploration& exploration, Study study, bool on)
{
    Session session = exploration.state().session;
    switch (study) {
    case Study::Convolution:
        session.problem.layer = on ? std::optional(exampleLayers().back().second) : std::nullopt;
        session.problem.reorder = false;
        break;
    case Study::Reordering: session.problem.reorder = on; break;
    case Study::Truncation: session.studies.truncation = on; break;
    case Study::Devices: session.studies.devices = on ? std::optional(usualDeviceCount) : std::nullopt; break;
    case Study::Scaling: session.studies.scaling = on ? std::optional(ScalingSettings()) : std::nullopt; break;
    }
    for (const FigureKind& kind : catalogue()) {
        if (on && kind.study == study) {
            bringToFront(session.view, kind.key);
        }
    }
    exploration.setProblem(session.problem);
    exploration.setStudies(session.studies);
    exploration.setView(session.view);
}

} // namespace spamm::ui
