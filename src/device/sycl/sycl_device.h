#pragma once

#include "device/open_device.h"

namespace octomd::sycl {

std::vector<DeviceListing> list_devices();
std::unique_ptr<Device> open_device(int index);

}  // namespace octomd::sycl
