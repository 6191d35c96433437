#pragma once

#include "app/cli/console.h"
#include "app/cli/syntax.h"
#include "compute/lab/studies/study_list.h"
#include "compute/mpi/ranks.h"

#include <memory>

namespace spamm::cli {

class Command {
public:
    virtual ~Command() = default;

    /// Its options write to this object.
    virtual Syntax syntax() = 0;

    virtual Record run(Console& console) = 0;
};

std::unique_ptr<Command> makeConvert();

/// Fills in a request for the study, runs it, and writes the files that were asked for. With ranks, all of them do.
std::unique_ptr<Command> makeStudyCommand(const StudyDefinition& study, mpi::RanksPtr ranks);

} // namespace spamm::cli
