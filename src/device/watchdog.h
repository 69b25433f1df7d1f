#pragma once

#include <functional>
#include <memory>
#include <string>

#include "device/device.h"

namespace octomd {

/// Runs a trial of a device on a thread of its own, and returns the fault that it reports. If the driver keeps that
/// thread for too long, that is the fault. If `should_stop` says so first, it throws. A driver cannot be interrupted,
/// so in both cases the device is left to the thread, and `device` becomes null.
std::string run_watched(std::unique_ptr<Device>& device, std::string (*trial)(Device&),
                        const std::function<bool()>& should_stop);

}  // namespace octomd
