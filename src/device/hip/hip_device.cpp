#include "device/hip/hip_device.h"

#include "device/gpu/gpu_device.h"
#include "device/gpu/launch.h"
#include "device/hip/compiler.h"
#include "device/hip/runtime.h"
#include "device/jit/shapes.h"
#include "device/lanes.h"
#include "device/listing.h"

namespace octomd::hip {
namespace {

using gpu::Owned;

int attribute(int device, DeviceAttribute what) {
  int value = 0;
  check(runtime().device_attribute(&value, what, device), "describe the GPU");
  return value;
}

Compiler compiler_for(int device) {
  PropertyRecord record;
  check(runtime().device_properties(&record, device), "describe the GPU");
  return {record.architecture.data(), attribute(device, DeviceAttribute::warp_size)};
}

DeviceProperties properties_of(int device) {
  const int local_bytes = attribute(device, DeviceAttribute::shared_bytes_per_block);
  return {.backend = "hip",
          .name = runtime().name_of(device),
          .is_gpu = true,
          .compute_units = attribute(device, DeviceAttribute::multiprocessor_count),
          .subgroup_width = attribute(device, DeviceAttribute::warp_size),
          .independent_subgroups = true,
          .max_group_size = attribute(device, DeviceAttribute::max_threads_per_block),
          .local_bytes = local_bytes,
          .large_local_bytes = local_bytes,
          .memory_bytes = runtime().memory_of(device)};
}

/// Radeons have no serial number.
std::string card_of(int device) {
  std::array<char, 64> bus_id{};
  check(runtime().device_bus_id(bus_id.data(), bus_id.size() - 1, device), "identify the GPU");
  return card_in_this_host(bus_id.data());
}

int count_devices() {
  // If two threads fail to start it at once, the runtime crashes at exit.
  static const Status status = runtime().init(0);
  int count = 0;
  if (status != gpu::error_no_device && status != error_invalid_device) {
    check(status, "start", "check that rocminfo lists the GPU");
    const Status counted = runtime().device_count(&count);
    if (counted != gpu::error_no_device) check(counted, "count the GPUs");
  }
  if (count == 0) {
    gpu::throw_no_gpu("HIP", {"HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"},
                      "check that rocminfo lists one, and that you may write to /dev/kfd");
  }
  return count;
}

class HipContext final : public gpu::Context {
 public:
  explicit HipContext(int device) : device_(device) { check(runtime().device_set(device), "open the GPU"); }

  void enter() const override { runtime().device_set(device_); }

 private:
  int device_;
};

class HipProgram final : public Program {
 public:
  HipProgram(const DeviceProperties& device, std::string code_object)
      : device_(&device), code_object_(std::move(code_object)), module_(runtime().load(code_object_)) {}

  std::unique_ptr<Entry> entry(const KernelSpec& spec) override {
    KernelFacts facts = facts_of(code_object_, spec);
    check_subgroup_width(spec, *device_, facts.wavefront);
    auto entry = std::make_unique<gpu::GpuEntry>();
    entry->parameters = std::move(facts.parameters);
    check(runtime().module_function(&entry->function, module_.get(), spec.name.c_str()), "find a kernel");
    return entry;
  }

 private:
  const DeviceProperties* device_;
  std::string code_object_;
  Owned<gpu::Module> module_;
};

/// HIP does not document that its graphs take kernels from modules, so tasks overlap on two streams.
class HipExecutable final : public LanedExecutable {
 public:
  HipExecutable(Device& device, Plan plan, const gpu::Queue& queue, gpu::Stream* side)
      : LanedExecutable(device, std::move(plan)), queue_(&queue), side_(side) {
    while (std::ssize(signals_) < most_signals()) signals_.push_back(runtime().new_event(gpu::event_untimed));
  }
  ~HipExecutable() override { queue_->enter(); }

 private:
  // A stream waits for an event as it was recorded at the time, so the next run may record it again.
  void enqueue(const LaneSchedule& schedule) override {
    queue_->enter();
    for (const LaneCommand& command : schedule.commands) {
      gpu::Stream* stream = command.is_aside ? side_ : queue_->stream();
      if (command.awaits)
        check(runtime().stream_await(stream, signals_[*command.awaits].get(), 0), "order its streams");
      if (command.task != nullptr) gpu::Launch(*command.task).enqueue(runtime(), stream);
      if (command.signals) check(runtime().event_record(signals_[*command.signals].get(), stream), "record an event");
    }
  }

  const gpu::Queue* queue_;
  gpu::Stream* side_;
  std::vector<Owned<gpu::StreamEvent>> signals_;
};

Owned<gpu::Stream> new_urgent_stream() {
  int lowest = 0;
  int highest = 0;
  check(runtime().priority_range(&lowest, &highest), "tell its priorities");
  return runtime().create("create a stream", runtime().stream_create_with_priority, runtime().stream_destroy,
                          gpu::stream_non_blocking, highest);
}

class HipDevice final : public gpu::GpuDevice {
 public:
  HipDevice(int device, const DeviceProperties& described, Compiler compiler)
      : GpuDevice(described, runtime(), std::make_unique<HipContext>(device)),
        device_(device),
        compiler_(std::move(compiler)),
        side_(new_urgent_stream()) {}
  ~HipDevice() override { queue().drain(); }

  std::optional<NativeDevice> native() const override { return NativeDevice{10, device_, queue().stream()}; }

 private:
  std::unique_ptr<Executable> prepare_tasks(Plan plan) override {
    queue().enter();
    resolve(plan);
    return std::make_unique<HipExecutable>(*this, std::move(plan), queue(), side_.get());
  }

  std::unique_ptr<Program> build(const KernelSpec& spec) const override {
    queue().enter();
    return std::make_unique<HipProgram>(properties(), compiler_.compile(spec));
  }

  int device_;
  Compiler compiler_;
  Owned<gpu::Stream> side_;
};

}  // namespace

std::vector<DeviceListing> list_devices() {
  std::vector<DeviceListing> listings;
  for (int device = 0, count = count_devices(); device < count; ++device) {
    DeviceListing& listing = listings.emplace_back(listing_of(properties_of(device), device, card_of(device)));
    listing.is_integrated = attribute(device, DeviceAttribute::is_integrated) != 0;
    note_problem(listing, [device] { compiler_for(device); });
  }
  return listings;
}

std::unique_ptr<Device> open_device(int index, int sharers) {
  Compiler compiler = compiler_for(index);
  DeviceProperties properties = properties_of(index);
  properties.sharers = sharers;
  properties.toolchain = text("HIP {}, {}", runtime().version_number(), compiler.name());
  return std::make_unique<HipDevice>(index, properties, std::move(compiler));
}

}  // namespace octomd::hip
