#include "compute/io/readers/table_share.h"

#include "compute/io/array_values.h"
#include "compute/io/text/text_table.h"

#include <optional>

namespace spamm {

OpenedSource readTableShare(const Input& input, const ReadOptions& options)
{
    std::optional<ArrayValues> own;
    const auto keep = [&](std::span<const double> values, Index width) {
        if (!own) {
            const bool mayBeNumbered = (values[0] == 0.0 || values[0] == 1.0) &&
                                       (std::ssize(values) == width || values[width] == values[0] + 1.0);
            if (options.format == ReadOptions::Format::Detect && (width <= 3 || mayBeNumbered)) {
                input.requireWhole("a narrow or numbered table");
            }
            own.emplace(ArrayOrder{.lineLength = width}, options.part);
        }
        own->append(values);
    };
    TextTable table = readTextTable(input.stream(), options, input.progress(), keep);
    return {std::move(own).value_or(ArrayValues()).matrix(input.name(), input.progress()), std::move(table.notes)};
}

} // namespace spamm
