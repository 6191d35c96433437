#pragma once

#include <exception>
#include <stdexcept>

namespace spamm {

/// The user's input or settings cannot be used. The message names the cause and, where there is one, the remedy.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Sparse input is spread over more tiles than fit. To the command line that is bad input, but a program can free some
/// memory and try again.
class ScatteredInput : public InputError {
public:
    using InputError::InputError;
};

/// The matrices do not fit in host or device memory. The norm maps and the analysis are still good.
class MemoryError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The GPU or its driver is absent or has failed. The CPU back end still works.
class DeviceError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Unwinds work that was asked to stop. Not a failure.
class Cancelled : public std::exception {
public:
    const char* what() const noexcept override { return "cancelled"; }
};

} // namespace spamm
