#pragma once

#include <bit>

#include "device/gpu/driver.h"
#include "device/memory_meter.h"

namespace octomd::gpu {

class GpuMemory final : public MeteredMemory {
 public:
  GpuMemory(MemoryMeter& meter, std::size_t size, const Queue& queue, Address address)
      : MeteredMemory(meter, size), queue_(&queue), address_(address) {}
  ~GpuMemory() override {
    queue_->drain();
    queue_->driver().deallocate(address_);
  }

  std::byte* address() const override { return std::bit_cast<std::byte*>(address_); }
  static const Address& address_of(const Memory& memory) { return static_cast<const GpuMemory&>(memory).address_; }

 private:
  const Queue* queue_;
  Address address_;
};

class GpuPinnedMemory final : public PinnedMemory {
 public:
  GpuPinnedMemory(const Queue& queue, std::size_t bytes) : queue_(&queue) {
    const Driver& driver = queue.enter();
    driver.check(driver.allocate_host(&data_, std::max<std::size_t>(bytes, 1), 0), "allocate pinned host memory");
  }
  ~GpuPinnedMemory() override {
    queue_->drain();
    queue_->driver().deallocate_host(data_);
  }

  std::byte* data() override { return static_cast<std::byte*>(data_); }

 private:
  const Queue* queue_;
  void* data_ = nullptr;
};

}  // namespace octomd::gpu
