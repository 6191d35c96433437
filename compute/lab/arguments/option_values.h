#pragma once

#include "compute/io/open_source.h"
#include "compute/lab/studies/conv/conv_layer.h"

#include <string_view>
#include <vector>

// The values of options, from their text. All throw InputError unless the whole text is one.
namespace spamm {

/// Finite, and with a point whatever the locale.
double numberFrom(std::string_view text);
Index wholeNumberFrom(std::string_view text, Index least);

/// Separated by commas.
std::vector<std::string> wordsFrom(std::string_view text);
std::vector<double> numbersFrom(std::string_view text);
std::vector<Index> devicesFrom(std::string_view text);

ReadOptions::Presence presenceFrom(std::string_view text);
char separatorFrom(std::string_view text);
std::string separatorName(char separator);
ConvSpec exampleFrom(std::string_view name);

} // namespace spamm
