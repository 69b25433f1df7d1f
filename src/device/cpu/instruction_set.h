#pragma once

#include <cstdint>

namespace octomd::cpu {

enum class InstructionSet : std::uint8_t { avx512, avx2, sse4, neon };

/// The best that the processor has, or the one in OCTOMD_SIMD. Throws if there is none.
InstructionSet instruction_set();

const char* name_of(InstructionSet set);

}  // namespace octomd::cpu
