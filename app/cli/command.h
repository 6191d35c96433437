#pragma once

#include "app/cli/console.h"
#include "app/cli/report.h"
#include "app/cli/syntax.h"

#include <memory>

namespace spamm::cli {

class Command {
public:
    virtual ~Command() = default;

    /// Its options write to this object.
    virtual Syntax syntax() = 0;

    virtual Report run(Console& console) = 0;
};

/// Each has a source file of its own, and a place in the list in cli.cpp.
std::unique_ptr<Command> makeConvert();
std::unique_ptr<Command> makeAnalyze();
std::unique_ptr<Command> makeMultiply();
std::unique_ptr<Command> makeSweep();
std::unique_ptr<Command> makeBench();
std::unique_ptr<Command> makeConv();
std::unique_ptr<Command> makeTruncate();
std::unique_ptr<Command> makeSplit();

} // namespace spamm::cli
