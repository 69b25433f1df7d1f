#include <cstdlib>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "device/open_device.h"

namespace octomd {

int devices_command(Arguments arguments) {
  const std::vector<Flag> known = with_help_flags();
  const Flags flags(known, arguments, "devices");
  if (!flags.operands().empty()) throw Error(ErrorKind::usage, "octomd devices takes no arguments");
  if (!arguments.empty()) {
    print("Usage: octomd devices\n\nLists each device with its -backend and -gpu_id, or says why it cannot be used.\n");
    return EXIT_SUCCESS;
  }

  for (const DeviceListing& device : list_devices()) {
    std::string line =
        device.index ? text("{} {}: {}", device.backend, *device.index, device.name) : device.backend + ':';
    if (device.problem.empty()) {
      line += text(" ({}, {:.1f} GB, sub-group width {})", device.is_gpu ? "GPU" : "CPU",
                   static_cast<double>(device.memory_bytes) / 1e9, device.subgroup_width);
    } else {
      line += text("{} cannot be used: {}", device.index ? "," : "", device.problem);
      if (!device.remedy.empty()) line += text("\n  hint: {}", device.remedy);
    }
    print(line + '\n');
  }
  return EXIT_SUCCESS;
}

}  // namespace octomd
