#include "app/cli/study_options.h"

#include "compute/io/number_text.h"
#include "compute/studies/multi_device.h"
#include "compute/run/study_csv.h"

#include <fmt/core.h>

#include <utility>

namespace spamm::cli {
namespace {

std::vector<Index> devicesFrom(std::string_view text)
{
    std::vector<Index> devices;
    for (const std::string_view part : partsOf(text, ',')) {
        devices.push_back(wholeNumberFrom(part, 0));
        if (!std::in_range<int>(devices.back())) {
            throw InputError(fmt::format("there is no device {}", devices.back()));
        }
    }
    requireDeviceCount(std::ssize(devices));
    return devices;
}

} // namespace

void ReorderOptions::addTo(Syntax& syntax)
{
    syntax.options.push_back({"--reorder", "",
                              "Permute the rows and columns of square A and B to bring out their decay",
                              [this](const std::string&) { m_wanted = true; }});
    addPathOption(syntax, "--permutation", m_permutation, "Reorder, and write the permutation, as CSV");
}

std::shared_ptr<const Analysis> ReorderOptions::apply(const DevicePtr& backend,
                                                      const std::shared_ptr<const Analysis>& given,
                                                      const std::optional<Cut>& cut, Console& console)
{
    if (!m_wanted && !m_permutation) {
        return given;
    }
    const Reordering& reordering = m_reordering.emplace(reorder(backend, given, cut, console.progress()));
    if (m_permutation) {
        writePermutationCsv(*m_permutation, reordering.permutation);
    }
    if (!reordering.changesOrder()) {
        console.note("no order was found that beats the given one, so that is kept");
    }
    m_fields = {{"order", "order", std::string(reordering.changesOrder() ? "reordered" : "given")}};
    if (cut) {
        const CutSummary before = given->evaluate(*cut, console.progress()).summary;
        m_fields.push_back({"given_valid_ratio", "valid ratio, given order", before.validRatio, Unit::Percent});
        m_fields.push_back({"given_error_bound", "bound, given order", before.errorBound});
    }
    return reordering.after;
}

SourcePtr ReorderOptions::inGivenOrder(const SourcePtr& product) const
{
    return m_reordering ? m_reordering->inGivenOrder(product) : product;
}

void DeviceOptions::addTo(Syntax& syntax)
{
    syntax.options.push_back({"--devices", "N,N,...", "Share the product among these GPUs; one may be named twice",
                              [this](const std::string& text) { m_devices = devicesFrom(text); }});
    syntax.options.push_back({"--split", "NAME", "How they share the rows: balanced (default), bands or cyclic",
                              [this](const std::string& text) { m_split = parseSplitKind(text); }});
}

DevicePtr DeviceOptions::startBackend(BackendChoice choice, CudaKernels kernels) const
{
    if (m_devices.empty()) {
        if (m_split) {
            throw InputError("--split needs --devices");
        }
        return nullptr;
    }
    std::vector<DevicePtr> backends;
    for (const Index device : m_devices) {
        if (choice == BackendChoice::Cpu && device != 0) {
            throw InputError(fmt::format("the CPU back end has only device 0, not {}", device));
        }
        backends.push_back(choice == BackendChoice::Cpu
                               ? makeDevice(choice)
                               : makeCudaDevice({.device = static_cast<int>(device), .kernels = kernels}));
    }
    return backends.size() == 1 ? backends.front()
                                : makeMultiDeviceBackend(std::move(backends), m_split.value_or(SplitKind::Balanced));
}

} // namespace spamm::cli
