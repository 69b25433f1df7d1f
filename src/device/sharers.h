#pragma once

#include <algorithm>

#include "device/device.h"

namespace octomd {

/// A simulation's share of a device that several fill together.
inline int own_compute_units(const Device& device) {
  // A reproducible run must not depend on its company.
  const int sharers = device.is_reproducible() ? 1 : device.properties().sharers;
  return std::max(device.properties().compute_units / sharers, 1);
}

}  // namespace octomd
