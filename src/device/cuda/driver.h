#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/shared_library.h"

// The part of CUDA's driver interface that we use, so that building needs no toolkit.
namespace octomd::cuda {

using Status = int;
using Address = unsigned long long;

struct Context;
struct Stream;
struct StreamEvent;
struct Module;
struct Function;
struct Graph;
struct GraphNode;
struct GraphInstance;

constexpr Status success = 0;
constexpr Status error_out_of_memory = 2;
constexpr Status error_stub_library = 34;
constexpr Status error_no_device = 100;
constexpr Status error_not_ready = 600;

enum class DeviceAttribute : int {
  max_threads_per_block = 1,
  shared_bytes_per_block = 8,
  multiprocessor_count = 16,
  capability_major = 75,
  capability_minor = 76,
  shared_bytes_per_block_opt_in = 97,
};
enum class FunctionAttribute : int { max_dynamic_shared_bytes = 8, preferred_carveout = 9 };
enum class NodeAttribute : int { priority = 8 };

constexpr unsigned stream_non_blocking = 1;
constexpr unsigned event_timed = 0;
constexpr unsigned event_blocking_untimed = 1 | 2;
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

/// Where a name has several versions, the plain one is the oldest, with other parameters.
struct Driver {
  SharedLibrary library{{"libcuda.so.1"}, "the NVIDIA driver", "to use an NVIDIA GPU, install driver 525 or later"};

  Status (*init)(unsigned) = library.require("cuInit");
  Status (*version)(int*) = library.require("cuDriverGetVersion");
  Status (*error_text)(Status, const char**) = library.require("cuGetErrorString");

  Status (*device_count)(int*) = library.require("cuDeviceGetCount");
  Status (*device_get)(int*, int) = library.require("cuDeviceGet");
  Status (*device_name)(char*, int, int) = library.require("cuDeviceGetName");
  Status (*device_attribute)(int*, DeviceAttribute, int) = library.require("cuDeviceGetAttribute");
  Status (*device_memory)(std::size_t*, int) = library.require("cuDeviceTotalMem_v2");

  Status (*context_retain)(Context**, int) = library.require("cuDevicePrimaryCtxRetain");
  Status (*context_release)(int) = library.require("cuDevicePrimaryCtxRelease_v2");
  Status (*context_set)(Context*) = library.require("cuCtxSetCurrent");
  Status (*priority_range)(int*, int*) = library.require("cuCtxGetStreamPriorityRange");

  Status (*stream_create)(Stream**, unsigned) = library.require("cuStreamCreate");
  Status (*stream_wait)(Stream*) = library.require("cuStreamSynchronize");
  Status (*stream_destroy)(Stream*) = library.require("cuStreamDestroy_v2");

  Status (*allocate)(Address*, std::size_t) = library.require("cuMemAlloc_v2");
  Status (*deallocate)(Address) = library.require("cuMemFree_v2");
  Status (*allocate_host)(void**, std::size_t, unsigned) = library.require("cuMemHostAlloc");
  Status (*deallocate_host)(void*) = library.require("cuMemFreeHost");
  Status (*fill)(Address, unsigned char, std::size_t, Stream*) = library.require("cuMemsetD8Async");
  Status (*copy_in)(Address, const void*, std::size_t, Stream*) = library.require("cuMemcpyHtoDAsync_v2");
  Status (*copy_out)(void*, Address, std::size_t, Stream*) = library.require("cuMemcpyDtoHAsync_v2");
  Status (*copy)(Address, Address, std::size_t, Stream*) = library.require("cuMemcpyDtoDAsync_v2");

  Status (*event_create)(StreamEvent**, unsigned) = library.require("cuEventCreate");
  Status (*event_record)(StreamEvent*, Stream*) = library.require("cuEventRecord");
  Status (*event_query)(StreamEvent*) = library.require("cuEventQuery");
  Status (*event_wait)(StreamEvent*) = library.require("cuEventSynchronize");
  Status (*event_milliseconds)(float*, StreamEvent*, StreamEvent*) = library.require("cuEventElapsedTime");
  Status (*event_destroy)(StreamEvent*) = library.require("cuEventDestroy_v2");

  Status (*module_load)(Module**, const void*) = library.require("cuModuleLoadData");
  Status (*module_unload)(Module*) = library.require("cuModuleUnload");
  Status (*module_function)(Function**, Module*, const char*) = library.require("cuModuleGetFunction");
  Status (*function_set)(Function*, FunctionAttribute, int) = library.require("cuFuncSetAttribute");
  Status (*launch)(Function*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream*, void**,
                   void**) = library.require("cuLaunchKernel");
  Status (*launch_on_host)(Stream*, void (*)(void*), void*) = library.require("cuLaunchHostFunc");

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
const Driver& driver();

/// Throws "CUDA could not <action>" unless the status is success.
void check(Status status, const char* action, const char* remedy = "");

struct Release {
  void operator()(Stream* object) const { driver().stream_destroy(object); }
  void operator()(StreamEvent* object) const { driver().event_destroy(object); }
  void operator()(Module* object) const { driver().module_unload(object); }
  void operator()(Graph* object) const { driver().graph_destroy(object); }
  void operator()(GraphInstance* object) const { driver().instance_destroy(object); }
};

template <typename Object>
using Owned = std::unique_ptr<Object, Release>;

/// Calls a function whose first parameter receives a new object.
template <typename Object, typename... Parameters, typename... Args>
Owned<Object> create(const char* action, Status (*function)(Object**, Parameters...), Args... arguments) {
  Object* object = nullptr;
  check(function(&object, arguments...), action);
  return Owned<Object>(object);
}

/// A device's context and the one stream that we use in it.
class Queue {
 public:
  explicit Queue(int device);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  /// The driver works in the calling thread's context, so whatever calls it starts with this.
  void enter() const { driver().context_set(context_); }
  Context* context() const { return context_; }
  Stream* stream() const { return stream_.get(); }
  /// For destructors: waits for the queued work, and leaves any error to the next call that can throw.
  void drain() const;

 private:
  int device_;
  Context* context_ = nullptr;
  Owned<Stream> stream_;
};

}  // namespace octomd::cuda
