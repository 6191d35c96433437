#include "compute/io/open_source.h"

#include "compute/io/built_in_cell.h"
#include "compute/io/readers/reader.h"
#include "compute/sources/generators/generated_source.h"
#include "compute/sources/generators/kernel_source.h"

#include <fmt/format.h>

namespace spamm {

FileAndName splitFileAndName(std::string_view text)
{
    std::error_code ignored;
    for (std::size_t end = text.size(); end > 0 && end != std::string_view::npos;
         end = text.find_last_of(":[", end - 1)) {
        if (std::filesystem::is_directory(text.substr(0, end), ignored) && end < text.size()) {
            continue;
        }
        if (std::filesystem::exists(text.substr(0, end), ignored)) {
            const std::string_view rest = text.substr(end);
            return {std::string(text.substr(0, end)), std::string(rest.substr(rest.starts_with(':') ? 1 : 0))};
        }
    }
    return {std::string(text), {}};
}

OpenedSource openSource(std::string_view specOrPath, const ReadOptions& options, const Progress& progress)
{
    if (isBoxSpec(specOrPath)) {
        const BoxSpec spec = parseBoxSpec(specOrPath);
        return {makePeriodicBox(spec, builtInCell(spec.material, spec.matrix)), {}};
    }
    if (isKernelSpec(specOrPath)) {
        const KernelSpec spec = parseKernelSpec(specOrPath);
        return {std::make_shared<const KernelSource>(spec, pointsOf(spec)), {}};
    }
    if (isGeneratorSpec(specOrPath)) {
        return {std::make_shared<GeneratedSource>(parseGeneratorSpec(specOrPath)), {}};
    }
    const auto [file, name] = splitFileAndName(specOrPath);
    std::error_code ignored;
    if (file.find('=', file.find(':')) != std::string::npos && !std::filesystem::exists(file, ignored)) {
        throw InputError(fmt::format(
            "{}: no such file or generator; the generators are exp, alg, ones, kernel, water, silicon and graphene",
            specOrPath));
    }
    ReadOptions again = options;
    try {
        return readMatrix({*openFile(file), name, options, progress});
    } catch (const NeedsSecondReading& found) {
        again.foundOrder = found.order;
    }
    return readMatrix({*openFile(file), name, again, progress});
}

} // namespace spamm
