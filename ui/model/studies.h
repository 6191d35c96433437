#pragma once

#include "ui/model/session.h"

namespace spamm::ui {

enum class Study { Convolution, Reordering, Truncation, Devices, Scaling };

/// What a study runs when the user asks. The store keeps its findings, and sessions save them.
struct TimedStudy {
    std::string command;
    QString action; ///< With a mnemonic, for the menu.
    QString shortcut;
    QString help;
    Request (*request)(const Session&);
};

/// A row here, and its figures in the catalogue, give a study its menu entries, its part of the side bar, its CSV and
/// its command.
struct StudyKind {
    Study study;
    QString name; ///< With a mnemonic, for the menu.
    QString help;
    QString table; ///< What its CSV holds.
    QString fileName;
    bool (*isOn)(const Session&);
    void (*turn)(Session&, bool on); ///< On is with its usual settings.
    std::string switchKey = {};      ///< In sessions, for a study without settings.
    QStringList front = {};          ///< The figures to show of its record.
    bool suitsLayers = true;
    bool suitsIterations = false;
    std::optional<TimedStudy> timed = std::nullopt;

    bool suits(const Session& session) const
    {
        return (suitsLayers || !session.problem.layer) && (suitsIterations || !session.iteration);
    }
};

/// In the order of Study.
const std::vector<StudyKind>& studyKinds();
const StudyKind& kindOf(Study study);

bool hasStudy(const Session& session, Study study);

} // namespace spamm::ui
