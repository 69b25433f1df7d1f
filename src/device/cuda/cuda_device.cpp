#include "device/cuda/cuda_device.h"

#include <chrono>

#include "device/cuda/graph.h"
#include "device/cuda/memory.h"
#include "device/cuda/profile.h"
#include "device/cuda/program.h"

namespace octomd::cuda {
namespace {

/// The first with atomic sums of doubles.
constexpr int oldest_architecture = 60;

int attribute(int device, DeviceAttribute what) {
  int value = 0;
  check(driver().device_attribute(&value, what, device), "describe the GPU");
  return value;
}

int architecture_of(int device) {
  return 10 * attribute(device, DeviceAttribute::capability_major) +
         attribute(device, DeviceAttribute::capability_minor);
}

int driver_version() {
  int version = 0;
  check(driver().version(&version), "tell its version");
  return version;
}

Compiler compiler_for(int device) {
  const int architecture = architecture_of(device);
  if (architecture < oldest_architecture) {
    throw Error(ErrorKind::device,
                text("it is sm_{}, and octomd needs sm_{} or later", architecture, oldest_architecture));
  }
  return {architecture, driver_version() / 1000};
}

DeviceProperties properties_of(int device) {
  std::array<char, 256> name{};
  check(driver().device_name(name.data(), name.size() - 1, device), "name the GPU");
  std::size_t memory_bytes = 0;
  check(driver().device_memory(&memory_bytes, device), "describe the GPU");
  return {.backend = "cuda",
          .name = name.data(),
          .is_gpu = true,
          .compute_units = attribute(device, DeviceAttribute::multiprocessor_count),
          .subgroup_width = warp_size,
          .independent_subgroups = true,
          .max_group_size = attribute(device, DeviceAttribute::max_threads_per_block),
          .local_bytes = attribute(device, DeviceAttribute::shared_bytes_per_block),
          .large_local_bytes = attribute(device, DeviceAttribute::shared_bytes_per_block_opt_in),
          .memory_bytes = memory_bytes};
}

/// The driver's handles.
std::vector<int> find_devices() {
  const Status status = driver().init(0);
  if (status == error_stub_library) {
    throw Error(ErrorKind::device, "libcuda.so.1 is the toolkit's stub, not a driver",
                "take the stubs folder out of LD_LIBRARY_PATH");
  }
  int count = 0;
  if (status != error_no_device) {
    check(status, "start", "check that nvidia-smi lists the GPU; a driver that was just updated needs a reboot");
    check(driver().device_count(&count), "count the GPUs");
  }
  if (count == 0) {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    throw Error(ErrorKind::device, "the NVIDIA driver finds no GPU",
                visible != nullptr ? text("check CUDA_VISIBLE_DEVICES, which is '{}'", visible)
                                   : "check that nvidia-smi lists one");
  }
  std::vector<int> devices(count);
  for (int index = 0; index < count; ++index) check(driver().device_get(&devices[index], index), "find a GPU");
  return devices;
}

class CudaExecutable final : public Executable {
 public:
  CudaExecutable(const Queue& queue, Plan plan, int architecture)
      : queue_(&queue), plan_(std::move(plan)), architecture_(architecture) {}
  ~CudaExecutable() override { queue_->enter(); }

  // A graph costs more to build than one run saves, so it is for a plan that is replayed.
  void run() override {
    constexpr std::size_t fewest_tasks_for_a_graph = 3;
    queue_->enter();
    if (has_run_ && !graph_ && plan_.tasks().size() >= fewest_tasks_for_a_graph) {
      graph_ = build_graph(plan_, architecture_);
    }
    has_run_ = true;
    if (graph_) {
      check(driver().graph_launch(graph_.get(), queue_->stream()), "launch a graph");
    } else {
      for (const Task& task : plan_.tasks()) Launch(task).enqueue(queue_->stream());
    }
  }

 private:
  const Queue* queue_;
  Plan plan_;
  int architecture_;
  bool has_run_ = false;
  Owned<GraphInstance> graph_;
};

class CudaEvent final : public Event {
 public:
  explicit CudaEvent(const Queue& queue) : queue_(&queue) {
    queue.enter();
    event_ = create("create an event", driver().event_create, event_blocking_untimed);
    check(driver().event_record(event_.get(), queue.stream()), "record an event");
  }
  ~CudaEvent() override { queue_->enter(); }

  // Waking from sleep takes longer than a short wait, so poll for a moment first.
  void wait() override {
    queue_->enter();
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(300);
    Status status = error_not_ready;
    while (status == error_not_ready && std::chrono::steady_clock::now() < deadline) {
      status = driver().event_query(event_.get());
    }
    check(status == error_not_ready ? driver().event_wait(event_.get()) : status, "finish its work");
  }

