#pragma once

#include "ui/model/exploration.h"

namespace spamm::ui {

/// How a study is offered.
struct StudyKind {
    Study study;
    QString name; ///< With a mnemonic, for the menu.
    QString help;
    QString table; ///< What its CSV holds.
    QString fileName;
};

/// In the order of Study.
const std::vector<StudyKind>& studyKinds();

/// A study that is switched on starts from its usual settings, and its figures come to the front.
void switchStudy(Exploration& exploration, Study study, bool on);

} // namespace spamm::ui
