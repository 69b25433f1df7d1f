#pragma once

namespace octomd {

/// For each turn of a busy wait. It leaves the core to its other hardware thread for a moment.
inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  asm volatile("yield");
#endif
}

}  // namespace octomd
