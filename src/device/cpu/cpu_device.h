#pragma once

#include "device/open_device.h"

namespace octomd::cpu {

std::vector<DeviceListing> list_devices();
std::unique_ptr<Device> open_device(const ThreadChoice& threads);

}  // namespace octomd::cpu
