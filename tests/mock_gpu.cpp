// Stands in for NVIDIA's driver and for AMD's HIP runtime, so that `./dev gpus` can run the host code of both back
// ends. A stream does its work only when something waits for it, so a missing wait gives wrong results every time. The
// real compilers build the kernels, but those of device_test.kernel are then run as the functions here.
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace {

using Work = std::function<void()>;

constexpr int success = 0, invalid_value = 1, invalid_image = 200, invalid_context = 201, not_found = 500;
constexpr int not_ready = 600;

thread_local bool has_entered = false;
float clock_milliseconds = 0;

int environment_number(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoi(value) : otherwise;
}

struct Stream {
  int add(Work work) {
    if (!has_entered) return invalid_context;
    queued.push_back(std::move(work));
    return success;
  }
  void run_until(std::size_t end) {
    while (done < end) std::exchange(queued[done++], nullptr)();
  }

  std::vector<Work> queued;
  std::size_t done = 0;
};

struct Event {
  Stream* stream = nullptr;
  std::size_t end = 0;
  std::shared_ptr<float> milliseconds = std::make_shared<float>();
};

template <typename T>
T argument(void** arguments, int index) {
  return *static_cast<T*>(arguments[index]);
}

/// Takes the arguments as they are at the launch.
using Function = Work (*)(unsigned items, void** arguments);

template <bool Accumulates>
Work elementwise(unsigned items, void** arguments) {
  return [from = argument<float*>(arguments, 0), to = argument<float*>(arguments, 1),
          count = std::min(items, argument<unsigned>(arguments, 2)), value = argument<float>(arguments, 3)] {
    for (unsigned i = 0; i < count; ++i) to[i] = Accumulates ? to[i] + value * from[i] : from[i] + value;
    clock_milliseconds += 1;
  };
}

Work idle(unsigned /*items*/, void** /*arguments*/) {
  return [] {};
}

struct NodeParameters {
  Function function;
  unsigned grid[3], block[3], shared_bytes;
  void** arguments;
};

struct Graph {
  /// The last node goes first, as far as its edges allow.
  void run() const {
    std::vector<bool> has_run(nodes.size());
    const std::function<void(std::size_t)> visit = [&](std::size_t node) {
      if (has_run[node]) return;
      has_run[node] = true;
      for (const std::size_t parent : parents[node]) visit(parent);
      nodes[node]();
    };
    for (std::size_t node = nodes.size(); node-- > 0;) visit(node);
  }

  std::vector<Work> nodes;
  std::vector<std::vector<std::size_t>> parents;
};

template <typename T>
int give(T* place, T value) {
  *place = value;
  return success;
}

template <typename T>
int create(T** object) {
  return has_entered ? give(object, new T()) : invalid_context;
}

template <typename T>
int destroy(T* object) {
  delete object;
  return success;
}

int give_text(char* place, int size, std::string_view text) {
  place[text.copy(place, size - 1)] = '\0';
  return success;
}

int look_up(int* value, int key, const std::map<int, int>& values) {
  return values.contains(key) ? give(value, values.at(key)) : invalid_value;
}

int copy(void* to, const void* from, std::size_t bytes, Stream* stream) {
  return stream->add([=] { std::memcpy(to, from, bytes); });
}

int allocate(void** address, std::size_t bytes) {
  if (!has_entered) return invalid_context;
  return give(address, std::memset(std::malloc(bytes), -1, bytes));
}

int release(void* address) {
  std::free(address);
  return success;
}

}  // namespace

