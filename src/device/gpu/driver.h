#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "base/shared_library.h"

// What CUDA's driver interface and HIP have in common. We declare it ourselves, so that building needs no toolkit.
namespace octomd::gpu {

using Status = int;
using Address = unsigned long long;

struct Stream;
struct StreamEvent;
struct Module;
struct Function;

constexpr Status success = 0;
constexpr Status error_out_of_memory = 2;
constexpr Status error_no_device = 100;
constexpr Status error_not_ready = 600;

constexpr unsigned stream_non_blocking = 1;
constexpr unsigned event_timed = 0, event_blocking = 1, event_untimed = 2;

template <typename Object>
struct Release {
  void operator()(Object* object) const { destroy(object); }
  Status (*destroy)(Object*) = nullptr;
};

template <typename Object>
using Owned = std::unique_ptr<Object, Release<Object>>;

enum class Vendor : std::uint8_t { nvidia, amd };

/// Where a name of CUDA's has several versions, the plain one is the oldest, with other parameters.
struct Driver {
  Driver(Vendor whose, SharedLibrary loaded) : vendor(whose), library(std::move(loaded)) {}

  /// Throws "CUDA could not <action>", or the same for HIP, unless the status is success.
  void check(Status status, const char* action, const char* remedy = "") const;

  /// Calls a function whose first parameter receives a new object.
  template <typename Object, typename... Parameters, typename... Args>
  Owned<Object> create(const char* action, Status (*make)(Object**, Parameters...), Status (*destroy)(Object*),
                       Args... arguments) const {
    Object* object = nullptr;
    check(make(&object, arguments...), action);
    return {object, {destroy}};
  }
  Owned<StreamEvent> new_event(unsigned flags) const;
  Owned<Module> load(const std::string& image) const;

  std::string name_of(int device) const;
  std::size_t memory_of(int device) const;
  int version_number() const;

  SharedLibrary::Symbol either(const char* cuda_name, const char* hip_name) const {
    return library.require(vendor == Vendor::nvidia ? cuda_name : hip_name);
  }

  Vendor vendor;
  SharedLibrary library;

  Status (*init)(unsigned) = either("cuInit", "hipInit");
  Status (*version)(int*) = either("cuDriverGetVersion", "hipDriverGetVersion");
  Status (*error_text)(Status, const char**) = either("cuGetErrorString", "hipDrvGetErrorString");

  Status (*device_count)(int*) = either("cuDeviceGetCount", "hipGetDeviceCount");
  Status (*device_name)(char*, int, int) = either("cuDeviceGetName", "hipDeviceGetName");
  Status (*device_memory)(std::size_t*, int) = either("cuDeviceTotalMem_v2", "hipDeviceTotalMem");
  Status (*priority_range)(int*, int*) = either("cuCtxGetStreamPriorityRange", "hipDeviceGetStreamPriorityRange");

  Status (*stream_create)(Stream**, unsigned) = either("cuStreamCreate", "hipStreamCreateWithFlags");
  Status (*stream_wait)(Stream*) = either("cuStreamSynchronize", "hipStreamSynchronize");
  Status (*stream_await)(Stream*, StreamEvent*, unsigned) = either("cuStreamWaitEvent", "hipStreamWaitEvent");
  Status (*stream_destroy)(Stream*) = either("cuStreamDestroy_v2", "hipStreamDestroy");

  Status (*allocate)(Address*, std::size_t) = either("cuMemAlloc_v2", "hipMalloc");
  Status (*deallocate)(Address) = either("cuMemFree_v2", "hipFree");
  Status (*allocate_host)(void**, std::size_t, unsigned) = either("cuMemHostAlloc", "hipHostMalloc");
  Status (*deallocate_host)(void*) = either("cuMemFreeHost", "hipHostFree");
  Status (*fill)(Address, unsigned char, std::size_t, Stream*) = either("cuMemsetD8Async", "hipMemsetD8Async");
  Status (*copy_in)(Address, const void*, std::size_t, Stream*) = either("cuMemcpyHtoDAsync_v2", "hipMemcpyHtoDAsync");
  Status (*copy_out)(void*, Address, std::size_t, Stream*) = either("cuMemcpyDtoHAsync_v2", "hipMemcpyDtoHAsync");
  Status (*copy)(Address, Address, std::size_t, Stream*) = either("cuMemcpyDtoDAsync_v2", "hipMemcpyDtoDAsync");

  Status (*event_create)(StreamEvent**, unsigned) = either("cuEventCreate", "hipEventCreateWithFlags");
  Status (*event_record)(StreamEvent*, Stream*) = either("cuEventRecord", "hipEventRecord");
  Status (*event_query)(StreamEvent*) = either("cuEventQuery", "hipEventQuery");
  Status (*event_wait)(StreamEvent*) = either("cuEventSynchronize", "hipEventSynchronize");
  Status (*event_milliseconds)(float*, StreamEvent*, StreamEvent*) = either("cuEventElapsedTime",
                                                                            "hipEventElapsedTime");
  Status (*event_destroy)(StreamEvent*) = either("cuEventDestroy_v2", "hipEventDestroy");

  Status (*module_load)(Module**, const void*) = either("cuModuleLoadData", "hipModuleLoadData");
  Status (*module_unload)(Module*) = either("cuModuleUnload", "hipModuleUnload");
  Status (*module_function)(Function**, Module*, const char*) = either("cuModuleGetFunction", "hipModuleGetFunction");
  Status (*launch)(Function*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream*, void**,
                   void**) = either("cuLaunchKernel", "hipModuleLaunchKernel");
  Status (*launch_on_host)(Stream*, void (*)(void*), void*) = either("cuLaunchHostFunc", "hipLaunchHostFunc");
};

/// For a driver that offers no GPU, perhaps because one of these environment variables hides them.
[[noreturn]] void throw_no_gpu(const char* driver, std::initializer_list<const char*> variables, const char* remedy);

/// A GPU that is open.
class Context {
 public:
  virtual ~Context() = default;
  /// Makes it the one that the driver works on for the calling thread.
  virtual void enter() const = 0;
};

/// A GPU's context and the stream that holds its work.
class Queue {
 public:
  Queue(const Driver& driver, std::unique_ptr<Context> context);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue() { drain(); }

  /// Whatever calls the driver starts with this.
  const Driver& enter() const {
    context_->enter();
    return *driver_;
  }
  const Driver& driver() const { return *driver_; }
  Stream* stream() const { return stream_.get(); }
  /// For destructors: waits for the queued work, and leaves any error to the next call that can throw.
  void drain() const { enter().stream_wait(stream()); }

 private:
  const Driver* driver_;
  std::unique_ptr<Context> context_;
  Owned<Stream> stream_;
};

}  // namespace octomd::gpu
