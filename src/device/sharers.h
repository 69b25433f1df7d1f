#pragma once

#include <algorithm>

#include "device/device.h"

namespace octomd {

constexpr int atoms_to_fill_a_compute_unit = 500;

/// A simulation's share of a device that several fill together.
inline int own_compute_units(const Device& device) {
  // A reproducible run must not depend on its company.
  const int sharers = device.is_reproducible() ? 1 : device.properties().sharers;
  return std::max(device.properties().compute_units / sharers, 1);
}

/// Whether the step of so many atoms is a short chain of kernels, which leaves the device half idle between them.
inline bool is_bound_by_latency(const Device& device, int atoms) {
  const DeviceProperties& properties = device.properties();
  return properties.has_graphs && properties.sharers == 1 &&
         atoms < atoms_to_fill_a_compute_unit * properties.compute_units;
}

/// Whether batches and pruning are timed for such a step. A reproducible run must not depend on its company.
inline bool schedules_for_latency(const Device& device, int atoms, int ranks) {
  return ranks == 1 && !device.is_reproducible() && is_bound_by_latency(device, atoms);
}

}  // namespace octomd
