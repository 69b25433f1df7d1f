#include "device/pci.h"

#include <filesystem>
#include <fstream>

namespace octomd {
namespace {

unsigned hexadecimal_in(const std::filesystem::path& file) {
  unsigned number = 0;
  std::ifstream(file) >> std::hex >> number;
  return number;
}

}  // namespace

bool has_gpu_of(GpuMaker maker, const std::string& bus_folder) {
  constexpr unsigned display_controller = 0x03, accelerator = 0x12;
  std::error_code has_no_bus;
  for (const auto& device : std::filesystem::directory_iterator(bus_folder, has_no_bus)) {
    if (hexadecimal_in(device.path() / "vendor") != static_cast<unsigned>(maker)) continue;
    const unsigned kind = hexadecimal_in(device.path() / "class") >> 16;
    // AMD's MI300 calls itself an accelerator, but so does the neural engine of Intel's processors.
    if (kind == display_controller || (kind == accelerator && maker == GpuMaker::amd)) return true;
  }
  return false;
}

}  // namespace octomd
