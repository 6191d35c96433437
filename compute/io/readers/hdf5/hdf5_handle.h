#pragma once

#include <hdf5.h>

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace spamm {

/// Must be held for every call of libhdf5, which is not always built for threads. It also stops the library from
/// printing its errors.
std::unique_lock<std::mutex> lockHdf5();

/// Throws InputError for the errors that the library has just stacked up. `where` opens the message.
[[noreturn]] void failHdf5(std::string_view where);

/// Owns an open file, group, dataset or any other identifier of libhdf5.
class Hdf5Handle {
public:
    /// Calls failHdf5() if the identifier stands for a failure.
    Hdf5Handle(hid_t id, std::string_view where);

    Hdf5Handle(Hdf5Handle&& other) noexcept : m_id(std::exchange(other.m_id, H5I_INVALID_HID)) {}
    Hdf5Handle& operator=(Hdf5Handle&&) = delete;
    ~Hdf5Handle();

    hid_t id() const { return m_id; }

private:
    hid_t m_id;
};

/// For reading.
Hdf5Handle openHdf5File(const std::filesystem::path& path, std::string_view where);

/// What get(buffer, size) writes, where that returns the length of the text, as the library's getters of names do.
template <typename Get>
std::string hdf5Text(const Get& get)
{
    std::string text(std::max<ssize_t>(get(nullptr, 0), 0), '\0');
    get(text.data(), text.size() + 1);
    return text;
}

/// The name by which the file of an object was opened.
std::string fileNameOf(const Hdf5Handle& object);

} // namespace spamm
