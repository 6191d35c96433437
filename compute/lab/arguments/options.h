#pragma once

#include "compute/lab/studies/study_list.h"

#include <functional>

namespace spamm {

/// One part of a request as words. Both directions stand together, so a command that is made from a request reads back
/// as that request.
struct RequestOption {
    using Text = std::optional<std::string>;

    std::string name;  ///< Such as "--tile", or "A" for an argument that is known by its place.
    std::string value; ///< What the help calls the value of a named option. Empty for a flag.
    std::string help;
    std::function<void(Request&, const std::string&)> set; ///< Throws InputError for a value that it cannot use.
    std::function<Text(const Request&)> get;               ///< None where the option is to be left out.

    /// Takes the place of `get` for an argument whose name ends in "...", which may be given any number of times.
    std::function<std::vector<std::string>(const Request&)> getAll = {};
};

/// They must be set in the order of their list.
using RequestOptions = std::vector<RequestOption>;

RequestOptions operandOptions();   ///< A and B.
RequestOptions cutOptions();       ///< --ratio, --threshold, --max-error and --error, of which one may be set.
RequestOptions measuringOptions(); ///< --drop and --measure.
RequestOptions computeOptions();   ///< --tile, --precision and --backend.
RequestOptions readOptions();      ///< How text is read: commonReadOptions(), and --read-b.
RequestOptions orderOptions();     ///< --reorder.
RequestOptions symmetryOptions();
RequestOptions transposeOptions(); ///< --symmetric.

/// Those that apply to A and B alike.
RequestOptions commonReadOptions();

RequestOptions joined(std::initializer_list<RequestOptions> groups);

/// All that the study takes.
RequestOptions optionsOf(const StudyDefinition& study);

} // namespace spamm
