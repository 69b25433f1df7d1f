#include "device/opencl/opencl_device.h"

#include <mutex>

#include "device/lanes.h"
#include "device/listing.h"
#include "device/opencl/memory.h"
#include "device/opencl/program.h"

namespace octomd::opencl {
namespace {

/// OpenCL has no empty buffers.
std::size_t at_least_one(std::size_t bytes) { return std::max<std::size_t>(bytes, 1); }

OpenclEntry& entry_for(const Task& task) { return static_cast<OpenclEntry&>(JitDevice::entry_of(task)); }

class OpenclExecutable final : public LanedExecutable {
 public:
  OpenclExecutable(Device& device, Plan plan, cl_command_queue main, cl_command_queue side)
      : LanedExecutable(device, std::move(plan)), main_(main), side_(side) {}

 private:
  void enqueue(const LaneSchedule& schedule) override {
    std::vector<Owned<cl_event>> signals(schedule.signal_count);
    for (const LaneCommand& command : schedule.commands) {
      cl_command_queue queue = command.is_aside ? side_ : main_;
      cl_event awaited = command.awaits ? signals[*command.awaits].get() : nullptr;
      cl_event event = nullptr;
      cl_event* wanted = command.signals ? &event : nullptr;
      if (command.task != nullptr) {
        entry_for(*command.task).enqueue(queue, *command.task, awaited, wanted);
      } else {
        check(
            cl().EnqueueBarrierWithWaitList(queue, command.awaits ? 1 : 0, command.awaits ? &awaited : nullptr, wanted),
            "order its queues");
      }
      if (!command.signals) continue;
      signals[*command.signals].reset(event);
      // Another queue may wait only for a command that has been flushed.
      check(cl().Flush(queue), "start its queue");
    }
    check(cl().Flush(main_), "start its queue");
  }

  cl_command_queue main_, side_;
};

class OpenclEvent final : public Event {
 public:
  explicit OpenclEvent(cl_event event) : event_(event) {}

  void wait() override {
    cl_event event = event_.get();
    check(cl().WaitForEvents(1, &event), "finish its work");
  }

  double seconds() const {
    const auto start = query<cl_ulong>(cl().GetEventProfilingInfo, event_.get(), CL_PROFILING_COMMAND_START);
    const auto end = query<cl_ulong>(cl().GetEventProfilingInfo, event_.get(), CL_PROFILING_COMMAND_END);
    return 1e-9 * static_cast<double>(end - start);
  }

 private:
  Owned<cl_event> event_;
};

/// A buffer in host memory that stays mapped, which is how OpenCL drivers hand out pinned pages.
class OpenclPinnedMemory final : public PinnedMemory {
 public:
  OpenclPinnedMemory(cl_context context, cl_command_queue queue, std::size_t bytes)
      : queue_(queue),
        buffer_(create("allocate host memory", cl().CreateBuffer, context, CL_MEM_ALLOC_HOST_PTR, bytes, nullptr)) {
    cl_int status = CL_SUCCESS;
    data_ = cl().EnqueueMapBuffer(queue, buffer_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr,
                                  nullptr, &status);
    check(status, "map host memory");
  }
  ~OpenclPinnedMemory() override { cl().EnqueueUnmapMemObject(queue_, buffer_.get(), data_, 0, nullptr, nullptr); }

  std::byte* data() override { return static_cast<std::byte*>(data_); }

 private:
  cl_command_queue queue_;
  Owned<cl_mem> buffer_;
  void* data_ = nullptr;
};

class OpenclDevice final : public JitDevice {
 public:
  explicit OpenclDevice(Target target)
      : target_(std::move(target)),
        context_(create("open the device", cl().CreateContext, nullptr, 1, &target_.id, nullptr, nullptr)),
        queue_(create_queue(0)),
        side_queue_(create_queue(0)) {}
  ~OpenclDevice() override {
    cl().Finish(queue_.get());
    unload_programs();
  }

  const DeviceProperties& properties() const override { return target_.properties; }

  std::unique_ptr<Executable> prepare_tasks(Plan plan) override {
    resolve(plan);
    return std::make_unique<OpenclExecutable>(*this, std::move(plan), queue_.get(), side_queue_.get());
  }

  std::vector<double> profile(const Plan& plan) override {
    resolve(plan);
    finish();
    const auto timed_queue = create_queue(CL_QUEUE_PROFILING_ENABLE);
    std::vector<OpenclEvent> events;
    for (const Task& task : plan.tasks()) {
      cl_event event = nullptr;
      entry_for(task).enqueue(timed_queue.get(), task, nullptr, &event);
      events.emplace_back(event);
    }
    check(cl().Finish(timed_queue.get()), "finish its work");
    std::vector<double> seconds(events.size());
    std::ranges::transform(events, seconds.begin(), &OpenclEvent::seconds);
    return seconds;
  }

