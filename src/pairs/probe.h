#pragma once

// Gives probe.inc to the CPU's search. Its warnings would be about a dialect that is C.
#pragma GCC system_header

#include "pairs/entries.h"

#include "device/dialect/cpu.inc"

namespace octomd::cpu::dialect {
#include "pairs/probe.inc"
}
