#include "compute/lab/records/record_file.h"

#include "compute/core/norm.h"
#include "compute/io/numpy/npy.h"
#include "compute/io/numpy/npy_header.h"
#include "compute/io/streams/zip_reader.h"
#include "compute/io/streams/zip_writer.h"
#include "compute/io/writers/sparse_writer.h"
#include "compute/lab/records/recorded_space.h"
#include "compute/sources/generators/generator_spec.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <list>

namespace spamm {
namespace {

namespace fs = std::filesystem;

constexpr const char* formatName = "spamm-record";
constexpr const char* documentName = "record.json";

template <typename T>
ZipMember arrayMember(std::string name, std::string_view type, std::span<const T> values)
{
    const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size_bytes());
    return {std::move(name), npyPreamble(type, std::array{std::ssize(values)}), std::ssize(bytes),
            [bytes] { return bytes; }};
}

Request withAbsolutePaths(Request request)
{
    const auto complete = [](std::string& text) {
        if (!text.empty() && !isGeneratorSpec(text) && !isTensorSpec(text)) {
            text = fs::absolute(text).lexically_normal().string();
        }
    };
    ProblemSettings& problem = request.problem;
    complete(problem.a.text);
    if (problem.b) {
        complete(problem.b->text);
    }
    if (problem.layer) {
        complete(problem.layer->input);
        complete(problem.layer->weights);
    }
    return request;
}

/// With the keys of its columns, but not their labels. Null for none.
void transferTable(const JsonPlace& json, std::shared_ptr<const Table>& table)
{
    if (!json.holds(table != nullptr)) {
        return;
    }
    std::string name = table ? table->name() : "";
    std::vector<Column> columns = table ? table->columns() : std::vector<Column>();
    std::vector<std::vector<Value>> rows;
    for (std::size_t index = 0; table && index < table->rows(); ++index) {
        rows.emplace_back(table->row(index).begin(), table->row(index).end());
    }
    transfer(json["name"], name);
    transferEach(json["columns"], columns, [](const JsonPlace& place, Column& column) { place.pass(column.key); });
    transfer(json["rows"], rows);
    if (columns.empty() || std::ranges::any_of(rows, [&](const auto& row) { return row.size() != columns.size(); })) {
        json["rows"].refuse("lists with a value for each column");
    }
    const auto whole = std::make_shared<Table>(name, columns);
    for (std::vector<Value>& row : rows) {
        whole->add(std::move(row));
    }
    table = whole;
}

/// All of a run but its results and its maps.
void transferRun(const JsonPlace& json, RecordedRun& run)
{
    transfer(json["request"], run.request);
    transfer(json["device"], run.device);
    transfer(json["mixed_arithmetics"], run.arithmetics);
    transfer(json["notes"], run.notes);
    transfer(json["warnings"], run.warnings);
    transferTable(json["csv"], run.csv);
    if (json["maps"].isNull()) {
        return;
    }
    for (const auto& [key, side] : {std::pair("m", &run.shape.m), {"k", &run.shape.k}, {"n", &run.shape.n}}) {
        transfer(json["shape"][key], *side);
        if (*side < 1 || *side > std::numeric_limits<std::int32_t>::max()) {
            json["shape"][key].refuse("the size of a matrix");
        }
    }
}

class Writer {
public:
    void write(const fs::path& path, const Record& record)
    {
        m_members.push_back({documentName, {}});
        std::string document = JsonPlace::write(fs::absolute(path).parent_path(), [&](const JsonPlace& json) {
            transferFormat(json, formatName, "record", recordVersion);
            std::map<std::string, std::string> versions{
                {"spamm", SPAMM_VERSION},
                {"compiler", __VERSION__},
                {"highway", SPAMM_HIGHWAY_VERSION},
                {"cuda", SPAMM_CUDA_VERSION},
                {"openblas", makeDevice(BackendChoice::Cpu)->instruments().baselines().denseLibrary()}};
            transfer(json["versions"], versions);
            const std::span<const Record> runs = record.runs.empty() ? std::span(&record, 1) : record.runs;
            const std::vector<JsonPlace> places = json["runs"].elements(runs.size());
            for (std::size_t index = 0; index < runs.size(); ++index) {
                putRun(places[index], runs[index]);
            }
        });
        m_members.front().head = std::move(document);
        writeZip(path, m_members);
    }

private:
    void putRun(const JsonPlace& json, const Record& run)
    {
        if (!run.mapShares.empty()) {
            putMap(json["maps"]["a"], run.mapShares.front());
            putMap(json["maps"]["b"], run.mapShares.back());
        } else if (run.norms.a) {
            putMaps(json["maps"], run.norms);
        }
        RecordedRun saved{withAbsolutePaths(run.request),
                          run.device,
                          run.arithmetics,
                          run.notes,
                          run.warnings,
                          run.csv ? std::make_shared<const Table>(*run.csv) : nullptr,
                          run.shape};
        transferRun(json, saved);
        json["results"].put(run.json());
        if (run.space) {
            putSpace(json["structure"], run, fmt::format("structure{}", m_members.size()), m_members);
        }
        const std::vector<JsonPlace> steps = json["step_maps"].elements(run.stepFactors.size());
        for (std::size_t step = 0; step < steps.size(); ++step) {
            putMaps(steps[step], run.stepFactors[step]);
        }
    }

