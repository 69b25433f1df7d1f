#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "device/device.h"
#include "engine/simulation.h"
#include "formats/tpr.h"

// Text that both the log and the terminal get. Each ends with a line break.
namespace octomd {

std::string input_summary(const TprFile& input, const std::filesystem::path& name);

std::string device_summary(const DeviceProperties& device);

/// The kernels by their time per step, the longest first.
std::string kernel_table(std::vector<KernelTime> kernels);

/// A note that stands out: the run is on this device, since others could not be used for these reasons.
std::string lost_gpu_warning(const DeviceProperties& device, const std::vector<std::string>& reasons);

/// The notes as they are printed. Of a quiet run, only the warnings are.
std::string note_lines(const std::vector<std::string>& notes, bool is_quiet = false);

/// As in "2 d 03:25:10", without a line break.
std::string duration_text(double seconds);

/// Each line with the prefix.
std::string as_lines(const std::vector<std::string>& lines, std::string_view prefix = "");

}  // namespace octomd
