#include "device/cpu/cpu_device.h"

#include <unistd.h>

#include <chrono>
#include <cstring>
#include <map>

#include "device/cpu/cpu_kernel.h"
#include "device/cpu/instruction_set.h"
#include "device/cpu/memory.h"
#include "device/cpu/processors.h"
#include "device/cpu/schedule.h"
#include "device/spec_order.h"

namespace octomd::cpu {
namespace {

DeviceProperties describe() {
  return {.backend = "cpu",
          .name = text("{}, {}", processor_name(), name_of(instruction_set())),
          .independent_subgroups = true,
          .local_bytes = 48 * 1024,
          .large_local_bytes = 256 * 1024,
          .memory_bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
}

class CpuExecutable final : public Executable {
 public:
  CpuExecutable(Plan plan, ThreadTeam& team, bool fixed_order)
      : plan_(std::move(plan)), team_(&team), schedule_(plan_.tasks(), plan_.calls(), team, fixed_order) {}

  void run() override {
    const ThreadTeam::Membership membership(*team_, 0);
    schedule_.run();
  }

 private:
  Plan plan_;
  ThreadTeam* team_;
  Schedule schedule_;
};

class PastEvent final : public Event {
 public:
  void wait() override {}
};

/// The calling thread is one of the team, so "queued" work is done by the time that the call returns.
class CpuDevice final : public Device {
 public:
  explicit CpuDevice(const ThreadLayout& layout) : properties_(describe()), team_(layout.count, layout.cpus) {
    properties_.compute_units = layout.count;
    properties_.name +=
        text(", {} thread{}{}", layout.count, layout.count == 1 ? "" : "s", layout.cpus.empty() ? "" : ", pinned");
  }

  const DeviceProperties& properties() const override { return properties_; }

  void make_reproducible() override {
    set_summation(Summation::fixed_order);
    properties_.compute_units = Schedule::virtual_threads;
  }

  Kernel& kernel(const KernelSpec& spec) override {
    if (spec.group_size != 1) {
      throw Error(ErrorKind::device,
                  text("{} in {} asks for groups of {}, but the CPU's have 1", spec.name, spec.file, spec.group_size));
    }
    std::unique_ptr<CpuKernel>& kernel = kernels_[spec];
    if (!kernel) kernel = find_compiled_kernel(spec);
    return *kernel;
  }

  std::unique_ptr<Executable> prepare_tasks(Plan plan) override {
    return std::make_unique<CpuExecutable>(std::move(plan), team_, is_reproducible());
  }

  std::vector<double> profile(const Plan& plan) override {
    std::vector<Schedule> schedules;
    for (const Task& task : plan.tasks()) {
      schedules.emplace_back(std::span(&task, 1), std::span<const HostCall>(), team_, is_reproducible());
    }

    const ThreadTeam::Membership membership(team_, 0);
    std::vector<double> seconds;
    for (const Schedule& schedule : schedules) {
      const auto start = std::chrono::steady_clock::now();
      schedule.run();
      seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return seconds;
  }

  std::shared_ptr<Memory> allocate_bytes(std::size_t bytes) override {
    try {
      return std::make_shared<CpuMemory>(meter(), bytes);
    } catch (const std::bad_alloc&) {
      throw meter().out_of_memory("this machine", bytes, properties_.memory_bytes);
    }
  }

  std::shared_ptr<Memory> borrow(std::span<std::byte> bytes) { return std::make_shared<CpuMemory>(meter(), bytes); }

  std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) override {
    return std::make_unique<HostArray>(bytes);
  }

  void write_bytes(Memory& to, const void* from, std::size_t bytes) override {
    check_copy(to, bytes);
    if (bytes > 0) std::memcpy(CpuMemory::data_of(to), from, bytes);
  }

  void read_bytes(const Memory& from, void* to, std::size_t bytes) override {
    check_copy(from, bytes);
    if (bytes > 0) std::memcpy(to, CpuMemory::data_of(from), bytes);
  }

  void queue_copy(const Memory& from, Memory& to, std::size_t bytes) override {
    check_copy(to, bytes);
    read_bytes(from, CpuMemory::data_of(to), bytes);
  }

  std::optional<NativeDevice> native() const override { return NativeDevice{}; }
  void queue_import(const void* from, Memory& to) override { write_bytes(to, from, to.bytes()); }

  void queue_read(const Memory& from, PinnedMemory& to, std::size_t bytes) override {
    read_bytes(from, to.data(), bytes);
  }

  void queue_write(PinnedMemory& from, Memory& to, std::size_t bytes) override { write_bytes(to, from.data(), bytes); }

  std::unique_ptr<Event> mark() override { return std::make_unique<PastEvent>(); }

 private:
  DeviceProperties properties_;
  ThreadTeam team_;
  std::map<KernelSpec, std::unique_ptr<CpuKernel>, KernelOrder> kernels_;
};

}  // namespace

std::vector<DeviceListing> list_devices() {
  const DeviceProperties properties = describe();
  return {{properties.backend, 0, properties.name, false, properties.subgroup_width, properties.memory_bytes}};
}

std::shared_ptr<Memory> borrow_memory(Device& device, std::span<std::byte> bytes) {
  return static_cast<CpuDevice&>(device).borrow(bytes);
}

std::unique_ptr<Device> open_device(const ThreadChoice& threads) {
  const ThreadLayout layout = lay_out_threads(threads, find_allowance());
  // Between plans too, or a rank that waits for a message would wake up on another's CPU.
  if (threads.teams > 1 && !layout.cpus.empty()) restrict_thread_to({layout.cpus.front()});
  return std::make_unique<CpuDevice>(layout);
}

}  // namespace octomd::cpu
