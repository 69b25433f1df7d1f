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

  int block_count() const { return static_cast<int>(bytes() / PartialSums::block_bytes + 1); }
  /// Moves all threads' partial sums for these blocks into the buffer.
  void collect_sums(int first_block, int end_block);

 private:
  struct Copy {
    HostArray values, marks;
  };

  HostArray array_;
  std::byte* data_;
  std::vector<Copy> copies_;
};

}  // namespace octomd::cpu
