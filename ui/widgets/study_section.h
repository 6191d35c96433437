#pragma once

#include "ui/model/exploration.h"

#include <QWidget>

namespace spamm::ui {

/// A study's part of the side bar, which is there only while the study is on: its controls and what it has found.
class StudySection : public QWidget {
    Q_OBJECT

public:
    StudySection(Exploration& exploration, Study study, QAction* exportTable);
};

} // namespace spamm::ui
