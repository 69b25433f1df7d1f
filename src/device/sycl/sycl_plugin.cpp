// The only file that DPC++ compiles ahead of time. It holds no kernels: DPC++'s run-time compiler builds those.
#define CL_TARGET_OPENCL_VERSION 300
#include <algorithm>
#include <iterator>
#include <memory>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <sycl/backend/opencl.hpp>
#include <sycl/sycl.hpp>
#include <vector>

#include "device/sycl/plugin.h"

namespace octomd::sycl_plugin {

struct Object {
  virtual ~Object() = default;
};

namespace {

namespace oneapi = sycl::ext::oneapi::experimental;
namespace info = sycl::info::device;
using Bundle = sycl::kernel_bundle<sycl::bundle_state::executable>;

struct KnownDevice {
  sycl::device device;
  std::string name, toolchain, place;
  std::vector<std::size_t> widths;
};

std::string place_of(const sycl::device& device) {
  if (!device.has(sycl::aspect::ext_intel_pci_address)) return {};
  return device.get_info<sycl::ext::intel::info::device::pci_address>();
}

/// GPUs first. Never destroyed, since SYCL may have shut down by then.
const std::vector<KnownDevice>& devices() {
  static const auto& found = *[] {
    auto known = std::make_unique<std::vector<KnownDevice>>();
    for (const sycl::device& device : sycl::device::get_devices()) {
      known->push_back(
          {device, device.get_info<info::name>() + ", " + device.get_platform().get_info<sycl::info::platform::name>(),
           __VERSION__ " " + device.get_info<info::version>() + " " + device.get_info<info::driver_version>() + " " +
               std::to_string(device.get_info<info::native_vector_width_float>()),
           place_of(device), device.get_info<info::sub_group_sizes>()});
    }
    std::ranges::stable_partition(*known, [](const KnownDevice& entry) { return entry.device.is_gpu(); });
    return known.release();
  }();
  return found;
}

const char* problem_of(sycl::device device) {
  if (!device.has(sycl::aspect::usm_device_allocations) || !device.has(sycl::aspect::usm_host_allocations)) {
    return "it lacks unified shared memory";
  }
  if (!device.ext_oneapi_can_build(oneapi::source_language::sycl)) return "DPC++ cannot compile for it at run time";
  return "";
}

void rethrow_first(const sycl::exception_list& failures) {
  for (const std::exception_ptr& failure : failures) std::rethrow_exception(failure);
}

struct Queue final : Object {
  Queue(const sycl::context& context, const sycl::device& device)
      : queue(context, device, rethrow_first, sycl::property::queue::in_order()),
        timed(context, device, rethrow_first,
              {sycl::property::queue::in_order(), sycl::property::queue::enable_profiling()}) {}

  bool runs_on_opencl() const { return queue.get_backend() == sycl::backend::opencl; }

  sycl::queue queue, timed;
};

struct Allocation final : Object {
  Allocation(sycl::queue owner, std::size_t bytes, bool on_host)
      : queue(std::move(owner)),
        address(on_host ? sycl::malloc_host(bytes, queue) : sycl::malloc_device(bytes, queue)) {}
  // Freeing is not queued, so the work that may use the memory must end first.
  ~Allocation() override {
    try {
      queue.wait();
      sycl::free(address, queue);
    } catch (const sycl::exception&) {  // The next wait reports a device that has failed.
    }
  }

  sycl::queue queue;
  void* address;
};

struct Marker final : Object {
  explicit Marker(sycl::event marked) : event(std::move(marked)) {}
  sycl::event event;
};

struct Kernel final : Object {
  explicit Kernel(sycl::kernel found) : kernel(std::move(found)) {}
  sycl::kernel kernel;
};

struct Program : Object {
  virtual sycl::kernel find(const std::string& symbol) = 0;
};

/// What is kept of a program is its SPIR-V. Level Zero's driver caches the machine code itself.
struct SpirvProgram final : Program {
  SpirvProgram(const sycl::queue& queue, std::span<const std::byte> binary)
      : bundle(build(queue, {binary.begin(), binary.end()})) {}

  static std::string binary_of(const Bundle& built) {
    const std::vector<std::byte> bytes = built.begin()->ext_oneapi_get_backend_content();
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }

  static Bundle build(const sycl::queue& queue, const std::vector<std::byte>& binary) {
    auto source = oneapi::create_kernel_bundle_from_source(queue.get_context(), oneapi::source_language::spirv, binary);
    return oneapi::build(source, {queue.get_device()});
  }

