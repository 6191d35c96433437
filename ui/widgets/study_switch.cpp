#include "ui/widgets/study_switch.h"

#include "ui/figures/catalogue.h"

namespace spamm::ui {

void switchStudy(Exploration& exploration, Study study, bool on)
{
    exploration.edit({"Study"}, [=](Session& session) {
        kindOf(study).turn(session, on);
        for (const FigureKind& kind : catalogue()) {
            if (on && kind.study == study) {
                bringToFront(session.view, kind.key);
            }
        }
    });
}

} // namespace spamm::ui
