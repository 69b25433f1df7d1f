#pragma once

#include <bit>

#include "device/cuda/driver.h"
#include "device/memory_meter.h"

namespace octomd::cuda {

class CudaMemory final : public MeteredMemory {
 public:
  CudaMemory(MemoryMeter& meter, std::size_t size, const Queue& queue, Address address)
      : MeteredMemory(meter, size), queue_(&queue), address_(address) {}
  ~CudaMemory() override {
    queue_->drain();
    driver().deallocate(address_);
  }

  std::byte* address() const override { return std::bit_cast<std::byte*>(address_); }
  static const Address& address_of(const Memory& memory) { return static_cast<const CudaMemory&>(memory).address_; }

 private:
  const Queue* queue_;
  Address address_;
};

class CudaPinnedMemory final : public PinnedMemory {
 public:
  CudaPinnedMemory(const Queue& queue, std::size_t bytes) : queue_(&queue) {
    queue.enter();
    check(driver().allocate_host(&data_, std::max<std::size_t>(bytes, 1), 0), "allocate pinned host memory");
  }
  ~CudaPinnedMemory() override {
    queue_->drain();
    driver().deallocate_host(data_);
  }

  std::byte* data() override { return static_cast<std::byte*>(data_); }

 private:
  const Queue* queue_;
  void* data_ = nullptr;
};

}  // namespace octomd::cuda
