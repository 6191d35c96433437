#include "compute/lab/json/report.h"

namespace spamm {

void addReported(const JsonPlace::Transfer& schema, Record& record)
{
    JsonPlace::readBack(schema, [&](const JsonPlace& json) {
        for (const auto& [key, label, unit] : json.reportedMembers()) {
            if (!json[key].isList()) {
                json[key].pass(record.fields.emplace_back(Field{key, label, {}, unit}).value);
            } else if (const std::vector<JsonPlace> rows = json[key].elements(0); !rows.empty()) {
                Table& table = record.tables.emplace_back(key, rows.front().reportedMembers());
                for (const JsonPlace& row : rows) {
                    std::vector<Value> cells;
                    for (const Column& column : table.columns()) {
                        row[column.key].pass(cells.emplace_back());
                    }
                    table.add(std::move(cells));
                }
            }
        }
    });
}

} // namespace spamm
