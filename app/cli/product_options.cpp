#include "app/cli/product_options.h"

#include "compute/io/output_file.h"
#include "compute/matrix/generator_spec.h"

#include <fmt/core.h>

namespace spamm::cli {
namespace {

CudaKernels kernelsFrom(std::string_view name)
{
    if (name == "portable" || name == "plain") {
        return name == "plain" ? CudaKernels::Plain : CudaKernels::Portable;
    }
    if (name != "fastest") {
        throw InputError(fmt::format("unknown kernels '{}': choose fastest, portable or plain", name));
    }
    return CudaKernels::Fastest;
}

void warnOfFlushed(const NormMap& map, const MatrixSource& source, Precision precision, Console& console)
{
    if (map.flushedEntries > 0) {
        console.warn(fmt::format("{} rounds {} non-zero {} of {} to zero", nameOf(precision), map.flushedEntries,
                                 map.flushedEntries == 1 ? "entry" : "entries", source.name()));
    }
}

} // namespace

SourcePtr openNoted(const std::string& source, const ReadOptions& options, Console& console, const ShapeCheck& check)
{
    const OpenedSource opened = openSource(source, options, console.progress(), check);
    for (const std::string& note : opened.notes) {
        console.note(note);
    }
    return opened.source;
}

void protectInputs(const std::vector<OptionalPath>& outputs, const std::vector<std::string>& sources)
{
    std::vector<std::filesystem::path> written;
    for (const OptionalPath& output : outputs) {
        if (output) {
            written.push_back(*output);
        }
    }
    std::vector<std::filesystem::path> read;
    for (const std::string& source : sources) {
        if (!isGeneratorSpec(source)) {
            read.emplace_back(source);
        }
    }
    requireSafeOutputs(written, read);
}

void OperandOptions::addArgumentsTo(Syntax& syntax)
{
    const auto append = [this](const std::string& text) { m_sources.push_back(text); };
    syntax.options.insert(syntax.options.begin(), {{"A", "", "The left matrix: a file or a generator", append, true},
                                                   {"B", "", "The right matrix (default: A)", append}});
}

Problem OperandOptions::open(TileSize tile, Console& console) const
{
    const SourcePtr a = openNoted(m_sources.front(), m_read, console, operandCheck(tile));
    return {a, m_sources.back() == m_sources.front()
                   ? a
                   : openNoted(m_sources.back(), m_read, console, operandCheck(tile, a))};
}

void EngineOptions::addTo(Syntax& syntax)
{
    addComputeOptions(syntax, m_compute);
    syntax.options.push_back({"--kernels", "NAME",
                              "On a GPU: fastest (default), portable (mma.sync) or plain (no tensor cores)",
                              [this](const std::string& text) { m_cuda.kernels = kernelsFrom(text); }});
    m_devices.addTo(syntax);
}

DevicePtr EngineOptions::startBackend(Console& console) const
{
    if (DevicePtr named = m_devices.startBackend(m_compute.backend, m_cuda.kernels)) {
        return named;
    }
    const DevicePtr backend = makeDevice(m_compute.backend);
    if (m_compute.backend == BackendChoice::Auto && backend->kind() == BackendChoice::Cpu) {
        if (const std::optional<std::string> reason = whyNoGpu()) {
            console.note(*reason + "; using the CPU");
        }
    }
    const bool hasOwnKernels = backend->kind() == BackendChoice::Cuda && m_cuda.kernels != CudaKernels::Fastest;
    return hasOwnKernels ? makeCudaDevice(m_cuda) : backend;
}

std::shared_ptr<const Analysis> EngineOptions::analyse(DevicePtr backend, Problem problem, Console& console) const
{
    problem.tile = m_compute.tile;
    problem.precision = m_compute.precision;
    auto analysis = std::make_shared<const Analysis>(std::move(backend), problem, console.progress());
    warnOfFlushed(*analysis->maps().a, *problem.a, problem.precision, console);
    if (problem.b != problem.a) {
        warnOfFlushed(*analysis->maps().b, *problem.b, problem.precision, console);
    }
    return analysis;
}

Syntax ProductOptions::around(Syntax own)
{
    m_operands.addArgumentsTo(own);
    m_reorder.addTo(own);
    m_engine.addTo(own);
    m_operands.addReadOptionsTo(own);
    own.footer += (own.footer.empty() ? "" : "\n\n") + sourceHelp();
    return own;
}

std::shared_ptr<const Analysis> ProductOptions::analyse(std::vector<OptionalPath> outputs, Console& console,
                                                        const std::optional<Cut>& cut)
{
    outputs.push_back(m_reorder.output());
    protectInputs(outputs, m_operands.sources());
    const DevicePtr backend = m_engine.startBackend(console);
    return m_reorder.apply(backend, m_engine.analyse(backend, m_operands.open(m_engine.tile(), console), console), cut,
                           console);
}

Fields problemFields(const Analysis& analysis)
{
    const Problem& problem = analysis.problem();
    const Shape shape = problem.shape();
    return {{"a", "A", problem.a->name()},
            {"b", "B", problem.b->name()},
            {"m", "rows of A (m)", shape.m},
            {"k", "columns of A (k)", shape.k},
            {"n", "columns of B (n)", shape.n},
            {"tile", "tile", edgeOf(problem.tile)},
            {"precision", "precision", std::string(nameOf(problem.precision))},
            {"backend", "back end", std::string(nameOf(analysis.device().kind()))},
            {"device", "device", analysis.device().name()},
            {"flushed_a", "", analysis.maps().a->flushedEntries},
            {"flushed_b", "", analysis.maps().b->flushedEntries},
            {"total_products", "tile products", analysis.products().total()},
            {"nonzero_ratio", "non-zero ratio", analysis.nonzeroRatio(), Unit::Percent}};
}

} // namespace spamm::cli
