#pragma once

#include <cstddef>

// A line that another core has written takes some hundred cycles to come, and a store must first take it from all
// readers. Asked for ahead, a dozen lines travel at once.
namespace octomd::cpu {

inline constexpr std::size_t cache_line_bytes = 64;
/// Cores fetch lines in pairs, so what different threads write must be this far apart.
inline constexpr std::size_t cache_line_pair = 2 * cache_line_bytes;

[[gnu::always_inline]] inline void prefetch_to_read(const void* address) { __builtin_prefetch(address); }

[[gnu::always_inline]] inline void prefetch_to_write(const void* address) {
#if defined(__x86_64__)
  // The compiler would ask for a reader's copy, unless it were told of a newer processor. Older ones ignore this.
  asm volatile("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

template <auto prefetch, typename T>
[[gnu::always_inline]] inline void prefetch_all(const T* first, std::size_t count) {
  const auto* bytes = reinterpret_cast<const std::byte*>(first);
  for (std::size_t at = 0; at < count * sizeof(T); at += cache_line_bytes) prefetch(bytes + at);
}

}  // namespace octomd::cpu
