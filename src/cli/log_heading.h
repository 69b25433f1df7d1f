#pragma once

#include <string>

#include "cli/flags.h"
#include "ranks/communicator.h"

namespace octomd {

/// What opens the log: the program, the command and the hardware. All ranks call it together.
std::string log_heading(Arguments arguments, Communicator& world);

/// The word as a shell must be given it.
std::string shell_word(const std::string& word);

}  // namespace octomd
