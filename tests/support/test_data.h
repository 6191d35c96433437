#pragma once

#include <filesystem>
#include <string>

namespace spamm::test {

/// Where the running test program lies, with `spamm` beside it.
std::filesystem::path programFolder();

/// A sample file, by its path in the checkout. It is taken from `test-data` beside the program, or from the checkout
/// that SPAMM_TEST_DATA names. No path is compiled in, so the tests can be installed, or copied to another machine.
std::string dataFile(const std::filesystem::path& inCheckout);

/// One of the files that other programs have written for the readers' tests.
inline std::string sample(const std::string& name)
{
    return dataFile("tests/compute/io/data/" + name);
}

} // namespace spamm::test
