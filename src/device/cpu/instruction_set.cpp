#include "device/cpu/instruction_set.h"

#include <array>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "device/environment.h"

namespace octomd::cpu {
namespace {

/// Best first.
std::vector<InstructionSet> available_sets() {
#if defined(__x86_64__)
  std::vector<InstructionSet> sets;
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  const bool avx512 =
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  if (avx2 && avx512) sets.push_back(InstructionSet::avx512);
  if (avx2) sets.push_back(InstructionSet::avx2);
  if (__builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt")) sets.push_back(InstructionSet::sse4);
  return sets;
#else
  return {InstructionSet::neon};
#endif
}

InstructionSet choose() {
  const std::vector<InstructionSet> sets = available_sets();
  if (sets.empty()) throw Error(ErrorKind::device, "the processor lacks SSE4.2");
  const std::string wanted = environment("OCTOMD_SIMD").value_or(name_of(sets.front()));
  std::string names;
  for (const InstructionSet set : sets) {
    if (wanted == name_of(set)) return set;
    names += text(" {}", name_of(set));
  }
  throw Error(ErrorKind::usage, text("OCTOMD_SIMD is '{}'", wanted), "this processor has" + names);
}

}  // namespace

InstructionSet instruction_set() {
  static const InstructionSet chosen = choose();
  return chosen;
}

const char* name_of(InstructionSet set) {
  constexpr std::array names = {"avx512", "avx2", "sse4", "neon"};
  return names[static_cast<int>(set)];
}

}  // namespace octomd::cpu
