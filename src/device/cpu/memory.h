#pragma once

#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

#include "device/cpu/work.h"
#include "device/memory_meter.h"

namespace octomd::cpu {

/// Zeroed, aligned and padded for vector loads. Pages of a large one cost nothing until they are used.
class HostArray final : public PinnedMemory {
 public:
  /// Throws std::bad_alloc.
  explicit HostArray(std::size_t bytes);

  std::byte* data() override { return data_; }

 private:
  std::unique_ptr<void, decltype(&std::free)> allocation_;
  std::byte* data_;
};

class CpuMemory final : public MeteredMemory {
 public:
  CpuMemory(MemoryMeter& meter, std::size_t size);
  CpuMemory(MemoryMeter& meter, std::span<std::byte> borrowed)
      : MeteredMemory(meter, borrowed.size()), array_(0), data_(borrowed.data()) {}

  static CpuMemory& of(Memory& memory) { return static_cast<CpuMemory&>(memory); }
  static std::byte* data_of(const Memory& memory) { return static_cast<const CpuMemory&>(memory).data_; }

  std::byte* address() const override { return data_; }

  /// Made on first use.
  PartialSums partial_sums(int thread);

  /// A thread calls this before it adds to its copy. It clears what has been collected from there.
  void open_sums(int thread);

  int block_count() const { return static_cast<int>(bytes() / PartialSums::block_bytes + 1); }
  /// Adds all threads' partial sums for these blocks to the buffer. It only reads the copies, which so stay in their
  /// owners' caches.
  void collect_sums(int first_block, int end_block);
  /// For one thread, once all blocks are collected.
  void end_collection() { ++collections_; }

 private:
  struct alignas(cache_line_pair) Copy {
    HostArray values, marks;
    std::int64_t collections = 0;  ///< If it is behind the buffer's, the sums are spent.
  };

  HostArray array_;
  std::byte* data_;
  std::vector<Copy> copies_;
  std::int64_t collections_ = 0;
};

}  // namespace octomd::cpu
