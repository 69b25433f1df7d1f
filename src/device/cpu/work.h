#pragma once

#include <cstddef>
#include <cstdint>

#include "device/cpu/prefetch.h"

namespace octomd::cpu {

/// One thread's copy of a buffer that tasks accumulate into. The marks say which blocks must be added to the buffer.
struct PartialSums {
  static constexpr std::size_t block_bytes = cache_line_bytes;

  const std::byte* buffer = nullptr;
  std::size_t bytes = 0;
  std::byte* copy = nullptr;      ///< Zero, but for this thread's sums. For thread 0 it is the buffer itself.
  std::uint8_t* marks = nullptr;  ///< For each block, the size of the numbers that were added to it, or 0.
};

/// A run of a task's work-groups, on one thread. Other threads do other runs at the same time.
struct Work {
  int first_group = 0, end_group = 0, group_count = 0;
  int thread = 0, thread_count = 1;
  const PartialSums* sums = nullptr;  ///< For each buffer that the task accumulates into.
  int sum_count = 0;

  /// Null unless `address` is in a buffer that the task accumulates into.
  const PartialSums* sums_at(const void* address) const {
    for (int i = 0; i < sum_count; ++i) {
      const auto offset = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(sums[i].buffer);
      if (offset < sums[i].bytes) return sums + i;
    }
    return nullptr;
  }
};

}  // namespace octomd::cpu
