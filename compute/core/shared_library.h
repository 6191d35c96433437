#pragma once

#include <string_view>

namespace spamm {

/// A library that is loaded when it is first needed, and then stays. Linking it would cost every program its memory,
/// and put a second copy beside the one that PyTorch brings. If that is loaded already, it is the one used.
class SharedLibrary {
protected:
    /// Both throw DeviceError for what is missing.
    SharedLibrary(std::string_view name, int majorVersion);
    void* addressOf(const char* function) const;

private:
    void* m_handle;
};

} // namespace spamm

// Declares a member of a SharedLibrary that stands for the function. NVIDIA's headers turn many names into those of
// later versions, so the name is expanded before it is quoted.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define SPAMM_QUOTED(name) #name
#define SPAMM_IMPORT(function)                                                                                         \
    decltype(&::function) function = reinterpret_cast<decltype(&::function)>(addressOf(SPAMM_QUOTED(function)))
// NOLINTEND(bugprone-macro-parentheses)
