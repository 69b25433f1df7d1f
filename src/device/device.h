#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "device/buffer.h"
#include "device/kernel.h"
#include "device/memory_meter.h"
#include "device/plan.h"

namespace octomd {

struct DeviceProperties {
  std::string backend;  ///< As given to -backend.
  std::string name;
  bool is_gpu = false;
  int compute_units = 1;
  int sharers = 1;         ///< The devices of this process, this one among them, whose work overlaps on the hardware.
  int subgroup_width = 1;  ///< SUBGROUP_WIDTH in kernels.
  /// Whether the sub-groups of a work-group may branch apart around votes and shuffles. If not, a kernel that uses
  /// them must be launched with one sub-group to a work-group.
  bool independent_subgroups = false;
  int max_group_size = 1;
  int local_bytes = 0;        ///< The most that a kernel's LOCAL_ARRAYs may take.
  int large_local_bytes = 0;  ///< The most with a LARGE_LOCAL_ARRAY.
  std::size_t memory_bytes = 0;
  /// The driver, compiler and flags: with the name and the width, all that a kernel's binary depends on.
  std::string toolchain;
  /// How many work-groups a compute unit holds, and the local memory that they share; 0 if the driver does not tell.
  int groups_per_unit = 0, local_bytes_per_unit = 0;
  int local_bytes_per_group = 0;    ///< What the driver takes of that for each work-group.
  bool has_half_pairs = false;      ///< Whether it computes two numbers of half precision as fast as one float.
  bool has_vector_atomics = false;  ///< Whether one instruction adds to a whole float4.
  bool has_graphs = false;  ///< Whether a plan is replayed as a whole. If not, each launch costs the host microseconds.
  bool has_device_fence =
      false;  ///< Whether a work-group may wait for one that has started, and then read its results.

  /// The group size for a kernel that is fastest with `preferred` work-items on a large GPU.
  int group_size(int preferred) const { return std::min(preferred, max_group_size); }
  /// The same for a kernel that uses subgroup_* functions.
  int subgroup_kernel_size(int preferred) const {
    return independent_subgroups ? std::max(subgroup_width, group_size(preferred)) : subgroup_width;
  }
};

/// How a device adds up what many work-items contribute.
enum class Summation : std::uint8_t {
  fastest,      ///< In floating point and in any order, so the last bits vary from run to run.
  fixed_order,  ///< In floating point, in an order that the plan alone decides.
  exact,        ///< Without rounding, so in any order. Kernels see EXACT_SUMS.
};

/// A plan made ready for a device.
class Executable {
 public:
  virtual ~Executable() = default;
  /// Queues the plan and returns at once, unless one of its host calls waits.
  virtual void run() = 0;
  /// Does now what its first runs would otherwise do to make the later ones fast.
  virtual void expect_replays() {}
};

/// A point in a device's queue.
class Event {
 public:
  virtual ~Event() = default;
  virtual void wait() = 0;
  /// For when the device has nothing more to do until the host acts. It may keep a core busy for some milliseconds.
  virtual void wait_closely() { wait(); }
};

/// What another library needs to work on a device's memory.
struct NativeDevice {
  int dlpack_type = 1;  ///< DLDeviceType: 1 for the CPU, 2 for CUDA and 10 for ROCm.
  int index = 0;
  void* stream = nullptr;
};

/// One processor and its queue. Queued work has the effect of running in order. It must outlive all that it made.
class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceProperties& properties() const = 0;

  /// From now on, equal plans on equal buffers give equal bits. It must come before any other use of the device.
  virtual void make_reproducible() = 0;
  Summation summation() const { return summation_; }
  bool is_reproducible() const { return summation_ != Summation::fastest; }

  /// The same object for the same spec, so asking again is cheap.
  virtual Kernel& kernel(const KernelSpec& spec) = 0;

  /// Builds the plan's kernels, in parallel, or loads them from the disk cache.
  std::unique_ptr<Executable> prepare(Plan plan);

  /// Runs the plan one task at a time and without its host calls, waits, and returns the seconds that each task took.
  virtual std::vector<double> profile(const Plan& plan) = 0;

  /// The cpu back end takes native kernels, has its buffers in ordinary memory, and does its work as it is queued.
  bool is_cpu() const { return properties().backend == "cpu"; }

  /// Zero-filled.
  virtual std::shared_ptr<Memory> allocate_bytes(std::size_t bytes) = 0;
  virtual std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) = 0;
  /// It counts what has been allocated.
  MemoryMeter& meter() { return meter_; }

  /// These two wait for all queued work, and for the copy.
  virtual void write_bytes(Memory& to, const void* from, std::size_t bytes) = 0;
  virtual void read_bytes(const Memory& from, void* to, std::size_t bytes) = 0;

  /// These three are queued.
  virtual void queue_copy(const Memory& from, Memory& to, std::size_t bytes) = 0;
  virtual void queue_read(const Memory& from, PinnedMemory& to, std::size_t bytes) = 0;
  virtual void queue_write(PinnedMemory& from, Memory& to, std::size_t bytes) = 0;

  /// Empty if the back end keeps its addresses to itself.
  virtual std::optional<NativeDevice> native() const { return std::nullopt; }
  /// Queues a copy that fills `to` from memory that another library has on this device. It needs native().
  virtual void queue_import(const void* /*from*/, Memory& /*to*/) {}

  /// Marks the end of what has been queued so far.
  virtual std::unique_ptr<Event> mark() = 0;

  /// Lets this device's kernels write into the memory of another device of the process, and returns whether they can.
  /// The next two are for devices that all reach each other.
  virtual bool reach(const Device& /*other*/) { return false; }
  /// What is queued later follows an event of any of them.
  virtual void queue_wait(Event& /*event*/) {}
  /// One plan for them all, which runs in this device's queue. Each must have prepared a plan with its own tasks.
  virtual std::unique_ptr<Executable> prepare_joint(std::span<const JointTask> /*tasks*/) { return nullptr; }

  void finish() { mark()->wait(); }

  /// Runs the plan once and waits for it.
  void run(Plan plan) {
    const auto executable = prepare(std::move(plan));
    executable->run();
    finish();
  }

  /// Zero-filled.
  template <typename T>
  Buffer<T> allocate(std::size_t size) {
    return {allocate_bytes(size * sizeof(T)), size};
  }

  template <typename T>
  Buffer<T> upload(const std::vector<T>& values) {
    Buffer<T> buffer = allocate<T>(values.size());
    write(buffer, values);
    return buffer;
  }
  /// No values give no buffer.
  template <typename T>
  Buffer<T> upload_if_any(const std::vector<T>& values) {
    return values.empty() ? Buffer<T>() : upload(values);
  }

  /// Overwrites the start of the buffer.
  template <typename T>
  void write(const Buffer<T>& buffer, const std::vector<T>& values) {
    write_bytes(*buffer.memory(), values.data(), values.size() * sizeof(T));
  }

  template <typename T>
  std::vector<T> read(const Buffer<T>& buffer) {
    std::vector<T> values(buffer.size());
    read_bytes(*buffer.memory(), values.data(), values.size() * sizeof(T));
    return values;
  }

 protected:
  void set_summation(Summation summation) { summation_ = summation; }

 private:
  /// As prepare, for a plan without host calls. The cpu back end gets those for messages too.
  virtual std::unique_ptr<Executable> prepare_tasks(Plan plan) = 0;

  Summation summation_ = Summation::fastest;
  MemoryMeter meter_;
};

}  // namespace octomd
