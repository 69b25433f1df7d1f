#pragma once

#include <cstdint>
#include <string>

namespace octomd {

/// The values are PCI's vendor numbers.
enum class GpuMaker : std::uint16_t { nvidia = 0x10de, amd = 0x1002, intel = 0x8086 };

/// Whether the machine has such a GPU on its bus, with or without a driver.
bool has_gpu_of(GpuMaker maker, const std::string& bus_folder = "/sys/bus/pci/devices");

}  // namespace octomd
