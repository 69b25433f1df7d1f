#pragma once

// Gives probe.inc to the CPU's search. Its warnings would be about a dialect that is C.
#pragma GCC system_header

#include "pairs/entries.h"

#include "device/dialect/cpu.inc"

namespace octomd::cpu::dialect::search {

// The dialect's are SSE instructions, which stall among AVX ones. These too give `b` if `a` is not a number.
inline float fmin(float a, float b) { return a < b ? a : b; }
inline float fmax(float a, float b) { return a > b ? a : b; }

using dialect::float3;
using dialect::int2;

#include "pairs/probe.inc"

}  // namespace octomd::cpu::dialect::search
