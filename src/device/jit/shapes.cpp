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

/// Functions that use collectives are given ITEM, so the kernel's own text tells.
bool may_use_collectives(std::string_view kernel) {
  return kernel.find("subgroup_") != std::string_view::npos || kernel.find("ITEM") != std::string_view::npos;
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

void check_subgroups_kept(const KernelSpec& spec, const DeviceProperties& device, std::string_view log) {
  constexpr std::string_view head = "\nKERNEL ";
  const std::string_view file = find_source_file(spec.file).text;
  for (std::size_t at = file.find(head); at != std::string_view::npos; at = file.find(head, at)) {
    at += head.size();
    const std::string_view kernel = file.substr(at, file.find("\n}", at) - at);
    const std::string_view name = kernel.substr(0, kernel.find('('));
    const bool is_scalar = log.find(text("{}\" was not vectorized", name)) != std::string_view::npos;
    if (!is_scalar || !may_use_collectives(kernel)) continue;
    throw Error(ErrorKind::device,
                text("the compiler of {} could not vectorise {} in {}, so its shuffles would be wrong", device.name,
                     name, spec.file),
                "use -backend cpu");
  }
}

}  // namespace octomd
