#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "domain/trouble.h"
#include "pairs/layout.h"

// What the CPU's loops over the pair lists share. entries.inc is the same for kernels.
namespace octomd {

constexpr std::uint32_t entry_slot_mask = (1U << entry_slot_bits) - 1;
constexpr int kind_type_mask = (1 << kind_type_bits) - 1;

constexpr std::uint32_t make_entry(int slot, int shift) {
  return static_cast<std::uint32_t>(slot) | static_cast<std::uint32_t>(shift) << entry_slot_bits;
}

/// For each shift code, what is added to a j-atom's position.
inline std::array<Float4, shift_away + 1> shift_table(const DeviceBox& box) {
  std::array<Float4, shift_away + 1> table;
  int shift = 0;
  for (const float c : {-1.0F, 0.0F, 1.0F}) {
    for (const float b : {-1.0F, 0.0F, 1.0F}) {
      for (const float a : {-2.0F, -1.0F, 0.0F, 1.0F, 2.0F}) {
        table[shift++] = {a * box.xx + b * box.yx + c * box.zx, b * box.yy + c * box.zy, c * box.zz, 0};
      }
    }
  }
  constexpr float far = 1e5F;
  table[shift_away] = {far, far, far, 0};
  return table;
}

inline void note_needed(int& needed, int size) {
  const std::atomic_ref largest(needed);
  for (int seen = largest.load(); seen < size && !largest.compare_exchange_weak(seen, size);) {
  }
}

}  // namespace octomd
