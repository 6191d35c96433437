#include "compute/lab/record.h"

#include <fmt/format.h>

#include <algorithm>

namespace spamm {

std::string Record::text() const
{
    std::string lines = textOf(*this);
    for (const Record& run : runs) {
        lines.append(lines.empty() ? 0 : 1, '\n').append(textOf(run));
    }
    return lines;
}

std::string Record::json() const
{
    std::vector<const Report*> reports(runs.size());
    std::ranges::transform(runs, reports.begin(), [](const Record& run) { return &run; });
    return jsonOf(*this, reports);
}

std::string handicapWarning(std::string_view library)
{
    return fmt::format("the eigensolver is {}, so it takes longer than it need; set OPENBLAS_CORETYPE={}", library,
                       library.find("AVX-512") == std::string_view::npos ? "Haswell" : "SkylakeX");
}

Table permutationTable(const Permutation& permutation)
{
    Table table("permutation", {{"new_index"}, {"old_index"}});
    for (Index place = 0; place < std::ssize(permutation); ++place) {
        table.add({place, permutation[place]});
    }
    return table;
}

} // namespace spamm
