#pragma once

#include "device/open_device.h"

namespace octomd::opencl {

std::vector<DeviceListing> list_devices();
std::unique_ptr<Device> open_device(int index);

}  // namespace octomd::opencl
