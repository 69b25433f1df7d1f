#include "device/cuda/cuda_device.h"

#include <utility>

#include "device/cuda/generation.h"
#include "device/cuda/graph.h"
#include "device/cuda/program.h"
#include "device/gpu/gpu_device.h"
#include "device/gpu/launch.h"
#include "device/jit/binary_cache.h"
#include "device/listing.h"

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

Compiler compiler_for(int device) {
  const int architecture = architecture_of(device);
  if (architecture < oldest_architecture) {
    throw Error(ErrorKind::device,
                text("it is sm_{}, and octomd needs sm_{} or later", architecture, oldest_architecture));
  }
  return {architecture, driver().version_number() / 1000};
}

DeviceProperties properties_of(int device) {
  return {.backend = "cuda",
          .name = driver().name_of(device),
          .is_gpu = true,
          .compute_units = attribute(device, DeviceAttribute::multiprocessor_count),
          .subgroup_width = warp_size,
          .independent_subgroups = true,
          .max_group_size = attribute(device, DeviceAttribute::max_threads_per_block),
          .local_bytes = attribute(device, DeviceAttribute::shared_bytes_per_block),
          .large_local_bytes = attribute(device, DeviceAttribute::shared_bytes_per_block_opt_in),
          .memory_bytes = driver().memory_of(device),
          .groups_per_unit = attribute(device, DeviceAttribute::blocks_per_multiprocessor),
          .local_bytes_per_unit = carved_out_bytes(attribute(device, DeviceAttribute::shared_bytes_per_multiprocessor)),
          .local_bytes_per_group = attribute(device, DeviceAttribute::reserved_shared_bytes_per_block),
          .has_half_pairs = has_half_pairs(architecture_of(device)),
          .has_graphs = true,
          .has_device_fence = true};
}

/// The driver tells only which CUDA it serves. Its release is in the name of its file.
std::string card_of(int device) {
  std::array<char, 16> uuid{};
  check(driver().device_uuid(&uuid, device), "identify the GPU");
  return text("{} {}", digest({uuid.data(), uuid.size()}), driver().library.full_name());
}

/// The driver's handles.
std::vector<int> find_devices() {
  const Status status = driver().init(0);
  if (status == error_stub_library) {
    throw Error(ErrorKind::device, "libcuda.so.1 is the toolkit's stub, not a driver",
                "take the stubs folder out of LD_LIBRARY_PATH");
  }
  int count = 0;
  if (status != gpu::error_no_device) {
    check(status, "start", "check that nvidia-smi lists the GPU; a driver that was just updated needs a reboot");
    check(driver().device_count(&count), "count the GPUs");
  }
  if (count == 0) gpu::throw_no_gpu("the NVIDIA driver", {"CUDA_VISIBLE_DEVICES"}, "check that nvidia-smi lists one");
  std::vector<int> devices(count);
  for (int index = 0; index < count; ++index) check(driver().device_get(&devices[index], index), "find a GPU");
  return devices;
}

class PrimaryContext final : public gpu::Context {
 public:
  explicit PrimaryContext(int device) : device_(device) {
    check(driver().context_retain(&context_, device), "open the GPU");
  }
  ~PrimaryContext() override { driver().context_release(device_); }

  void enter() const override { driver().context_set(context_); }
  cuda::Context* handle() const { return context_; }

 private:
  int device_;
  cuda::Context* context_ = nullptr;
};

class CudaExecutable final : public Executable {
 public:
  CudaExecutable(const gpu::Queue& queue, Plan plan, int architecture)
      : queue_(&queue), plan_(std::move(plan)), architecture_(architecture) {}
  ~CudaExecutable() override { queue_->enter(); }

