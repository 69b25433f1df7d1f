#include "device/cpu/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <new>
#include <ranges>

namespace octomd::cpu {
namespace {

constexpr std::size_t alignment = cache_line_bytes;
constexpr std::size_t block_bytes = PartialSums::block_bytes;
/// So many are prefetched before the first is used.
constexpr int blocks_at_once = 256;

template <typename Number>
void add_block(const std::byte* copy, std::byte* buffer) {
  std::array<Number, block_bytes / sizeof(Number)> addends, sums;
  std::memcpy(addends.data(), copy, block_bytes);
  std::memcpy(sums.data(), buffer, block_bytes);
#pragma GCC unroll 16
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += addends[i];
  std::memcpy(buffer, sums.data(), block_bytes);
}

/// Appends the offsets of the marked blocks. `first` is a multiple of eight, and the marks are padded with zeros.
std::size_t* list_marked(const std::byte* marks, std::size_t first, std::size_t end, std::size_t* offsets) {
  for (; first < end; first += sizeof(std::uint64_t)) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, marks + first, sizeof eight);
    if (eight == 0) continue;
#pragma GCC unroll 8
    for (std::size_t block = first; block < first + sizeof eight; ++block) {
      *offsets = block * block_bytes;
      offsets += marks[block] != std::byte{} ? 1 : 0;
    }
  }
  return offsets;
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
    copies_.push_back({HostArray(copies_.empty() ? 0 : bytes()), HostArray(block_count()), collections_});
  }
  Copy& copy = copies_[thread];
  return {.buffer = data_,
          .bytes = std::max<std::size_t>(bytes(), 1),
          .copy = thread == 0 ? data_ : copy.values.data(),
          .marks = reinterpret_cast<std::uint8_t*>(copy.marks.data())};
}

void CpuMemory::open_sums(int thread) {
  Copy& copy = copies_[thread];
  if (thread == 0 || copy.collections == collections_) return;
  copy.collections = collections_;
  std::array<std::size_t, blocks_at_once> offsets;
  std::byte* values = copy.values.data();
  for (int first = 0; first < block_count(); first += blocks_at_once) {
    const int end = std::min(first + blocks_at_once, block_count());
    const std::span marked(offsets.data(), list_marked(copy.marks.data(), first, end, offsets.data()));
    if (marked.empty()) continue;
    for (const std::size_t offset : marked) prefetch_to_write(values + offset);
    for (const std::size_t offset : marked) std::memset(values + offset, 0, block_bytes);
    std::memset(copy.marks.data() + first, 0, end - first);
  }
}

void CpuMemory::collect_sums(int first_block, int end_block) {
  thread_local std::vector<Copy*> open;
  open.clear();
  for (Copy& copy : copies_ | std::views::drop(1)) {
    if (copy.collections == collections_) open.push_back(&copy);
  }
  for (Copy* copy : open) prefetch_all<prefetch_to_read>(copy->marks.data() + first_block, end_block - first_block);

  std::array<std::size_t, blocks_at_once> offsets;
  for (int first = first_block; first < end_block; first += blocks_at_once) {
    const int end = std::min(first + blocks_at_once, end_block);
    const auto marked = [&](Copy* copy) {
      return std::span(offsets.data(), list_marked(copy->marks.data(), first, end, offsets.data()));
    };
    for (Copy* copy : open) {
      for (const std::size_t offset : marked(copy)) {
        prefetch_to_read(copy->values.data() + offset);
        prefetch_to_write(data_ + offset);
      }
    }
    for (Copy* copy : open) {
      for (const std::size_t offset : marked(copy)) {
        if (copy->marks.data()[offset / block_bytes] == std::byte{sizeof(double)}) {
          add_block<double>(copy->values.data() + offset, data_ + offset);
        } else {
          add_block<float>(copy->values.data() + offset, data_ + offset);
        }
      }
    }
  }
}

}  // namespace octomd::cpu
