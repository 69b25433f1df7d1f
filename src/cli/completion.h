#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/flags.h"

namespace octomd {

/// The flags, or the values of the flag before it, that the last of a command's arguments may become.
std::vector<std::string> flag_offers(std::span<const Flag> flags, Arguments arguments);

/// A line for each offer that starts with `partial`: what the scripts in shell/ read.
std::string matching_offers(std::span<const std::string> offers, std::string_view partial);

}  // namespace octomd
