#include "compute/io/readers/hdf5/hdf5_objects.h"

#include <fmt/format.h>

#include <deque>
#include <set>
#include <tuple>

namespace spamm {
namespace {

struct Hdf5Link {
    std::string name;
    bool isHard = true;
};

std::vector<Hdf5Link> linksIn(const Hdf5Handle& group, std::string_view where)
{
    std::vector<Hdf5Link> links;
    const auto add = [](hid_t, const char* name, const H5L_info_t* link, void* list) noexcept -> herr_t {
        static_cast<std::vector<Hdf5Link>*>(list)->push_back({name, link->type == H5L_TYPE_HARD});
        return 0;
    };
    if (H5Literate(group.id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &links) < 0) {
        failHdf5(where);
    }
    return links;
}

/// Empty unless the path ends in a soft or an external link.
std::string targetOfLink(const Hdf5Handle& file, const std::string& path)
{
    H5L_info_t link{};
    if (H5Lget_info(file.id(), path.c_str(), &link, H5P_DEFAULT) < 0 || link.type == H5L_TYPE_HARD) {
        return {};
    }
    std::vector<char> value(link.u.val_size + 1);
    H5Lget_val(file.id(), path.c_str(), value.data(), link.u.val_size, H5P_DEFAULT);
    const char* otherFile = nullptr;
    const char* object = nullptr;
    if (link.type == H5L_TYPE_EXTERNAL &&
        H5Lunpack_elink_val(value.data(), link.u.val_size, nullptr, &otherFile, &object) >= 0) {
        return fmt::format("{}:{}", otherFile, object);
    }
    return value.data();
}

/// The file, and the address within it.
using Hdf5Identity = std::tuple<std::string, unsigned long, unsigned long>;

Hdf5Identity identityOf(const Hdf5Handle& object, std::string_view where)
{
    H5G_stat_t status{};
    if (H5Gget_objinfo(object.id(), ".", true, &status) < 0) {
        failHdf5(where);
    }
    std::error_code ignored;
    return {std::filesystem::canonical(fileNameOf(object), ignored), status.objno[0], status.objno[1]};
}

} // namespace

Hdf5Handle openHdf5Object(const Hdf5Handle& file, const std::string& path, std::string_view where)
{
    const std::string target = targetOfLink(file, path);
    const hid_t object = H5Oopen(file.id(), path.c_str(), H5P_DEFAULT);
    if (object < 0 && !target.empty()) {
        throw InputError(
            fmt::format("{}: this is a link to {}, which is missing, locked or cannot be read", where, target));
    }
    return {object, where};
}

// H5Lvisit would give up at the first object that it cannot open.
void forEachHdf5Object(const Input& input, const Hdf5Handle& file, const Hdf5Visitor& visit)
{
    // Hard links go first, so that an object is known by its own name.
    std::deque<std::string> pending;
    const auto enter = [&](const Hdf5Handle& group, const std::string& prefix) {
        Index hardLinks = 0;
        for (const Hdf5Link& link : linksIn(group, input.name())) {
            pending.insert(link.isHard ? pending.begin() + hardLinks++ : pending.end(), prefix + link.name);
        }
    };
    const std::string_view choice = std::string_view(input.choice()).substr(input.choice().starts_with('/') ? 1 : 0);
    std::set<Hdf5Identity> seen{identityOf(file, input.name())};
    enter(file, "");
    while (!pending.empty()) {
        input.progress().throwIfStopped();
        const std::string path = std::move(pending.front());
        pending.pop_front();
        try {
            const Hdf5Handle object = openHdf5Object(file, path, input.name());
            const bool isNew = seen.insert(identityOf(object, input.name())).second;
            if ((isNew || choice.starts_with(path)) && visit(path, &object) && H5Iget_type(object.id()) == H5I_GROUP) {
                enter(object, path + '/');
            }
        } catch (const InputError&) {
            visit(path, nullptr);
        }
    }
}

} // namespace spamm
