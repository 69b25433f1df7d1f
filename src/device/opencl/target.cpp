#include "device/opencl/target.h"

#include <CL/cl_ext.h>

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "device/cuda/compiler.h"
#include "device/environment.h"

namespace octomd::opencl {
namespace {

constexpr int widest_subgroup = 64;
constexpr int portable_local_bytes = 48 * 1024;

template <typename T>
T info(cl_device_id device, cl_device_info what) {
  return query<T>(cl().GetDeviceInfo, device, what);
}

std::string info_text(cl_device_id device, cl_device_info what) { return query_text(cl().GetDeviceInfo, device, what); }

bool has_extension(cl_device_id device, const std::string& name) {
  return (" " + info_text(device, CL_DEVICE_EXTENSIONS) + " ").find(" " + name + " ") != std::string::npos;
}

std::optional<int> forced_width() {
  const auto value = environment("OCTOMD_SUBGROUP_WIDTH");
  if (!value) return std::nullopt;
  for (int width = 1; width <= widest_subgroup; width *= 2) {
    if (*value == std::to_string(width)) return width;
  }
  throw Error(ErrorKind::usage, text("OCTOMD_SUBGROUP_WIDTH is '{}'", *value), "set it to a power of two from 1 to 64");
}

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
  const bool is_intel = info_text(device, CL_DEVICE_VENDOR).starts_with("Intel") &&
                        !info_text(device, CL_DEVICE_OPENCL_C_VERSION).ends_with("PoCL");
  if (!is_intel || !has_extension(device, "cl_intel_required_subgroup_size") ||
      !has_extension(device, "cl_khr_subgroup_ballot")) {
    return {};
  }
  return query_list<std::size_t>(cl().GetDeviceInfo, device, CL_DEVICE_SUB_GROUP_SIZES_INTEL);
}

void choose_shapes(Target& target) {
  DeviceProperties& properties = target.properties;
  const std::vector<std::size_t> widths = native_widths(target.id);
  const auto is_native = [&](int width) { return std::ranges::count(widths, static_cast<std::size_t>(width)) > 0; };

  // A CPU runtime compiles narrow sub-groups quickest, and with a width of one there is nothing to emulate.
  const int gpu_width = is_native(16) ? 16 : 32;
  const int cpu_width = is_native(8) ? 8 : 1;
  const std::optional<int> forced = forced_width();
  const int width = forced.value_or(properties.is_gpu ? gpu_width : cpu_width);
  properties.subgroup_width = width;
  properties.independent_subgroups = is_native(width) || width == 1;

  const std::size_t useful_group_size = properties.is_gpu ? 256 : forced ? 1024 : 32;
  properties.max_group_size =
      static_cast<int>(std::min(useful_group_size, info<std::size_t>(target.id, CL_DEVICE_MAX_WORK_GROUP_SIZE)));

  // Emulated collectives keep a word for each work-item.
  const int scratch_bytes = properties.independent_subgroups ? 0 : 4 * properties.max_group_size;
  const auto local_bytes = std::min<cl_ulong>(info<cl_ulong>(target.id, CL_DEVICE_LOCAL_MEM_SIZE), 256 << 10);
  properties.large_local_bytes = static_cast<int>(local_bytes) - scratch_bytes;
  properties.local_bytes = std::min(properties.large_local_bytes, portable_local_bytes);

  // Native float atomics are declared from OpenCL C 2.0 on. A CPU has none, whatever its runtime says.
  const bool float_atomics = properties.is_gpu && has_extension(target.id, "cl_ext_float_atomics") &&
                             info_text(target.id, CL_DEVICE_VERSION).starts_with("OpenCL 3");
  target.build_flags = text(
      "-cl-std=CL{} -cl-denorms-are-zero -cl-kernel-arg-info -w -DNATIVE_SUBGROUPS={:d} -DON_GPU={:d} "
      "-DNVIDIA_ARCHITECTURE={}",
      float_atomics ? "3.0" : "1.2", is_native(width), properties.is_gpu, nvidia_architecture(target.id));
}

std::string problem_of(cl_device_id device) {
  if (info<cl_bool>(device, CL_DEVICE_AVAILABLE) == CL_FALSE) return "its driver reports it as unavailable";
  if (info<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) return "its driver has no compiler";
  if (!has_extension(device, "cl_khr_fp64")) return "it lacks double precision (cl_khr_fp64)";
  if (!has_extension(device, "cl_khr_int64_base_atomics")) return "it lacks 64-bit atomics (cl_khr_int64_base_atomics)";
  return {};
}

Target describe(cl_platform_id platform, cl_device_id device) {
  Target target{.id = device, .problem = problem_of(device)};
  DeviceProperties& properties = target.properties;
  properties.backend = "opencl";
  properties.name =
      text("{}, {}", info_text(device, CL_DEVICE_NAME), query_text(cl().GetPlatformInfo, platform, CL_PLATFORM_NAME));
  properties.is_gpu = (info<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) == 0;
  properties.compute_units = static_cast<int>(info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
  properties.memory_bytes = info<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  choose_shapes(target);
  // CPUs of one name may differ in their instructions, which the vector width gives away.
  properties.toolchain = text("{} {} {} {}", info_text(device, CL_DEVICE_VERSION), info_text(device, CL_DRIVER_VERSION),
                              info<cl_uint>(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT), target.build_flags);
  return target;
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

std::vector<Target> find_targets() {
  std::vector<Target> targets;
  for (cl_platform_id platform : ids<cl_platform_id>(cl().GetPlatformIDs)) {
    for (cl_device_id device : ids<cl_device_id>(cl().GetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      targets.push_back(describe(platform, device));
    }
  }
  if (targets.empty()) {
    throw Error(ErrorKind::device, "no OpenCL driver offers a device",
                "install the OpenCL driver of your GPU, or pocl-opencl-icd for the CPU");
  }
  std::ranges::stable_partition(targets, [](const Target& target) { return target.properties.is_gpu; });
  return targets;
}

}  // namespace octomd::opencl
