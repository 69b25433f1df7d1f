#include "device/open_device.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/shared_library.h"
#include "base/text.h"
#include "device/cpu/cpu_device.h"
#include "device/cuda/cuda_device.h"
#include "device/hip/hip_device.h"
#include "device/opencl/opencl_device.h"
#include "device/pci.h"
#include "device/sycl/sycl_device.h"

namespace octomd {
namespace {

struct Backend {
  const char* name;
  std::vector<DeviceListing> (*list)();  ///< Throws if there are no devices.
  std::unique_ptr<Device> (*open)(int index, const DeviceChoice& choice);
  /// Whose GPUs it is the first choice for.
  std::optional<GpuMaker> maker;
};

constexpr std::array backends = {
    Backend{"cuda", cuda::list_devices,
            [](int index, const DeviceChoice& choice) { return cuda::open_device(index, choice.sharers); },
            GpuMaker::nvidia},
    Backend{"hip", hip::list_devices,
            [](int index, const DeviceChoice& choice) { return hip::open_device(index, choice.sharers); },
            GpuMaker::amd},
    Backend{"opencl", opencl::list_devices, [](int index, const DeviceChoice&) { return opencl::open_device(index); },
            GpuMaker::intel},
    Backend{"sycl", sycl::list_devices, [](int index, const DeviceChoice&) { return sycl::open_device(index); }},
    Backend{"cpu", cpu::list_devices, [](int, const DeviceChoice& choice) { return cpu::open_device(choice.threads); }},
};

/// If there are none, the one listing says why. It `is_gpu` if the machine seems to have one all the same.
std::vector<DeviceListing> devices_of(const Backend& backend) {
  const auto failure = [&](const Error& error, bool is_gpu) -> std::vector<DeviceListing> {
    return {{.backend = backend.name, .is_gpu = is_gpu, .problem = error.what(), .remedy = error.hint()}};
  };
  try {
    return backend.list();
  } catch (const Absence& absence) {
    return failure(absence, backend.maker && has_gpu_of(*backend.maker));
  } catch (const Error& error) {
    return failure(error, backend.maker.has_value());
  }
}

struct Reasons {
  std::vector<std::string> all;
  std::vector<std::string> about_gpus;  ///< Those that concern a GPU which is there.
};

std::string describe_problem(const DeviceListing& device) {
  const std::string subject =
      device.index ? text("{} device {} ({})", device.backend, *device.index, device.name) : device.backend;
  return text("{}: {}{}{}", subject, device.problem, device.remedy.empty() ? "" : "; ", device.remedy);
}

std::unique_ptr<Device> open_and_check(const Backend& backend, const DeviceListing& listing, const DeviceChoice& choice,
                                       const DeviceCheck& check) {
  std::unique_ptr<Device> device = backend.open(listing.index.value_or(0), choice);
  if (choice.reproducible) device->make_reproducible();
  if (check) check(device, listing);
  return device;
}

/// Puts the GPU first whose turn it is. Returns the choice with the sharers of that one GPU.
DeviceChoice take_turn(std::vector<DeviceListing>& devices, DeviceChoice choice) {
  const auto takes_turns = [](const DeviceListing& device) {
    return device.is_gpu && !device.is_integrated && device.problem.empty();
  };
  const int count = std::max(static_cast<int>(std::ranges::count_if(devices, takes_turns)), 1);
  if (choice.turn % count > 0) {
    const auto others = std::ranges::stable_partition(devices, takes_turns);
    std::rotate(devices.begin(), devices.begin() + choice.turn % count, others.begin());
  }
  choice.sharers = (choice.sharers - 1) / count + 1;
  return choice;
}

/// Opens the first device of the back end that fits, and notes what is wrong with those before it.
std::unique_ptr<Device> try_backend(const Backend& backend, const DeviceChoice& choice, bool require_gpu,
                                    const DeviceCheck& check, Reasons& reasons) {
  const std::optional<int> index = choice.index;
  std::vector<DeviceListing> devices = devices_of(backend);
  if (index && devices.front().index) {
    std::erase_if(devices, [&](const DeviceListing& device) { return device.index != index; });
    if (devices.empty()) reasons.all.push_back(text("{}: there is no device {}", backend.name, *index));
  }
  std::ranges::stable_partition(devices,
                                [](const DeviceListing& device) { return device.is_gpu && !device.is_integrated; });
  const DeviceChoice own = take_turn(devices, choice);
  for (DeviceListing& device : devices) {
    if (device.problem.empty() && require_gpu && !device.is_gpu) device.problem = "it is not a GPU";
    try {
      if (device.problem.empty()) return open_and_check(backend, device, own, check);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::device) throw;
      device.problem = error.what();
      device.remedy = error.hint();
    }
    reasons.all.push_back(describe_problem(device));
    if (device.is_gpu) reasons.about_gpus.push_back(reasons.all.back());
  }
  // A CPU runtime may be all that OpenCL offers on a machine whose GPU has no driver.
  const bool lists_only_cpus =
      !devices.empty() && devices.front().index && std::ranges::none_of(devices, &DeviceListing::is_gpu);
  if (lists_only_cpus && backend.maker && has_gpu_of(*backend.maker)) {
    reasons.about_gpus.push_back(text("{}: no driver offers this machine's GPU; install its maker's", backend.name));
  }
  return nullptr;
}

}  // namespace

std::vector<std::string> backend_names() {
  std::vector<std::string> names;
  names.reserve(backends.size());
  for (const Backend& backend : backends) names.emplace_back(backend.name);
  return names;
}

std::vector<DeviceListing> list_devices() {
  std::vector<DeviceListing> all;
  for (const Backend& backend : backends) {
    for (DeviceListing& device : devices_of(backend)) all.push_back(std::move(device));
  }
  return all;
}

std::unique_ptr<Device> open_device(const DeviceChoice& choice, std::vector<std::string>* passed_over,
                                    const DeviceCheck& check) {
  const bool automatic = choice.backend == "auto";
  const bool require_gpu = choice.require_gpu || (automatic && choice.index);
  Reasons reasons;
  for (const Backend& backend : backends) {
    if (!automatic && choice.backend != backend.name) continue;
    // Left to ourselves, we use the CPU directly and not through OpenCL or SYCL.
    const bool only_gpus = require_gpu || (automatic && &backend != &backends.back());
    if (auto device = try_backend(backend, choice, only_gpus, check, reasons)) {
      if (passed_over != nullptr) *passed_over = std::move(reasons.about_gpus);
      return device;
    }
  }

  if (reasons.all.empty()) {
    std::string known = "auto";
    for (const Backend& backend : backends) known += text(", {}", backend.name);
    throw Error(ErrorKind::usage, text("there is no back end named '{}'", choice.backend), "choose one of " + known);
  }
  std::string message = require_gpu ? "there is no usable GPU" : "there is no usable device";
  for (const std::string& reason : reasons.all) message += "\n  " + reason;
  throw Error(ErrorKind::device, message, "`octomd devices` lists what this machine has");
}

}  // namespace octomd