    void putMaps(const JsonPlace& json, const NormMaps& maps)
    {
        putMap(json["a"], *maps.a);
        putMap(json["b"], *maps.b);
    }

    /// Returns the name of its arrays, unless they have been put before.
    std::optional<std::string> nameMap(const JsonPlace& json, const void* map, Index flushed)
    {
        const auto [known, isNew] = m_names.try_emplace(map, fmt::format("map{}", m_names.size()));
        transfer(json["arrays"], known->second);
        transfer(json["flushed_entries"], flushed);
        return isNew ? std::optional(known->second) : std::nullopt;
    }

    void putMap(const JsonPlace& json, const NormMap& map)
    {
        if (const std::optional<std::string> name = nameMap(json, &map, map.flushedEntries)) {
            m_members.push_back(arrayMember(*name + "/indptr.npy", "i8", map.norms.starts()));
            m_members.push_back(arrayMember(*name + "/indices.npy", "i4", map.norms.columns()));
            m_members.push_back(arrayMember(*name + "/data.npy", "f8", map.norms.values()));
        }
    }

    void putMap(const JsonPlace& json, const MapShare& map)
    {
        if (const std::optional<std::string> name = nameMap(json, &map, map.flushedEntries)) {
            std::ranges::move(m_streamed.emplace_back(*name, *map.norms, false, Progress()).csrArrays(*name + "/"),
                              std::back_inserter(m_members));
        }
    }

    std::vector<ZipMember> m_members;
    std::map<const void*, std::string> m_names;
    std::list<SparseWriter> m_streamed; ///< Members refer to these.
};

class Reader {
public:
    Reader(fs::path path, const Progress& progress) : m_path(std::move(path)), m_progress(progress) {}

    std::vector<RecordedRun> read()
    {
        std::vector<RecordedRun> runs;
        JsonPlace::read(document(), fs::absolute(m_path).parent_path(), [&](const JsonPlace& json) {
            transferFormat(json, formatName, "record", recordVersion);
            for (const JsonPlace& run : json["runs"].elements(0)) {
                runs.push_back(runOf(run));
            }
            if (runs.empty()) {
                json["runs"].refuse("a list of at least one run");
            }
        });
        return runs;
    }

private:
    std::string document() const
    {
        if (std::ranges::count(zipMembers(m_path), documentName) == 0) {
            throw InputError("not a record of SpAMM Explorer");
        }
        const std::unique_ptr<ByteStream> stream = openZipMember(m_path, documentName);
        std::string text;
        std::array<char, 65536> piece{};
        while (const Index count = stream->read(piece)) {
            m_progress.throwIfStopped();
            text.append(piece.data(), count);
        }
        return text;
    }

