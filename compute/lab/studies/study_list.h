#pragma once

#include "compute/lab/preparation.h"
#include "compute/lab/record.h"

#include <span>

namespace spamm {

/// A study's own setting: a list of numbers in the request, and an option of the command line.
struct Parameter {
    std::string name;
    std::string value; ///< What the help calls it, such as "N".
    std::string help;
    void (*check)(std::span<const double> numbers); ///< Throws InputError.
};

enum class CutUse { None, Optional, Required };

enum class Inputs { AAndB, Series, Layer, Overlap, FockAndOverlap };

/// All that the pipeline, the command line and its help need to know of a study.
struct StudyDefinition {
    std::string name;
    std::string summary;
    std::string details = {}; ///< For the foot of its help.
    Reach reach = Reach::Matrices;
    Inputs inputs = Inputs::AAndB;
    CutUse cut = CutUse::None; ///< One that is required is evaluated and reported before the study runs.
    bool takesMeasuring = false;
    bool reordersByItself = false; ///< Where it has an error to meet, and no map is wanted.
    bool takesLists = false;       ///< Of tile sizes and precisions.
    bool choosesSettings = false;  ///< It tries tile sizes, precisions and orders itself.
    std::vector<Parameter> parameters = {};
    std::string resultHelp = {}; ///< Set where it can return its product.
    std::string csvHelp = {};    ///< Set where it fills Record::csv.

    /// Throws InputError for settings that do not go together. May be null.
    void (*check)(const Request& request) = nullptr;

    /// Adds to a record that holds the request and the problem's fields.
    void (*run)(Prepared& prepared, Record& record, const Progress& progress) = nullptr;

    /// The same without stage 1, where no map is wanted. May be null.
    void (*runWithoutMaps)(const DevicePtr& device, const Operands& operands, Record& record,
                           const Progress& progress) = nullptr;

    /// The same for complex matrices, which have no maps. Null where they are refused.
    decltype(runWithoutMaps) runComplex = nullptr;

    bool needsLayer() const { return inputs == Inputs::Layer; }
    bool iterates() const { return reach == Reach::Iteration; }
};

const std::vector<StudyDefinition>& studies();

/// Throws InputError, listing the names, for any other.
const StudyDefinition& studyNamed(std::string_view name);

/// Each has a place in the list.
StudyDefinition analyzeStudy();
StudyDefinition multiplyStudy();
StudyDefinition sweepStudy();
StudyDefinition benchStudy();
StudyDefinition adviseStudy();
StudyDefinition explainStudy();
StudyDefinition scaleStudy();
StudyDefinition convStudy();
StudyDefinition truncateStudy();
StudyDefinition splitStudy();
StudyDefinition inverseRootStudy();
StudyDefinition densityStudy();

} // namespace spamm
