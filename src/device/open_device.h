#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device/device.h"

namespace octomd {

enum class Pinning : std::uint8_t {
  automatic,  ///< Only if the threads fill every CPU that the process may use, so that two jobs never pick the same.
  on,
  off,
};

/// For the cpu back end.
struct ThreadChoice {
  std::optional<int> count;  ///< By default OMP_NUM_THREADS, or all that the affinity mask and the CPU quota allow.
  Pinning pinning = Pinning::automatic;
  int offset = 0;  ///< The first CPU, counting those that the process may use, with a core's hardware threads together.
  int stride = 0;  ///< 0 for one thread to a core, if there are enough.
  int team = 0, teams = 1;  ///< Which of how many devices this is that share out those CPUs. `count` is for each.
};

struct DeviceChoice {
  std::string backend = "auto";  ///< Or one of backend_names().
  std::optional<int> index;      ///< As list_devices() numbers them. With "auto" it names a GPU.
  bool require_gpu = false;
  ThreadChoice threads;
  int turn = 0;               ///< Without an index, it takes this one of the usable GPUs, counting round.
  int sharers = 1;            ///< The devices that this process spreads over those GPUs.
  bool reproducible = false;  ///< See Device::make_reproducible.
};

/// A device, or a back end that has none.
struct DeviceListing {
  std::string backend;
  std::optional<int> index;  ///< Within the back end, GPUs first. Empty if the back end has no device.
  std::string name;
  bool is_gpu = false;
  int subgroup_width = 0;
  std::size_t memory_bytes = 0;
  std::string problem;  ///< Why it cannot be used; empty if it can.
  std::string remedy;
  bool is_integrated = false;  ///< It shares the host's memory.
  std::string card;            ///< Tells it from others of its model, and from itself under another driver.
};

/// In the order of preference.
std::vector<std::string> backend_names();

std::vector<DeviceListing> list_devices();

/// Throws an error of the kind `device` to turn a device down. It must release one that would hang its destructor.
using DeviceCheck = std::function<void(std::unique_ptr<Device>&, const DeviceListing&)>;

/// Opens the fastest kind of usable GPU that fits the choice, or else the CPU. `passed_over` gets a line for each GPU
/// or back end that would have been preferred, saying why it could not be used. A back end for GPUs that this machine
/// lacks gets none.
std::unique_ptr<Device> open_device(const DeviceChoice& choice, std::vector<std::string>* passed_over = nullptr,
                                    const DeviceCheck& check = {});

}  // namespace octomd
