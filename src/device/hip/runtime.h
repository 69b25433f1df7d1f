#pragma once

#include <array>

#include "device/gpu/driver.h"
#include "device/hip/rocm.h"

// The part of HIP's interface that differs from CUDA's, or that we use only on HIP.
namespace octomd::hip {

using gpu::Status;

constexpr Status error_invalid_device = 101;

enum class DeviceAttribute : int {
  is_integrated = 16,
  max_threads_per_block = 56,
  multiprocessor_count = 63,
  shared_bytes_per_block = 74,
  warp_size = 87,
};

/// hipDeviceProp_t as ROCm 6 froze it. The architecture is in no attribute.
struct alignas(8) PropertyRecord {
  std::array<char, 1160> before{};
  std::array<char, 256> architecture{};
  std::array<char, 56> after{};
};

struct Runtime : gpu::Driver {
  Runtime() : gpu::Driver(gpu::Vendor::amd, load_from_rocm("amdhip64", "AMD's HIP runtime")) {}

  Status (*device_set)(int) = library.require("hipSetDevice");
  Status (*device_attribute)(int*, DeviceAttribute, int) = library.require("hipDeviceGetAttribute");
  Status (*device_properties)(PropertyRecord*, int) = library.require("hipGetDevicePropertiesR0600");
  Status (*device_bus_id)(char*, int, int) = library.require("hipDeviceGetPCIBusId");

  Status (*stream_create_with_priority)(gpu::Stream**, unsigned, int) = library.require("hipStreamCreateWithPriority");
  Status (*stream_await)(gpu::Stream*, gpu::StreamEvent*, unsigned) = library.require("hipStreamWaitEvent");
};

/// Loads the library on first use.
inline const Runtime& runtime() {
  static const Runtime functions;
  return functions;
}

inline void check(Status status, const char* action, const char* remedy = "") {
  runtime().check(status, action, remedy);
}

}  // namespace octomd::hip
