#pragma once

#include <unistd.h>

#include <array>
#include <string>

#include "base/error.h"
#include "device/open_device.h"

// What the back ends share in listing their devices.
namespace octomd {

inline DeviceListing listing_of(const DeviceProperties& properties, int index, std::string card) {
  return {.backend = properties.backend,
          .index = index,
          .name = properties.name,
          .is_gpu = properties.is_gpu,
          .subgroup_width = properties.subgroup_width,
          .memory_bytes = properties.memory_bytes,
          .card = std::move(card)};
}

/// Names a card that has no serial number by where it sits.
inline std::string card_in_this_host(const std::string& place) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return host.data() + (' ' + place);
}

/// If the attempt fails, its error becomes the device's problem.
template <typename Attempt>
void note_problem(DeviceListing& device, Attempt attempt) {
  try {
    attempt();
  } catch (const Error& error) {
    device.problem = error.what();
    device.remedy = error.hint();
  }
}

}  // namespace octomd
