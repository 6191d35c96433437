#include "compute/lab/request.h"

#include "compute/sources/generators/generator_spec.h"

#include <algorithm>

namespace spamm {

bool SourceSetting::isFile() const
{
    return !isGeneratorSpec(text);
}

std::vector<std::string> ProblemSettings::files() const
{
    std::vector<std::string> paths;
    if (layer) {
        paths = {layer->input, layer->weights};
        std::erase_if(paths, isTensorSpec);
        return paths;
    }
    const auto add = [&paths](const std::string& source) {
        if (!isGeneratorSpec(source)) {
            paths.push_back(splitFileAndName(source).file);
        }
    };
    add(a.text);
    if (b) {
        add(b->text);
    }
    if (pattern) {
        add(*pattern);
    }
    std::ranges::for_each(series, add);
    return paths;
}

std::vector<double> Request::numbers(const std::string& name, std::vector<double> otherwise) const
{
    if (const auto given = parameters.find(name); given != parameters.end()) {
        return given->second;
    }
    return otherwise;
}

Index Request::count(const std::string& name, Index otherwise) const
{
    return parameters.contains(name) ? static_cast<Index>(parameters.at(name).at(0)) : otherwise;
}

} // namespace spamm