// Defines a function under both names.
#define BOTH(cuda_name, hip_name, ...)                          \
  int hip_name(__VA_ARGS__) __attribute__((alias(#cuda_name))); \
  int cuda_name(__VA_ARGS__)

extern "C" {

BOTH(cuInit, hipInit, unsigned flags) { return flags == 0 ? success : invalid_value; }
BOTH(cuDriverGetVersion, hipDriverGetVersion, int* version) { return give(version, 13000); }
BOTH(cuGetErrorString, hipDrvGetErrorString, int, const char** text) { return give(text, "the mock objects"); }
BOTH(cuDeviceGetCount, hipGetDeviceCount, int* count) { return give(count, 1); }
BOTH(cuDeviceGetName, hipDeviceGetName, char* name, int size, int) { return give_text(name, size, "Mock GPU"); }
BOTH(cuDeviceTotalMem_v2, hipDeviceTotalMem, std::size_t* bytes, int) { return give(bytes, std::size_t{1} << 30); }
BOTH(cuCtxGetStreamPriorityRange, hipDeviceGetStreamPriorityRange, int* lowest, int* highest) {
  *lowest = 1;
  return give(highest, -1);
}

BOTH(cuStreamCreate, hipStreamCreateWithFlags, Stream** stream, unsigned) { return create(stream); }
BOTH(cuStreamDestroy_v2, hipStreamDestroy, Stream* stream) { return destroy(stream); }
BOTH(cuStreamWaitEvent, hipStreamWaitEvent, Stream* stream, Event* event, unsigned flags) {
  if (event->stream == nullptr || flags != 0) return invalid_value;
  return stream->add([other = event->stream, end = event->end] { other->run_until(end); });
}
BOTH(cuStreamSynchronize, hipStreamSynchronize, Stream* stream) {
  stream->run_until(stream->queued.size());
  return success;
}

BOTH(cuMemAlloc_v2, hipMalloc, void** address, std::size_t bytes) { return allocate(address, bytes); }
BOTH(cuMemHostAlloc, hipHostMalloc, void** address, std::size_t bytes, unsigned) { return allocate(address, bytes); }
BOTH(cuMemFree_v2, hipFree, void* address) { return release(address); }
BOTH(cuMemFreeHost, hipHostFree, void* address) { return release(address); }
BOTH(cuMemsetD8Async, hipMemsetD8Async, void* to, unsigned char value, std::size_t bytes, Stream* stream) {
  return stream->add([=] { std::memset(to, value, bytes); });
}
BOTH(cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync, void* to, void* from, std::size_t bytes, Stream* stream) {
  return copy(to, from, bytes, stream);
}
BOTH(cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync, void* to, void* from, std::size_t bytes, Stream* stream) {
  return copy(to, from, bytes, stream);
}
BOTH(cuMemcpyDtoDAsync_v2, hipMemcpyDtoDAsync, void* to, void* from, std::size_t bytes, Stream* stream) {
  return copy(to, from, bytes, stream);
}

BOTH(cuEventCreate, hipEventCreateWithFlags, Event** event, unsigned) { return create(event); }
BOTH(cuEventDestroy_v2, hipEventDestroy, Event* event) { return destroy(event); }
BOTH(cuEventRecord, hipEventRecord, Event* event, Stream* stream) {
  event->stream = stream;
  event->end = stream->queued.size() + 1;
  return stream->add([time = event->milliseconds] { *time = clock_milliseconds; });
}
BOTH(cuEventQuery, hipEventQuery, Event* event) { return event->stream->done < event->end ? not_ready : success; }
BOTH(cuEventSynchronize, hipEventSynchronize, Event* event) {
  event->stream->run_until(event->end);
  return success;
}
BOTH(cuEventElapsedTime, hipEventElapsedTime, float* milliseconds, Event* start, Event* stop) {
  return cuEventQuery(stop) == success ? give(milliseconds, *stop->milliseconds - *start->milliseconds) : not_ready;
}

BOTH(cuModuleLoadData, hipModuleLoadData, int** module, const char* image) {
  return std::string_view(image, 4) == "\177ELF" ? create(module) : invalid_image;
}
BOTH(cuModuleUnload, hipModuleUnload, int* module) { return destroy(module); }
BOTH(cuModuleGetFunction, hipModuleGetFunction, Function* function, int*, const char* name) {
  const std::map<std::string_view, Function> known = {
      {"scale_and_shift", elementwise<false>}, {"accumulate", elementwise<true>}, {"idle", idle}};
  return known.contains(name) ? give(function, known.at(name)) : not_found;
}
BOTH(cuLaunchKernel, hipModuleLaunchKernel, Function function, unsigned groups, unsigned groups_y, unsigned groups_z,
     unsigned size, unsigned size_y, unsigned size_z, unsigned, Stream* stream, void** arguments, void** extra) {
  if (groups_y * groups_z * size_y * size_z != 1 || extra != nullptr) return invalid_value;
  return stream->add(function(groups * size, arguments));
}
BOTH(cuLaunchHostFunc, hipLaunchHostFunc, Stream* stream, void (*function)(void*), void* data) {
  return stream->add([=] { function(data); });
}

int hipSetDevice(int device) { return device == 0 ? give(&has_entered, true) : invalid_value; }
int hipDeviceGetPCIBusId(char* id, int size, int) { return give_text(id, size, "0000:c1:00.0"); }
// The numbers are those of hip_runtime_api.h.
int hipDeviceGetAttribute(int* value, int what, int) {
  return look_up(value, what,
                 {{16, 0}, {56, 1024}, {63, 104}, {74, 65536}, {87, environment_number("MOCK_WAVEFRONT", 64)}});
}
int hipGetDevicePropertiesR0600(char* record, int) {
  constexpr int size = 1472, architecture = 1160;
  std::memset(record, 0, size);
  const bool is_radeon = environment_number("MOCK_WAVEFRONT", 64) == 32;
  return give_text(record + architecture, 256, is_radeon ? "gfx1100" : "gfx90a:sramecc+:xnack-");
}
int hipStreamCreateWithPriority(Stream** stream, unsigned, int) { return create(stream); }

// NVRTC asks a driver for its cache.
int cuGetExportTable(const void**, const void*) { return not_found; }
int cuDeviceGet(int* device, int index) { return give(device, index); }
int cuDeviceGetUuid_v2(char* uuid, int) { return give_text(uuid, 16, "a serial number"); }
// An sm_90. Limits that are not listed are generous.
int cuDeviceGetAttribute(int* value, int what, int) {
  return look_up(value, what, {{1, 1024}, {16, 132}, {75, 9}, {76, 0}}) == success ? success : give(value, 48 << 10);
}
int cuDevicePrimaryCtxRetain(bool** context, int) { return give(context, &has_entered); }
int cuDevicePrimaryCtxRelease_v2(int) { return give(&has_entered, false); }
int cuCtxSetCurrent(bool* context) { return give(&has_entered, context != nullptr); }
int cuDeviceCanAccessPeer(int* can, int, int) { return give(can, 1); }
int cuCtxEnablePeerAccess(bool*, unsigned) { return success; }
int cuFuncSetAttribute(Function, int, int) { return success; }

int cuGraphCreate(Graph** graph, unsigned) { return create(graph); }
int cuGraphDestroy(Graph* graph) { return destroy(graph); }
int cuGraphAddKernelNode_v2(std::size_t* node, Graph* graph, const std::size_t* parents, std::size_t count,
                            const NodeParameters* kernel) {
  graph->nodes.push_back(kernel->function(kernel->grid[0] * kernel->block[0], kernel->arguments));
  graph->parents.emplace_back(parents, parents + count);
  return give(node, graph->nodes.size() - 1);
}
int cuGraphAddDependencies_v2(Graph* graph, const std::size_t* from, const std::size_t* to, void*, std::size_t count) {
  for (std::size_t edge = 0; edge < count; ++edge) graph->parents[to[edge]].push_back(from[edge]);
  return success;
}
int cuGraphKernelNodeSetAttribute(std::size_t, int, void*) { return success; }
int cuGraphInstantiateWithFlags(Graph** instance, Graph* graph, unsigned long long) {
  return give(instance, new Graph(*graph));
}
int cuGraphLaunch(Graph* instance, Stream* stream) {
  return stream->add([graph = *instance] { graph.run(); });
}
int cuGraphExecDestroy(Graph* instance) { return destroy(instance); }
}
