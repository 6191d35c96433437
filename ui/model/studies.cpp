#include "ui/model/studies.h"

namespace spamm::ui {

const std::vector<StudyKind>& studyKinds()
{
    static const std::vector<StudyKind> kinds{
        {.study = Study::Convolution,
         .name = "&Convolution Layer",
         .help = "Multiply a layer's weights with im2col of its input, in place of A and B.",
         .table = "Layer Errors",
         .fileName = "layer-errors.csv",
         .isOn = [](const Session& s) { return s.problem.layer.has_value(); },
         .turn =
             [](Session& s, bool on) {
                 s.problem.layer = on ? std::optional(exampleLayers().back().second) : std::nullopt;
                 s.problem.reorder = false;
             }},
        {.study = Study::Reordering,
         .name = "&Reordering",
         .help = "Permute the rows and columns of square matrices to bring out their decay, and see before and after.",
         .table = "Permutation",
         .fileName = "permutation.csv",
         .isOn = [](const Session& s) { return s.problem.reorder; },
         .turn = [](Session& s, bool on) { s.problem.reorder = on; },
         .suitsLayers = false,
         .suitsIterations = true},
        {.study = Study::Truncation,
         .name = "&Truncation",
         .help = "Compare with dropping small entries and multiplying sparse matrices.",
         .table = "Truncation Points",
         .fileName = "truncation.csv",
         .isOn = [](const Session& s) { return s.studies.switches.contains("truncation"); },
         .turn = [](Session& s, bool on) { s.studies.turn("truncation", on); },
         .switchKey = "truncation",
         .front = {"truncation-by-work", "truncation-by-time"},
         .timed = TimedStudy{"truncate", "&Measure Truncation", "Ctrl+T",
                             "Time truncation and SpAMM, each at several errors.",
                             [](const Session& s) { return Request{"truncate", s.problem}; }}},
        {.study = Study::Devices,
         .name = "Several &GPUs",
         .help = "Predict how evenly 2 to 16 devices would share the product.",
         .table = "Splits",
         .fileName = "splits.csv",
         .isOn = [](const Session& s) { return s.studies.devices.has_value(); },
         .turn = [](Session& s, bool on) { s.studies.devices = on ? std::optional(usualDeviceCount) : std::nullopt; }},
        {.study = Study::Scaling,
         .name = "&Scaling",
         .help = "Measure time and memory against size, at one relative error.",
         .table = "Scaling Points",
         .fileName = "scaling.csv",
         .isOn = [](const Session& s) { return s.studies.scaling.has_value(); },
         .turn = [](Session& s, bool on) { s.studies.scaling = on ? std::optional(ScalingSettings()) : std::nullopt; },
         .front = {"scaling-time", "scaling-memory"},
         .suitsLayers = false,
         .timed = TimedStudy{"scale", "Measure Sca&ling", "Ctrl+L", "Time the square of the matrix at each size.",
                             [](const Session& s) {
                                 return scalingRequest(s.problem, s.studies.scaling.value_or(ScalingSettings()));
                             }}},
    };
    return kinds;
}

const StudyKind& kindOf(Study study)
{
    return studyKinds().at(static_cast<std::size_t>(study));
}

bool hasStudy(const Session& session, Study study)
{
    return kindOf(study).suits(session) && kindOf(study).isOn(session);
}

} // namespace spamm::ui
