#include "device/jit/shapes.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "device/environment.h"
#include "device/source_file.h"

namespace octomd {
namespace {

constexpr int widest_subgroup = 64;
constexpr int portable_local_bytes = 48 * 1024;

int best_width(bool is_gpu, const DeviceLimits& limits) {
  // A CPU runtime compiles narrow sub-groups quickest, and with a width of one there is nothing to emulate.
  if (!is_gpu) return limits.is_native(8) ? 8 : 1;
  for (const int width : {16, 32, 64}) {
    if (limits.is_native(width)) return width;
  }
  return 32;
}

/// The names of a file's kernels that may use collectives. Functions that do are given ITEM, so a kernel's own text
/// tells.
std::vector<std::string_view> kernels_with_collectives(const std::string& path) {
  constexpr std::string_view head = "\nKERNEL ";
  const std::string_view file = find_source_file(path).text;
  std::vector<std::string_view> names;
  for (std::size_t at = file.find(head); at != std::string_view::npos; at = file.find(head, at)) {
    at += head.size();
    const std::string_view kernel = file.substr(at, file.find("\n}", at) - at);
    if (kernel.find("subgroup_") != std::string_view::npos || kernel.find("ITEM") != std::string_view::npos) {
      names.push_back(kernel.substr(0, kernel.find('(')));
    }
  }
  return names;
}

}  // namespace

bool DeviceLimits::is_native(int width) const {
  return std::ranges::count(native_widths, static_cast<std::size_t>(width)) > 0;
}

void choose_shapes(DeviceProperties& properties, const DeviceLimits& limits) {
  const std::optional<int> forced = environment_power_of_two("OCTOMD_SUBGROUP_WIDTH", 1, widest_subgroup);
  const int width = forced.value_or(best_width(properties.is_gpu, limits));
  properties.subgroup_width = width;
  properties.independent_subgroups = limits.is_native(width) || width == 1;

  const std::size_t useful_group_size = properties.is_gpu ? 256 : forced ? 1024 : 32;
  properties.max_group_size = static_cast<int>(std::min(useful_group_size, limits.max_group_size));

  // Emulated collectives keep a word for each work-item.
  const int scratch_bytes = properties.independent_subgroups ? 0 : 4 * properties.max_group_size;
  properties.large_local_bytes = static_cast<int>(std::min<std::size_t>(limits.local_bytes, 256 << 10)) - scratch_bytes;
  properties.local_bytes = std::min(properties.large_local_bytes, portable_local_bytes);
}

void check_subgroup_width(const KernelSpec& spec, const DeviceProperties& device, int compiled_width) {
  if (std::min(compiled_width, spec.group_size) == std::min(device.subgroup_width, spec.group_size)) return;
  if (std::ranges::count(kernels_with_collectives(spec.file), spec.name) == 0) return;
  throw Error(ErrorKind::device,
              text("the compiler of {} gave {} in {} sub-groups of {}, and not of {}", device.name, spec.name,
                   spec.file, compiled_width, device.subgroup_width),
              text("set OCTOMD_SUBGROUP_WIDTH={}, or try another version of the driver", compiled_width));
}

void check_subgroups_kept(const KernelSpec& spec, const DeviceProperties& device, std::string_view log) {
  for (const std::string_view name : kernels_with_collectives(spec.file)) {
    if (log.find(text("{}\" was not vectorized", name)) == std::string_view::npos) continue;
    throw Error(ErrorKind::device,
                text("the compiler of {} could not vectorise {} in {}, so its shuffles would be wrong", device.name,
                     name, spec.file),
                "use -backend cpu");
  }
}

}  // namespace octomd