  std::shared_ptr<Memory> allocate_bytes(std::size_t bytes) override {
    const std::size_t size = at_least_one(bytes);
    cl_int status = CL_SUCCESS;
    Owned<cl_mem> buffer(cl().CreateBuffer(context_.get(), CL_MEM_READ_WRITE, size, nullptr, &status));
    const cl_uchar zero = 0;
    if (status == CL_SUCCESS) {
      status = cl().EnqueueFillBuffer(queue_.get(), buffer.get(), &zero, 1, 0, size, 0, nullptr, nullptr);
    }
    if (status == CL_INVALID_BUFFER_SIZE || status == CL_MEM_OBJECT_ALLOCATION_FAILURE) {
      throw meter().out_of_memory(properties().name, bytes, properties().memory_bytes);
    }
    check(status, "allocate a buffer");
    return std::make_shared<OpenclMemory>(meter(), bytes, std::move(buffer));
  }

  std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) override {
    return std::make_unique<OpenclPinnedMemory>(context_.get(), queue_.get(), at_least_one(bytes));
  }

  void write_bytes(Memory& to, const void* from, std::size_t bytes) override {
    enqueue_write(from, to, bytes, CL_TRUE);
  }

  void queue_write(PinnedMemory& from, Memory& to, std::size_t bytes) override {
    enqueue_write(from.data(), to, bytes, CL_FALSE);
  }

  void read_bytes(const Memory& from, void* to, std::size_t bytes) override { enqueue_read(from, to, bytes, CL_TRUE); }

  void queue_read(const Memory& from, PinnedMemory& to, std::size_t bytes) override {
    enqueue_read(from, to.data(), bytes, CL_FALSE);
  }

  void queue_copy(const Memory& from, Memory& to, std::size_t bytes) override {
    check_copy(from, bytes);
    check_copy(to, bytes);
    if (bytes == 0) return;
    check(cl().EnqueueCopyBuffer(queue_.get(), OpenclMemory::handle_of(from), OpenclMemory::handle_of(to), 0, 0, bytes,
                                 0, nullptr, nullptr),
          "copy on the device");
  }

  std::unique_ptr<Event> mark() override {
    cl_event event = nullptr;
    check(cl().EnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &event), "mark its queue");
    auto marker = std::make_unique<OpenclEvent>(event);
    check(cl().Flush(queue_.get()), "start its queue");
    return marker;
  }

 private:
  std::unique_ptr<Program> build(const KernelSpec& spec) const override {
    // Oclgrind's programs share one LLVM context, which two threads would corrupt.
    std::unique_lock lock(one_build_, std::defer_lock);
    if (properties().name.starts_with("Oclgrind")) lock.lock();
    return build_program(context_.get(), target_, spec);
  }

  Owned<cl_command_queue> create_queue(cl_command_queue_properties flags) const {
    return create("create a queue", cl().CreateCommandQueue, context_.get(), target_.id, flags);
  }

  void enqueue_write(const void* from, Memory& to, std::size_t bytes, cl_bool wait) {
    check_copy(to, bytes);
    if (bytes == 0) return;
    check(cl().EnqueueWriteBuffer(queue_.get(), OpenclMemory::handle_of(to), wait, 0, bytes, from, 0, nullptr, nullptr),
          "copy to the device");
  }

  void enqueue_read(const Memory& from, void* to, std::size_t bytes, cl_bool wait) {
    check_copy(from, bytes);
    if (bytes == 0) return;
    check(cl().EnqueueReadBuffer(queue_.get(), OpenclMemory::handle_of(from), wait, 0, bytes, to, 0, nullptr, nullptr),
          "copy from the device");
  }

  Target target_;
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_, side_queue_;
  mutable std::mutex one_build_;
};

}  // namespace

std::vector<DeviceListing> list_devices() {
  std::vector<DeviceListing> devices;
  for (const Target& target : find_targets()) {
    devices.push_back(listing_of(target.properties, static_cast<int>(devices.size()), target.card));
    devices.back().problem = target.problem;
    devices.back().is_integrated = target.is_integrated;
  }
  return devices;
}

std::unique_ptr<Device> open_device(int index) { return std::make_unique<OpenclDevice>(find_targets().at(index)); }

}  // namespace octomd::opencl
