#include "compute/matrix/device.h"

#include <fmt/format.h>

namespace spamm {

std::string_view nameOf(BackendChoice choice)
{
    switch (choice) {
    case BackendChoice::Cuda: return "cuda";
    case BackendChoice::Cpu: return "cpu";
    case BackendChoice::Auto: break;
    }
    return "auto";
}

BackendChoice parseBackendChoice(std::string_view name)
{
    for (const BackendChoice choice : {BackendChoice::Auto, BackendChoice::Cuda, BackendChoice::Cpu}) {
        if (nameOf(choice) == name) {
            return choice;
        }
    }
    throw InputError(fmt::format("unknown back end '{}': choose auto, cuda or cpu", name));
}

} // namespace spamm
