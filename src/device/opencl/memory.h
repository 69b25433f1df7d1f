#pragma once

#include "device/memory_meter.h"
#include "device/opencl/api.h"

namespace octomd::opencl {

class OpenclMemory final : public MeteredMemory {
 public:
  OpenclMemory(MemoryMeter& meter, std::size_t size, Owned<cl_mem> buffer)
      : MeteredMemory(meter, size), buffer_(std::move(buffer)) {}

  static cl_mem handle_of(const Memory& memory) { return static_cast<const OpenclMemory&>(memory).buffer_.get(); }

 private:
  Owned<cl_mem> buffer_;
};

}  // namespace octomd::opencl
