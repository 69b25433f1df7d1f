#pragma once

#include "cli/flags.h"

// Each takes the words after its name, and returns the exit status or throws an Error.
namespace octomd {

int mdrun_command(Arguments arguments);
int check_command(Arguments arguments);
int bench_command(Arguments arguments);
int report_command(Arguments arguments);
int devices_command(Arguments arguments);
int stand_in_command(Arguments arguments);

/// What the stand-in runs. `command` is the real gmx with all words, and `mdrun` has its flags if it asks for mdrun.
int gmx_command(Arguments command, std::optional<Arguments> mdrun);

std::span<const Flag> bench_flags();
std::span<const Flag> check_flags();
std::span<const Flag> report_flags();

}  // namespace octomd
