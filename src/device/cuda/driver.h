#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "device/gpu/driver.h"

// The part of CUDA's driver interface that HIP lacks, or that we use only on CUDA.
namespace octomd::cuda {

using gpu::Function;
using gpu::Owned;
using gpu::Status;
using gpu::Stream;

struct Context;
struct Graph;
struct GraphNode;
struct GraphInstance;

constexpr Status error_stub_library = 34;
constexpr Status error_peer_access_is_enabled = 704;

enum class DeviceAttribute : int {
  max_threads_per_block = 1,
  shared_bytes_per_block = 8,
  multiprocessor_count = 16,
  capability_major = 75,
  capability_minor = 76,
  shared_bytes_per_multiprocessor = 81,
  shared_bytes_per_block_opt_in = 97,
  blocks_per_multiprocessor = 106,
  reserved_shared_bytes_per_block = 111,
};
enum class FunctionAttribute : int { max_dynamic_shared_bytes = 8, preferred_carveout = 9 };
enum class NodeAttribute : int { priority = 8 };

constexpr std::uint64_t graph_use_node_priority = 8;

struct KernelNodeParameters {
  Function* function = nullptr;
  std::array<unsigned, 3> grid{}, block{};
  unsigned shared_bytes = 0;
  void** arguments = nullptr;
  void** extra = nullptr;
  void* library_kernel = nullptr;
  Context* context = nullptr;
};

struct alignas(8) NodeAttributeValue {
  int priority = 0;
  std::array<char, 60> padding{};
};

struct EdgeData {
  std::uint8_t from_port = 0, to_port = 0, type = 0;
  std::array<std::uint8_t, 5> reserved{};
};
constexpr EdgeData programmatic_edge = {.from_port = 1, .type = 1};

struct Driver : gpu::Driver {
  Driver()
      : gpu::Driver(gpu::Vendor::nvidia,
                    {{"libcuda.so.1"}, "the NVIDIA driver", "to use an NVIDIA GPU, install driver 525 or later"}) {}

  Status (*device_get)(int*, int) = library.require("cuDeviceGet");
  Status (*device_attribute)(int*, DeviceAttribute, int) = library.require("cuDeviceGetAttribute");
  Status (*device_uuid)(std::array<char, 16>*, int) = library.require("cuDeviceGetUuid_v2");

  Status (*context_retain)(Context**, int) = library.require("cuDevicePrimaryCtxRetain");
  Status (*context_release)(int) = library.require("cuDevicePrimaryCtxRelease_v2");
  Status (*context_set)(Context*) = library.require("cuCtxSetCurrent");

  Status (*can_access_peer)(int*, int, int) = library.require("cuDeviceCanAccessPeer");
  Status (*enable_peer_access)(Context*, unsigned) = library.require("cuCtxEnablePeerAccess");

  Status (*function_set)(Function*, FunctionAttribute, int) = library.require("cuFuncSetAttribute");

  Status (*graph_create)(Graph**, unsigned) = library.require("cuGraphCreate");
  Status (*graph_destroy)(Graph*) = library.require("cuGraphDestroy");
  Status (*graph_add_kernel)(GraphNode**, Graph*, GraphNode* const*, std::size_t,
                             const KernelNodeParameters*) = library.require("cuGraphAddKernelNode_v2");
  Status (*node_set)(GraphNode*, NodeAttribute,
                     const NodeAttributeValue*) = library.require("cuGraphKernelNodeSetAttribute");
  /// Null before CUDA 12.3.
  Status (*graph_add_edges)(Graph*, GraphNode* const*, GraphNode* const*, const EdgeData*,
                            std::size_t) = library.find("cuGraphAddDependencies_v2");
  Status (*graph_instantiate)(GraphInstance**, Graph*, std::uint64_t) = library.require("cuGraphInstantiateWithFlags");
  Status (*graph_launch)(GraphInstance*, Stream*) = library.require("cuGraphLaunch");
  Status (*instance_destroy)(GraphInstance*) = library.require("cuGraphExecDestroy");
};

/// Loads the library on first use.
inline const Driver& driver() {
  static const Driver functions;
  return functions;
}

inline void check(Status status, const char* action, const char* remedy = "") {
  driver().check(status, action, remedy);
}

}  // namespace octomd::cuda