 private:
  const Queue* queue_;
  Owned<StreamEvent> event_;
};

class CudaDevice final : public JitDevice {
 public:
  CudaDevice(int device, int sharers)
      : properties_(properties_of(device)),
        architecture_(architecture_of(device)),
        compiler_(compiler_for(device)),
        queue_(device) {
    properties_.sharers = sharers;
    properties_.toolchain = text("CUDA {}, {}", driver_version(), compiler_.name());
  }
  ~CudaDevice() override {
    queue_.drain();
    unload_programs();
  }

  const DeviceProperties& properties() const override { return properties_; }

  std::unique_ptr<Executable> prepare_tasks(Plan plan) override {
    queue_.enter();
    resolve(plan);
    return std::make_unique<CudaExecutable>(queue_, std::move(plan), architecture_);
  }

  std::vector<double> profile(const Plan& plan) override {
    Plan idle;
    idle.launch(kernel({.file = "device/cuda/idle.kernel", .name = "idle"}), 1, 0);
    queue_.enter();
    resolve(idle);
    resolve(plan);
    return time_tasks(queue_, plan.tasks(), idle.tasks().front());
  }

  std::shared_ptr<Memory> allocate_bytes(std::size_t bytes) override {
    queue_.enter();
    const std::size_t size = std::max<std::size_t>(bytes, 1);
    Address address = 0;
    const Status status = size > properties_.memory_bytes ? error_out_of_memory : driver().allocate(&address, size);
    if (status == error_out_of_memory) throw meter_.out_of_memory(properties_.name, bytes, properties_.memory_bytes);
    check(status, "allocate a buffer");
    auto memory = std::make_shared<CudaMemory>(meter_, bytes, queue_, address);
    check(driver().fill(address, 0, size, queue_.stream()), "clear a buffer");
    return memory;
  }

  std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) override {
    return std::make_unique<CudaPinnedMemory>(queue_, bytes);
  }

  std::size_t peak_allocated_bytes() const override { return meter_.peak(); }

  void write_bytes(Memory& to, const void* from, std::size_t bytes) override {
    enqueue_write(from, to, bytes);
    finish();
  }

  void queue_write(PinnedMemory& from, Memory& to, std::size_t bytes) override {
    enqueue_write(from.data(), to, bytes);
  }

  void read_bytes(const Memory& from, void* to, std::size_t bytes) override {
    finish();  // The copy would wait too, but by spinning.
    enqueue_read(from, to, bytes);
    finish();
  }

  void queue_read(const Memory& from, PinnedMemory& to, std::size_t bytes) override {
    enqueue_read(from, to.data(), bytes);
  }

  void queue_copy(const Memory& from, Memory& to, std::size_t bytes) override {
    check_copy(from, bytes);
    check_copy(to, bytes);
    if (bytes == 0) return;
    queue_.enter();
    check(driver().copy(CudaMemory::address_of(to), CudaMemory::address_of(from), bytes, queue_.stream()),
          "copy on the GPU");
  }

  std::unique_ptr<Event> mark() override { return std::make_unique<CudaEvent>(queue_); }

 private:
  std::unique_ptr<Program> build(const KernelSpec& spec) const override {
    return load_program(queue_, compiler_.compile(spec));
  }

  void enqueue_write(const void* from, Memory& to, std::size_t bytes) {
    check_copy(to, bytes);
    if (bytes == 0) return;
    queue_.enter();
    check(driver().copy_in(CudaMemory::address_of(to), from, bytes, queue_.stream()), "copy to the GPU");
  }

  void enqueue_read(const Memory& from, void* to, std::size_t bytes) {
    check_copy(from, bytes);
    if (bytes == 0) return;
    queue_.enter();
    check(driver().copy_out(to, CudaMemory::address_of(from), bytes, queue_.stream()), "copy from the GPU");
  }

  DeviceProperties properties_;
  int architecture_;
  Compiler compiler_;
  Queue queue_;
  MemoryMeter meter_;
};

}  // namespace

std::vector<DeviceListing> list_devices() {
  std::vector<DeviceListing> listings;
  for (const int device : find_devices()) {
    const DeviceProperties properties = properties_of(device);
    DeviceListing listing{properties.backend, static_cast<int>(listings.size()), properties.name,
                          properties.is_gpu,  properties.subgroup_width,         properties.memory_bytes};
    try {
      compiler_for(device);
    } catch (const Error& error) {
      listing.problem = error.what();
      listing.remedy = error.hint();
    }
    listings.push_back(std::move(listing));
  }
  return listings;
}

std::unique_ptr<Device> open_device(int index, int sharers) {
  return std::make_unique<CudaDevice>(find_devices().at(index), sharers);
}

}  // namespace octomd::cuda
