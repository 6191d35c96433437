#include "compute/io/open_source.h"

#include "compute/io/matrix_market.h"
#include "compute/io/matrix_market_head.h"
#include "compute/io/matrix_writer.h"
#include "compute/io/npy.h"
#include "compute/io/npy_header.h"
#include "compute/io/npz.h"
#include "compute/io/text_table.h"
#include "compute/io/water_cell.h"
#include "compute/matrix/generated_source.h"

#include <fmt/core.h>

namespace spamm {

OpenedSource openSource(std::string_view specOrPath, const ReadOptions& options, const Progress& progress)
{
    if (specOrPath.starts_with(WaterSpec::prefix)) {
        const WaterSpec spec = parseWaterSpec(specOrPath);
        return {makeWaterBox(spec, builtInWaterCell(spec.matrix)), {}};
    }
    if (isGeneratorSpec(specOrPath)) {
        return {std::make_shared<GeneratedSource>(parseGeneratorSpec(specOrPath)), {}};
    }
    std::error_code ignored;
    if (specOrPath.find('=', specOrPath.find(':')) != std::string_view::npos &&
        !std::filesystem::exists(specOrPath, ignored)) {
        throw InputError(
            fmt::format("{}: no such file or generator; the generators are exp, alg, ones and water", specOrPath));
    }
    return readMatrix(*openFile(specOrPath), options, progress);
}

OpenedSource readMatrix(ByteStream& stream, const ReadOptions& options, const Progress& progress)
{
    const std::string_view start = stream.peek(4096);
    if (start.empty()) {
        throw InputError(fmt::format("{}: the file is empty", stream.name()));
    }
    const std::optional<MatrixFormat> named = matrixFormatOf(stream.name());
    if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) {
        return {readNpz(stream.name(), progress), {}};
    }
    if (start.starts_with(npyMagic) || named == MatrixFormat::Npy) {
        return {readNpyMatrix(stream, progress), {}};
    }
    if (hasMatrixMarketBanner(start) || named == MatrixFormat::MatrixMarket) {
        return readMatrixMarket(stream, progress);
    }
    return readTextTable(stream, options, progress);
}

} // namespace spamm