    RecordedRun runOf(const JsonPlace& json)
    {
        RecordedRun run;
        transferRun(json, run);
        readFindings(json["results"], run);
        if (json["maps"].isNull()) {
            return run;
        }
        run.maps = mapsOf(json["maps"], run);
        const std::vector<JsonPlace> steps = json["step_maps"].elements(0);
        if (const auto* iteration = run.found<std::shared_ptr<IterationOutcome>>();
            iteration && steps.size() == (*iteration)->steps.size()) {
            for (std::size_t step = 0; step < steps.size(); ++step) {
                (*iteration)->steps[step].factors = mapsOf(steps[step], run);
            }
        }
        if (json["structure"].holds()) {
            readSpace(json["structure"], std::bind_front(&Reader::arrayOf, this), run);
        }
        return run;
    }

    NormMaps mapsOf(const JsonPlace& json, const RecordedRun& run)
    {
        const auto tiles = [&](Index side) { return tilesAlong(side, run.tile()); };
        return {mapOf(json["a"], tiles(run.shape.m), tiles(run.shape.k)),
                mapOf(json["b"], tiles(run.shape.k), tiles(run.shape.n))};
    }

    std::shared_ptr<const NormMap> mapOf(const JsonPlace& json, Index rows, Index cols)
    {
        std::string name;
        Index flushed = 0;
        transfer(json["arrays"], name);
        transfer(json["flushed_entries"], flushed);
        std::shared_ptr<const NormMap>& map = m_maps[{name, rows, cols}];
        if (!map) {
            map = std::make_shared<const NormMap>(NormMap{gridOf(name, rows, cols), 0.0, flushed});
        }
        return map;
    }

    std::vector<double> arrayOf(const std::string& member) const
    {
        const auto values = readNpy(*openZipMember(m_path, member), m_progress).values;
        return {values.begin(), values.end()};
    }

    SparseGrid<double> gridOf(const std::string& name, Index rows, Index cols) const
    {
        const auto starts = arrayOf(name + "/indptr.npy");
        const auto columns = arrayOf(name + "/indices.npy");
        const auto norms = arrayOf(name + "/data.npy");
        const auto require = [&](bool holds) {
            if (!holds) {
                throw InputError(fmt::format("{} is not a norm map of {}×{} tiles", name, rows, cols));
            }
        };
        const auto isWhole = [](double number) { return number == std::floor(number); };
        require(std::ssize(starts) == rows + 1 && starts.front() == 0.0 && std::ranges::is_sorted(starts) &&
                starts.back() == static_cast<double>(norms.size()) && columns.size() == norms.size() &&
                std::ranges::all_of(starts, isWhole) && std::ranges::all_of(columns, isWhole));
        std::vector<RowCells<double>> cells(rows);
        for (Index row = 0; row < rows; ++row) {
            double previous = -1.0;
            for (auto at = static_cast<Index>(starts[row]); at < static_cast<Index>(starts[row + 1]); ++at) {
                require(columns[at] > previous && columns[at] < static_cast<double>(cols) &&
                        norms[at] >= smallestTileNorm / 2 && norms[at] <= largestTileNorm);
                previous = columns[at];
                cells[row].add(static_cast<Index>(columns[at]), norms[at]);
            }
        }
        return {std::move(cells), cols};
    }

    fs::path m_path;
    const Progress& m_progress;
    std::map<std::tuple<std::string, Index, Index>, std::shared_ptr<const NormMap>> m_maps;
};

} // namespace

void writeRecord(const fs::path& path, const Record& record)
{
    Writer().write(path, record);
}

std::vector<RecordedRun> readRecord(const fs::path& path, const Progress& progress)
{
    try {
        return Reader(path, progress).read();
    } catch (const InputError& error) {
        const std::string message = error.what();
        throw InputError(message.starts_with(path.string()) ? message : path.string() + ": " + message);
    }
}

} // namespace spamm
