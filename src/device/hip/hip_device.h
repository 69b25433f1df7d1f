#pragma once

#include "device/open_device.h"

namespace octomd::hip {

std::vector<DeviceListing> list_devices();
/// `sharers` devices of this process, this one among them, will be at work on the GPU together.
std::unique_ptr<Device> open_device(int index, int sharers);

}  // namespace octomd::hip
