#include "device/opencl/target.h"

#include <CL/cl_ext.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "base/error.h"
#include "base/text.h"
#include "device/cuda/compiler.h"
#include "device/cuda/generation.h"
#include "device/environment.h"
#include "device/jit/binary_cache.h"
#include "device/jit/shapes.h"
#include "device/jit/wide_numbers.h"
#include "device/listing.h"
#include "device/pci.h"

namespace octomd::opencl {
namespace {

template <typename T>
T info(cl_device_id device, cl_device_info what) {
  return query<T>(cl().GetDeviceInfo, device, what);
}

std::string info_text(cl_device_id device, cl_device_info what) { return query_text(cl().GetDeviceInfo, device, what); }

bool has_extension(cl_device_id device, const std::string& name) {
  return (" " + info_text(device, CL_DEVICE_EXTENSIONS) + " ").find(" " + name + " ") != std::string::npos;
}

bool is_amd_gpu(cl_device_id device) { return has_extension(device, "cl_amd_device_attribute_query"); }

bool has_intels_driver(cl_device_id device) {
  return info_text(device, CL_DEVICE_VENDOR).starts_with("Intel") &&
         !info_text(device, CL_DEVICE_OPENCL_C_VERSION).ends_with("PoCL");
}

bool is_cpu(cl_device_id device) { return (info<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0; }

/// Such as 90; 0 unless it is an NVIDIA GPU that has all the PTX instructions that the dialect uses.
int nvidia_architecture(cl_device_id device) {
  if (!has_extension(device, "cl_nv_device_attribute_query")) return 0;
  const auto major = static_cast<int>(info<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV));
  return major >= 6 ? 10 * major : 0;
}

/// The widths at which the device runs votes and shuffles itself. PoCL has them too, but gets them wrong when the
/// sub-groups of a work-group branch apart.
std::vector<std::size_t> native_widths(cl_device_id device) {
  if (nvidia_architecture(device) != 0) return {cuda::warp_size};
  if (is_amd_gpu(device)) {
    const auto wavefront = info<cl_uint>(device, CL_DEVICE_WAVEFRONT_WIDTH_AMD);
    if (wavefront == 32 || wavefront == 64) return {wavefront};
  }
  if (!has_intels_driver(device) || !has_extension(device, "cl_intel_required_subgroup_size") ||
      !has_extension(device, "cl_intel_subgroups")) {
    return {};
  }
  return query_list<std::size_t>(cl().GetDeviceInfo, device, CL_DEVICE_SUB_GROUP_SIZES_INTEL);
}

std::string build_flags(const Target& target, WideNumbers wide) {
  const bool is_gpu = target.properties.is_gpu;
  // Native float atomics are declared from OpenCL C 2.0 on. A CPU has none, whatever its runtime says.
  const bool float_atomics = is_gpu && has_extension(target.id, "cl_ext_float_atomics") &&
                             info_text(target.id, CL_DEVICE_VERSION).starts_with("OpenCL 3");
  // Soft doubles need operators.
  const char* language = !wide.has_doubles ? "C++" : float_atomics ? "3.0" : "1.2";
  return text(
      "-cl-std=CL{} -cl-denorms-are-zero -cl-kernel-arg-info -DNATIVE_SUBGROUPS={:d} -DON_GPU={:d} "
      "-DNVIDIA_ARCHITECTURE={}{} {}",
      language, target.has_native_subgroups, is_gpu, target.nvidia_architecture, wide.flags(),
      environment("OCTOMD_OPENCL_FLAGS").value_or(""));
}

std::string problem_of(cl_device_id device, WideNumbers wide) {
  if (info<cl_bool>(device, CL_DEVICE_AVAILABLE) == CL_FALSE) return "its driver reports it as unavailable";
  if (info<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) return "its driver has no compiler";
  // Intel's CPU runtime takes C++ without saying so.
  const bool takes_cxx =
      has_extension(device, "cl_ext_cxx_for_opencl") || (is_cpu(device) && has_intels_driver(device));
  if (!wide.has_doubles && !takes_cxx) {
    return "it lacks both double precision (cl_khr_fp64) and C++ (cl_ext_cxx_for_opencl), in which octomd emulates it";
  }
  return {};
}

/// Only NVIDIA's UUIDs are serial numbers. Others say where in its machine a card sits, or are missing.
std::string card_of(cl_device_id device) {
  const auto digest_of = [device](cl_device_info what) {
    const std::vector<char> bytes = query_list<char>(cl().GetDeviceInfo, device, what);
    return digest({bytes.data(), bytes.size()});
  };
  std::string uuid = digest_of(CL_DEVICE_UUID_KHR);
  if (nvidia_architecture(device) != 0 && has_extension(device, "cl_khr_device_uuid")) return uuid;
  constexpr cl_device_info amd_topology = 0x4037;
  return card_in_this_host(uuid + (is_amd_gpu(device) ? digest_of(amd_topology) : ""));
}

Target describe(cl_platform_id platform, cl_device_id device) {
  const WideNumbers wide =
      WideNumbers{has_extension(device, "cl_khr_fp64"), has_extension(device, "cl_khr_int64_base_atomics")}.masked();
  Target target{.id = device, .nvidia_architecture = nvidia_architecture(device), .problem = problem_of(device, wide)};
  DeviceProperties& properties = target.properties;
  properties.backend = "opencl";
  properties.name =
      text("{}, {}", info_text(device, CL_DEVICE_NAME), query_text(cl().GetPlatformInfo, platform, CL_PLATFORM_NAME));
  properties.is_gpu = !is_cpu(device);
  properties.compute_units = static_cast<int>(info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
  properties.memory_bytes = info<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  const DeviceLimits limits{native_widths(device), info<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                            info<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE)};
  choose_shapes(properties, limits);
  // OpenCL 1.2 does not promise it. A CPU's caches are coherent, and NVIDIA's have an instruction for it.
  properties.has_device_fence = !properties.is_gpu || target.nvidia_architecture > 0;
  properties.has_half_pairs = cuda::has_half_pairs(target.nvidia_architecture);
  target.is_integrated = info<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE;
  target.has_native_subgroups = limits.is_native(properties.subgroup_width);
  target.build_flags = build_flags(target, wide);
  target.card = card_of(device);
  // CPUs of one name may differ in their instructions, which the vector width gives away.
  properties.toolchain = text("{} {} {} {}", info_text(device, CL_DEVICE_VERSION), info_text(device, CL_DRIVER_VERSION),
                              info<cl_uint>(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT), target.build_flags);
  return target;
}

/// Intel's GPU driver takes no C++, but emulates doubles itself if it finds these when it starts.
void ask_intel_for_doubles() {
  if (!has_gpu_of(GpuMaker::intel)) return;
  for (const char* variable : {"OverrideDefaultFP64Settings", "IGC_EnableDPEmulation"}) setenv(variable, "1", 0);
}

/// Calls a clGet*IDs function.
template <typename Id, typename Function, typename... Args>
std::vector<Id> ids(Function function, Args... arguments) {
  cl_uint count = 0;
  if (function(arguments..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> found(count);
  check(function(arguments..., count, found.data(), nullptr), "list its devices");
  return found;
}

}  // namespace

std::optional<int> subgroup_width_of(cl_kernel kernel, int group_size, const Target& target) {
  if (target.nvidia_architecture != 0) return cuda::warp_size;
  std::size_t width = 0;
  if (is_amd_gpu(target.id)) {
    width = query<std::size_t>(cl().GetKernelWorkGroupInfo, kernel, target.id,
                               CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
  } else if (cl().GetKernelSubGroupInfo != nullptr && info_text(target.id, CL_DEVICE_VERSION) >= "OpenCL 2.1") {
    const std::size_t items = group_size;
    width = query<std::size_t>(cl().GetKernelSubGroupInfo, kernel, target.id,
                               CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE_KHR, sizeof items, &items);
  }
  return width > 0 ? std::optional(static_cast<int>(width)) : std::nullopt;
}

std::vector<Target> find_targets() {
  static std::once_flag has_asked;
  std::call_once(has_asked, ask_intel_for_doubles);
  std::vector<Target> targets;
  for (cl_platform_id platform : ids<cl_platform_id>(cl().GetPlatformIDs)) {
    for (cl_device_id device : ids<cl_device_id>(cl().GetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      targets.push_back(describe(platform, device));
    }
  }
  if (targets.empty()) {
    throw Absence("no OpenCL driver offers a device",
                  "install the OpenCL driver of your GPU, or pocl-opencl-icd for the CPU");
  }
  std::ranges::stable_partition(targets, [](const Target& target) { return target.properties.is_gpu; });
  return targets;
}

}  // namespace octomd::opencl
