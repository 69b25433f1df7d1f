#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "device/open_device.h"

namespace octomd {

/// Runs a few steps of a small liquid on the device and on the cpu back end, which shares neither its driver nor its
/// compiler. Returns how they differ, or nothing if they agree.
std::string self_check(Device& device);

/// As open_device, but passes over a device that fails the self-check or hangs in it. A card that has passed is
/// remembered in the disk cache. Throws if `should_stop` says so during a check.
std::unique_ptr<Device> open_checked_device(const DeviceChoice& choice, std::vector<std::string>* passed_over = nullptr,
                                            const std::function<bool()>& should_stop = {});

}  // namespace octomd
