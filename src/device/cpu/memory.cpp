#include "device/cpu/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <new>

namespace octomd::cpu {
namespace {

constexpr std::size_t alignment = 64;

template <typename Number>
void move_sums(std::byte* copy, std::byte* buffer) {
  auto* __restrict from = reinterpret_cast<Number*>(copy);
  auto* __restrict to = reinterpret_cast<Number*>(buffer);
  for (std::size_t i = 0; i < PartialSums::block_bytes / sizeof(Number); ++i) {
    to[i] += from[i];
    from[i] = 0;
  }
}

}  // namespace

// The padding also makes the last block of sums whole.
HostArray::HostArray(std::size_t bytes)
    : allocation_(std::calloc(1, alignment + bytes + PartialSums::block_bytes), &std::free) {
  if (!allocation_) throw std::bad_alloc();
  data_ = static_cast<std::byte*>(allocation_.get());
  data_ += -reinterpret_cast<std::uintptr_t>(data_) % alignment;
}

CpuMemory::CpuMemory(MemoryMeter& meter, std::size_t size)
    : MeteredMemory(meter, size), array_(size), data_(array_.data()) {
  // Huge pages spare the lists many misses of the TLB. The threads' copies are mostly unused, so they get none.
  constexpr std::size_t huge_page = 2 << 20;
  if (size < huge_page) return;
  const std::size_t to_page = -reinterpret_cast<std::uintptr_t>(data_) % sysconf(_SC_PAGESIZE);
  madvise(data_ + to_page, size - to_page, MADV_HUGEPAGE);  // It is only a hint.
}

PartialSums CpuMemory::partial_sums(int thread) {
  while (std::ssize(copies_) <= thread) {
    copies_.push_back({HostArray(copies_.empty() ? 0 : bytes()), HostArray(block_count())});
  }
  Copy& copy = copies_[thread];
  return {.buffer = data_,
          .bytes = std::max<std::size_t>(bytes(), 1),
          .copy = thread == 0 ? data_ : copy.values.data(),
          .marks = reinterpret_cast<std::uint8_t*>(copy.marks.data())};
}

void CpuMemory::collect_sums(int first_block, int end_block) {
  for (std::size_t thread = 1; thread < copies_.size(); ++thread) {
    auto* marks = reinterpret_cast<std::uint8_t*>(copies_[thread].marks.data());
    for (int block = first_block; block < end_block; ++block) {
      if (marks[block] == 0) continue;
      const std::size_t offset = block * PartialSums::block_bytes;
      const auto move = marks[block] == sizeof(double) ? move_sums<double> : move_sums<float>;
      move(copies_[thread].values.data() + offset, data_ + offset);
      marks[block] = 0;
    }
  }
}

}  // namespace octomd::cpu
