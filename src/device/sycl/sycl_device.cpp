#include "device/sycl/sycl_device.h"

#include "device/jit/shapes.h"
#include "device/jit/wide_numbers.h"
#include "device/lanes.h"
#include "device/listing.h"
#include "device/sycl/memory.h"
#include "device/sycl/program.h"

namespace octomd::sycl {
namespace {

sycl_plugin::DeviceFacts facts_of(int index) {
  sycl_plugin::DeviceFacts facts{};
  check(plugin().describe(index, &facts), "describe a device");
  return facts;
}

DeviceLimits limits_of(const sycl_plugin::DeviceFacts& facts) {
  return {{facts.subgroup_widths, facts.subgroup_widths + facts.width_count}, facts.max_group_size, facts.local_bytes};
}

std::string flags_for(const sycl_plugin::DeviceFacts& facts) {
  return WideNumbers{facts.has_doubles, facts.has_wide_atomics}.masked().flags();
}

DeviceProperties properties_of(const sycl_plugin::DeviceFacts& facts) {
  DeviceProperties properties{.backend = "sycl",
                              .name = facts.name,
                              .is_gpu = facts.is_gpu,
                              .compute_units = facts.compute_units,
                              .memory_bytes = facts.memory_bytes,
                              .toolchain = facts.toolchain + flags_for(facts)};
  choose_shapes(properties, limits_of(facts));
  return properties;
}

class SyclExecutable final : public LanedExecutable {
 public:
  SyclExecutable(Device& device, Plan plan, sycl_plugin::Object* main, sycl_plugin::Object* side)
      : LanedExecutable(device, std::move(plan)), main_(main), side_(side) {}

 private:
  void enqueue(const LaneSchedule& schedule) override {
    std::vector<Owned> signals(schedule.signal_count);
    for (const LaneCommand& command : schedule.commands) {
      sycl_plugin::Object* queue = command.is_aside ? side_ : main_;
      if (command.awaits) check(plugin().follow(queue, signals[*command.awaits].get()), "order its queues");
      if (command.task != nullptr) launch(queue, *command.task);
      if (command.signals) signals[*command.signals] = create("mark its queue", plugin().mark, queue);
    }
  }

  sycl_plugin::Object *main_, *side_;
};

class SyclEvent final : public Event {
 public:
  explicit SyclEvent(sycl_plugin::Object* queue) : marker_(create("mark its queue", plugin().mark, queue)) {}

  void wait() override { check(plugin().wait(marker_.get()), "finish its work"); }

 private:
  Owned marker_;
};

class SyclDevice final : public JitDevice {
 public:
  explicit SyclDevice(int index)
      : properties_(properties_of(facts_of(index))),
        flags_(flags_for(facts_of(index))),
        queue_(create("open the device", plugin().open, index)),
        side_queue_(create("create a queue", plugin().open_beside, queue_.get())) {}
  ~SyclDevice() override { unload_programs(); }

  const DeviceProperties& properties() const override { return properties_; }

  std::unique_ptr<Executable> prepare_tasks(Plan plan) override {
    resolve(plan);
    return std::make_unique<SyclExecutable>(*this, std::move(plan), queue_.get(), side_queue_.get());
  }

  std::vector<double> profile(const Plan& plan) override {
    resolve(plan);
    finish();
    std::vector<double> seconds;
    for (const Task& task : plan.tasks()) launch(queue_.get(), task, &seconds.emplace_back());
    return seconds;
  }

  std::shared_ptr<Memory> allocate_bytes(std::size_t bytes) override {
    Allocation allocation(queue_.get(), bytes, false);
    if (allocation.address == nullptr) throw meter().out_of_memory(properties_.name, bytes, properties_.memory_bytes);
    check(plugin().fill_with_zeros(queue_.get(), allocation.address, bytes), "clear a buffer");
    return std::make_shared<SyclMemory>(meter(), bytes, std::move(allocation));
  }

  std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) override {
    return std::make_unique<SyclPinnedMemory>(queue_.get(), bytes);
  }

  void write_bytes(Memory& to, const void* from, std::size_t bytes) override {
    copy(from, checked_address(to, bytes), bytes);
    finish();
  }

  void read_bytes(const Memory& from, void* to, std::size_t bytes) override {
    copy(checked_address(from, bytes), to, bytes);
    finish();
  }

  void queue_copy(const Memory& from, Memory& to, std::size_t bytes) override {
    copy(checked_address(from, bytes), checked_address(to, bytes), bytes);
  }

  void queue_read(const Memory& from, PinnedMemory& to, std::size_t bytes) override {
    copy(checked_address(from, bytes), to.data(), bytes);
  }

  void queue_write(PinnedMemory& from, Memory& to, std::size_t bytes) override {
    copy(from.data(), checked_address(to, bytes), bytes);
  }

  std::unique_ptr<Event> mark() override { return std::make_unique<SyclEvent>(queue_.get()); }

 private:
  std::unique_ptr<Program> build(const KernelSpec& spec) const override {
    return build_program(queue_.get(), properties_, spec, flags_);
  }

  static void* checked_address(const Memory& memory, std::size_t bytes) {
    check_copy(memory, bytes);
    return SyclMemory::address_of(memory);
  }

  void copy(const void* from, void* to, std::size_t bytes) {
    if (bytes > 0) check(plugin().copy(queue_.get(), from, to, bytes), "copy a buffer");
  }

  DeviceProperties properties_;
  std::string flags_;
  Owned queue_, side_queue_;
};

}  // namespace

std::vector<DeviceListing> list_devices() {
  int count = 0;
  check(plugin().count_devices(&count), "list its devices");
  if (count == 0) {
    throw Error(ErrorKind::device, "SYCL finds no device",
                "install the Level Zero or OpenCL driver of your Intel GPU; sycl-ls should list it");
  }
  std::vector<DeviceListing> devices;
  for (int index = 0; index < count; ++index) {
    const sycl_plugin::DeviceFacts facts = facts_of(index);
    const DeviceProperties properties = properties_of(facts);
    DeviceListing listing = listing_of(properties, index, card_in_this_host(text("{} {}", index, facts.place)));
    listing.problem = facts.problem;
    listing.is_integrated = facts.is_integrated;
    if (listing.problem.empty() && !limits_of(facts).is_native(properties.subgroup_width)) {
      listing.problem = text("it has no sub-groups of {}", properties.subgroup_width);
    }
    devices.push_back(std::move(listing));
  }
  return devices;
}

std::unique_ptr<Device> open_device(int index) { return std::make_unique<SyclDevice>(index); }

}  // namespace octomd::sycl