  // A graph costs more to build than one run saves, so it is for a plan that is replayed.
  void run() override {
    queue_->enter();
    if (std::exchange(has_run_, true)) expect_replays();
    if (graph_) {
      check(driver().graph_launch(graph_.get(), queue_->stream()), "launch a graph");
    } else {
      for (const Task& task : plan_.tasks()) gpu::Launch(task).enqueue(driver(), queue_->stream());
    }
  }

  void expect_replays() override {
    constexpr std::size_t fewest_tasks_for_a_graph = 3;
    if (graph_ || plan_.tasks().size() < fewest_tasks_for_a_graph) return;
    queue_->enter();
    // The first launch uploads it. With driver 580, cuGraphUpload can hang a GPU that other processes use too.
    graph_ = build_graph(plan_, architecture_);
  }

 private:
  const gpu::Queue* queue_;
  Plan plan_;
  int architecture_;
  bool has_run_ = false;
  Owned<GraphInstance> graph_;
};

class JointGraph final : public Executable {
 public:
  JointGraph(const gpu::Queue& queue, Owned<GraphInstance> graph) : queue_(&queue), graph_(std::move(graph)) {}
  ~JointGraph() override { queue_->enter(); }

  void run() override {
    queue_->enter();
    check(driver().graph_launch(graph_.get(), queue_->stream()), "launch a graph on several GPUs");
  }

 private:
  const gpu::Queue* queue_;
  Owned<GraphInstance> graph_;
};

class CudaDevice final : public gpu::GpuDevice {
 public:
  CudaDevice(int device, DeviceProperties properties, Compiler compiler)
      : GpuDevice(std::move(properties), driver(), std::make_unique<PrimaryContext>(device)),
        device_(device),
        architecture_(architecture_of(device)),
        compiler_(std::move(compiler)) {}

  std::optional<NativeDevice> native() const override { return NativeDevice{2, device_, queue().stream()}; }

  bool reach(const Device& other) override {
    const auto* peer = dynamic_cast<const CudaDevice*>(&other);
    if (peer == nullptr || peer->architecture_ != architecture_) return false;
    if (peer->device_ == device_) return true;
    int can = 0;
    check(driver().can_access_peer(&can, device_, peer->device_), "tell whether one GPU reaches another");
    if (can == 0) return false;
    const PrimaryContext there(peer->device_);
    queue().enter();
    const Status status = driver().enable_peer_access(there.handle(), 0);
    return status == gpu::success || status == error_peer_access_is_enabled;
  }

  std::unique_ptr<Executable> prepare_joint(std::span<const JointTask> tasks) override {
    queue().enter();
    return std::make_unique<JointGraph>(queue(), build_graph(tasks, architecture_));
  }

 private:
  std::unique_ptr<Executable> prepare_tasks(Plan plan) override {
    queue().enter();
    resolve(plan);
    return std::make_unique<CudaExecutable>(queue(), std::move(plan), architecture_);
  }

  std::unique_ptr<Program> build(const KernelSpec& spec) const override {
    queue().enter();
    return load_program(device_, compiler_.compile(spec));
  }

  int device_, architecture_;
  Compiler compiler_;
};

}  // namespace

std::vector<DeviceListing> list_devices() {
  std::vector<DeviceListing> listings;
  for (const int device : find_devices()) {
    listings.push_back(listing_of(properties_of(device), static_cast<int>(listings.size()), card_of(device)));
    note_problem(listings.back(), [device] { compiler_for(device); });
  }
  return listings;
}

std::unique_ptr<Device> open_device(int index, int sharers) {
  const int device = find_devices().at(index);
  Compiler compiler = compiler_for(device);
  DeviceProperties properties = properties_of(device);
  properties.sharers = sharers;
  properties.has_vector_atomics = compiler.has_vector_atomics();
  properties.toolchain = text("CUDA {}, {}", driver().version_number(), compiler.name());
  if (acts_as_sm_80()) properties.toolchain += ", as sm_80";
  return std::make_unique<CudaDevice>(device, std::move(properties), std::move(compiler));
}

}  // namespace octomd::cuda
