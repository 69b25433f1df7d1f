#pragma once

#include "cli/flags.h"

// Each takes the words after its name, and returns the exit status or throws an Error.
namespace octomd {

int mdrun_command(Arguments arguments);
int check_command(Arguments arguments);
int bench_command(Arguments arguments);
int report_command(Arguments arguments);
int devices_command(Arguments arguments);

std::span<const Flag> bench_flags();
std::span<const Flag> report_flags();

}  // namespace octomd