  sycl::kernel find(const std::string& symbol) override { return bundle.ext_oneapi_get_kernel(symbol); }

  Bundle bundle;
};

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(status));
}

/// Intel's CPU runtime has no cache, and takes a second for each SPIR-V module, so on OpenCL the machine code is kept.
struct OpenclProgram final : Program {
  using Owned = std::unique_ptr<_cl_program, decltype(&clReleaseProgram)>;

  OpenclProgram(const sycl::queue& queue, std::span<const std::byte> binary) : context(queue.get_context()) {
    cl_device_id native_device = sycl::get_native<sycl::backend::opencl>(queue.get_device());
    cl_context native_context = sycl::get_native<sycl::backend::opencl>(context);
    const std::size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    cl_int status = CL_SUCCESS;
    program.reset(clCreateProgramWithBinary(native_context, 1, &native_device, &size, &bytes, nullptr, &status));
    clReleaseContext(native_context);
    check(status);
    check(clBuildProgram(program.get(), 1, &native_device, nullptr, nullptr, nullptr));
  }

  /// Adds what the driver had to say to the log.
  static std::string binary_of(const Bundle& built, std::string& log) {
    const Owned native(sycl::get_native<sycl::backend::opencl>(built).at(0), clReleaseProgram);
    cl_device_id device = sycl::get_native<sycl::backend::opencl>(built.get_devices().at(0));
    std::size_t size = 0;
    check(clGetProgramBuildInfo(native.get(), device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size));
    std::vector<char> remarks(size + 1);
    check(clGetProgramBuildInfo(native.get(), device, CL_PROGRAM_BUILD_LOG, size, remarks.data(), nullptr));
    log += remarks.data();

    check(clGetProgramInfo(native.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
    std::string binary(size, '\0');
    char* bytes = binary.data();
    check(clGetProgramInfo(native.get(), CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr));
    return binary;
  }

  sycl::kernel find(const std::string& symbol) override {
    cl_int status = CL_SUCCESS;
    const std::unique_ptr<_cl_kernel, decltype(&clReleaseKernel)> native(
        clCreateKernel(program.get(), symbol.c_str(), &status), clReleaseKernel);
    check(status);
    return sycl::make_kernel<sycl::backend::opencl>(native.get(), context);
  }

  sycl::context context;
  Owned program{nullptr, clReleaseProgram};
};

sycl::queue& queue_of(Object* queue) { return static_cast<Queue*>(queue)->queue; }

void count_devices(int* count) { *count = static_cast<int>(devices().size()); }

void describe(int index, DeviceFacts* facts) {
  const auto& [device, name, toolchain, place, widths] = devices().at(index);
  *facts = {.name = name.c_str(),
            .toolchain = toolchain.c_str(),
            .place = place.c_str(),
            .problem = problem_of(device),
            .is_gpu = device.is_gpu(),
            .is_integrated = device.get_info<info::host_unified_memory>(),
            .has_doubles = device.has(sycl::aspect::fp64),
            .has_wide_atomics = device.has(sycl::aspect::atomic64),
            .compute_units = static_cast<int>(device.get_info<info::max_compute_units>()),
            .subgroup_widths = widths.data(),
            .width_count = widths.size(),
            .max_group_size = device.get_info<info::max_work_group_size>(),
            .local_bytes = device.get_info<info::local_mem_size>(),
            .memory_bytes = device.get_info<info::global_mem_size>()};
}

void open_queue(int index, Object** queue) {
  const sycl::device& device = devices().at(index).device;
  *queue = new Queue(sycl::queue(device).get_context(), device);
}

void open_beside(Object* first, Object** queue) {
  *queue = new Queue(queue_of(first).get_context(), queue_of(first).get_device());
}

void release(Object* object) { delete object; }

void allocate(Object* queue, std::size_t bytes, bool on_host, void** address, Object** allocation) {
  auto* made = new Allocation(queue_of(queue), bytes, on_host);
  *allocation = made;
  *address = made->address;
}

void fill_with_zeros(Object* queue, void* address, std::size_t bytes) { queue_of(queue).memset(address, 0, bytes); }

void copy(Object* queue, const void* from, void* to, std::size_t bytes) { queue_of(queue).memcpy(to, from, bytes); }

void mark(Object* queue, Object** marker) { *marker = new Marker(queue_of(queue).ext_oneapi_submit_barrier()); }

void wait_for(Object* marker) { static_cast<Marker*>(marker)->event.wait_and_throw(); }

void follow(Object* queue, Object* marker) {
  queue_of(queue).ext_oneapi_submit_barrier({static_cast<Marker*>(marker)->event});
}

void compile(Object* object, const char* text, const char* more_flags, Compiled* compiled) {
  // Arguments are set by their place, so none may be optimised away; and a file must become one binary.
  std::vector<std::string> flags = {"-fno-sycl-dead-args-optimization", "-fsycl-device-code-split=off",
                                    "-ffp-model=precise", "-w"};
  std::istringstream words(more_flags);
  flags.insert(flags.end(), std::istream_iterator<std::string>(words), {});
  thread_local std::string binary, log;
  const Queue& queue = *static_cast<Queue*>(object);
  auto source =
      oneapi::create_kernel_bundle_from_source(queue.queue.get_context(), oneapi::source_language::sycl, text);
  log.clear();
  const Bundle built = oneapi::build(source, {queue.queue.get_device()},
                                     oneapi::properties{oneapi::build_options(flags), oneapi::save_log(&log)});
  binary = queue.runs_on_opencl() ? OpenclProgram::binary_of(built, log) : SpirvProgram::binary_of(built);
  *compiled = {binary.data(), binary.size(), log.c_str()};
}

void load(Object* queue, const char* binary, std::size_t size, Object** program) {
  const auto bytes = std::as_bytes(std::span(binary, size));
  if (static_cast<Queue*>(queue)->runs_on_opencl()) {
    *program = new OpenclProgram(queue_of(queue), bytes);
  } else {
    *program = new SpirvProgram(queue_of(queue), bytes);
  }
}

void find_kernel(Object* queue, Object* object, const char* name, KernelFacts* facts, Object** kernel) {
  const sycl::kernel found = static_cast<Program*>(object)->find(std::string("__sycl_kernel_") + name);
  using Width = sycl::info::kernel_device_specific::max_sub_group_size;
  *facts = {.parameter_count = static_cast<int>(found.get_info<sycl::info::kernel::num_args>()),
            .subgroup_width = static_cast<int>(found.get_info<Width>(queue_of(queue).get_device()))};
  *kernel = new Kernel(found);
}

void launch(Object* object, Object* kernel, int groups, int group_size, const KernelArgument* arguments,
            int argument_count, double* seconds) {
  const auto command = [&](sycl::handler& handler) {
    for (int i = 0; i < argument_count; ++i) {
      const auto [data, bytes] = arguments[i];
      if (bytes == 0) {
        handler.set_arg(i, const_cast<void*>(data));
      } else {
        handler.set_arg(i, oneapi::raw_kernel_arg(data, bytes));
      }
    }
    const std::size_t size = group_size;
    handler.parallel_for(sycl::nd_range<1>(size * groups, size), static_cast<Kernel*>(kernel)->kernel);
  };
  auto& queue = *static_cast<Queue*>(object);
  if (seconds == nullptr) return oneapi::submit(queue.queue, command);

  sycl::event event = queue.timed.submit(command);
  event.wait_and_throw();
  *seconds = 1e-9 * static_cast<double>(event.get_profiling_info<sycl::info::event_profiling::command_end>() -
                                        event.get_profiling_info<sycl::info::event_profiling::command_start>());
}

template <auto Function, typename... Args>
Failure guarded(Args... arguments) {
  thread_local std::string message;
  try {
    Function(arguments...);
    return nullptr;
  } catch (const std::exception& error) {
    message = error.what();
    return message.c_str();
  }
}

constexpr Functions functions = {.count_devices = guarded<count_devices>,
                                 .describe = guarded<describe>,
                                 .open = guarded<open_queue>,
                                 .open_beside = guarded<open_beside>,
                                 .release = release,
                                 .allocate = guarded<allocate>,
                                 .fill_with_zeros = guarded<fill_with_zeros>,
                                 .copy = guarded<copy>,
                                 .mark = guarded<mark>,
                                 .wait = guarded<wait_for>,
                                 .follow = guarded<follow>,
                                 .compile = guarded<compile>,
                                 .load = guarded<load>,
                                 .find_kernel = guarded<find_kernel>,
                                 .launch = guarded<launch>};

}  // namespace

const Functions* octomd_sycl_functions(int version) { return version == interface_version ? &functions : nullptr; }

}  // namespace octomd::sycl_plugin
