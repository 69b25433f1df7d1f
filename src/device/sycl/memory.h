#pragma once

#include "device/memory_meter.h"
#include "device/sycl/api.h"

namespace octomd::sycl {

struct Allocation {
  Allocation(sycl_plugin::Object* queue, std::size_t bytes, bool on_host)
      : object(
            create("allocate memory", plugin().allocate, queue, std::max<std::size_t>(bytes, 1), on_host, &address)) {}

  void* address = nullptr;  ///< Null if there is not enough memory.
  Owned object;
};

class SyclMemory final : public MeteredMemory {
 public:
  SyclMemory(MemoryMeter& meter, std::size_t size, Allocation allocation)
      : MeteredMemory(meter, size), allocation_(std::move(allocation)) {}

  static void* address_of(const Memory& memory) { return static_cast<const SyclMemory&>(memory).allocation_.address; }

 private:
  Allocation allocation_;
};

class SyclPinnedMemory final : public PinnedMemory {
 public:
  SyclPinnedMemory(sycl_plugin::Object* queue, std::size_t bytes) : allocation_(queue, bytes, true) {
    if (allocation_.address == nullptr) check("the host is out of memory", "allocate pinned memory");
  }

  std::byte* data() override { return static_cast<std::byte*>(allocation_.address); }

 private:
  Allocation allocation_;
};

}  // namespace octomd::sycl
