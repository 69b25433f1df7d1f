#pragma once

#include <span>

#include "device/open_device.h"

namespace octomd::cpu {

std::vector<DeviceListing> list_devices();
std::unique_ptr<Device> open_device(const ThreadChoice& threads);

/// Lets a CPU device work in bytes that are the caller's. Kernels must not add to them, and any padding is the caller's
/// too.
std::shared_ptr<Memory> borrow_memory(Device& device, std::span<std::byte> bytes);

}  // namespace octomd::cpu
