#include "run/summaries.h"

#include <algorithm>
#include <functional>

#include "base/text.h"

namespace octomd {

std::string input_summary(const TprFile& input, const std::filesystem::path& name) {
  return text("Input: {}, '{}', {} atoms, from GROMACS {}\n", name.string(), input.system.name,
              input.system.atom_count(), input.origin.release);
}

std::string device_summary(const DeviceProperties& device) {
  if (device.backend == "cpu") return text("Device: {} (cpu)\n", device.name);
  return text("Device: {} ({}, {}, {} compute units, sub-groups of {})\n", device.name, device.backend,
              device.is_gpu ? "GPU" : "CPU", device.compute_units, device.subgroup_width);
}

std::string kernel_table(std::vector<KernelTime> kernels) {
  const auto per_step = [](const KernelTime& kernel) { return kernel.launches_per_step * kernel.seconds_per_launch; };
  std::ranges::sort(kernels, std::greater(), per_step);
  double total = 0;
  std::size_t width = 10;
  for (const KernelTime& kernel : kernels) {
    total += per_step(kernel);
    width = std::max(width, kernel.name.size());
  }
  std::string table = "Time per kernel, each run alone; in a step, some overlap\n\n";
  table += text(" {:<{}} {:>13} {:>11} {:>11} {:>6}\n", "Kernel", width, "Launches/step", "us/launch", "us/step", "%");
  for (const KernelTime& kernel : kernels) {
    table += text(" {:<{}} {:13.3f} {:11.2f} {:11.2f} {:6.1f}\n", kernel.name, width, kernel.launches_per_step,
                  1e6 * kernel.seconds_per_launch, 1e6 * per_step(kernel), 100 * per_step(kernel) / total);
  }
  return table + text(" {:<{}} {:37.2f} {:6.1f}\n", "Sum", width, 1e6 * total, 100.0);
}

constexpr std::string_view warning_mark = "WARNING: ";

std::string lost_gpu_warning(const DeviceProperties& device, const std::vector<std::string>& reasons) {
  const std::string instead =
      device.is_gpu ? text("on {} ({})", device.name, device.backend) : "on the CPU, and far slower";
  return text("{}a GPU or its driver cannot be used, so the run is {}:\n{}", warning_mark, instead,
              as_lines(reasons, "  "));
}

std::string note_lines(const std::vector<std::string>& notes, bool is_quiet) {
  std::string lines;
  for (const std::string& note : notes) {
    if (note.starts_with(warning_mark)) {
      lines += text("\n{}\n", note);
    } else if (!is_quiet) {
      lines += text("Note: {}\n", note);
    }
  }
  return lines;
}

std::string duration_text(double seconds) {
  constexpr std::int64_t day = 86'400;
  const auto whole = static_cast<std::int64_t>(std::min(seconds, 1e15));
  const std::string clock = text("{:02}:{:02}:{:02}", whole % day / 3600, whole % 3600 / 60, whole % 60);
  return whole < day ? clock : text("{} d {}", whole / day, clock);
}

std::string as_lines(const std::vector<std::string>& lines, std::string_view prefix) {
  std::string joined;
  for (const std::string& line : lines) joined += text("{}{}\n", prefix, line);
  return joined;
}

}  // namespace octomd
