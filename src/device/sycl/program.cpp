#include "device/sycl/program.h"

#include "device/jit/binary_cache.h"
#include "device/jit/kept_kernels.h"
#include "device/jit/kernel_source.h"
#include "device/jit/shapes.h"
#include "device/signature.h"
#include "device/sycl/memory.h"

namespace octomd::sycl {
namespace {

struct SyclEntry final : Entry {
  // SYCL tells only how many parameters there are. The driver checks their sizes at the launch.
  void check(const Task& task) override { check_arguments(task, std::vector<Parameter>(parameter_count)); }

  Owned kernel;
  int parameter_count = 0;
};

class SyclProgram final : public Program {
 public:
  SyclProgram(sycl_plugin::Object* queue, const DeviceProperties& device, Owned program)
      : queue_(queue), device_(&device), program_(std::move(program)) {}

  std::unique_ptr<Entry> entry(const KernelSpec& spec) override {
    auto entry = std::make_unique<SyclEntry>();
    sycl_plugin::KernelFacts facts{};
    entry->kernel = create(text("find the kernel {} in {}", spec.name, spec.file), plugin().find_kernel, queue_,
                           program_.get(), spec.name.c_str(), &facts);
    if (facts.subgroup_width > 0) check_subgroup_width(spec, *device_, facts.subgroup_width);
    entry->parameter_count = facts.parameter_count;
    return entry;
  }

 private:
  sycl_plugin::Object* queue_;
  const DeviceProperties* device_;
  Owned program_;
};

std::string compile(sycl_plugin::Object* queue, const DeviceProperties& device, const KernelSpec& spec,
                    const std::string& source, const std::string& flags) {
  sycl_plugin::Compiled compiled{};
  const sycl_plugin::Failure failure = plugin().compile(queue, source.c_str(), flags.c_str(), &compiled);
  keep_kernel_files(spec, "sycl", {{".cpp", source}, {".log", failure != nullptr ? failure : compiled.log}});
  if (failure != nullptr) {
    throw Error(ErrorKind::device, text("{} does not compile for {}:\n{}", spec.file, device.name, failure));
  }
  check_subgroups_kept(spec, device, compiled.log);
  return {compiled.binary, compiled.bytes};
}

std::string source_of(const KernelSpec& spec, const DeviceProperties& device) {
  // The dialect opens a namespace.
  std::string source =
      text("#define ON_GPU {:d}\n{}}}\n", device.is_gpu, kernel_source(spec, "sycl", device.subgroup_width));
  // SYCL takes a struct as an argument only if it has a tag.
  constexpr std::string_view untagged = "typedef struct {";
  for (std::size_t at = source.find(untagged); at != std::string::npos; at = source.find(untagged, at)) {
    source.replace(at, untagged.size(), text("typedef struct Tag{} {{", at));
  }
  return source;
}

}  // namespace

std::unique_ptr<Program> build_program(sycl_plugin::Object* queue, const DeviceProperties& device,
                                       const KernelSpec& spec, const std::string& flags) {
  const std::string source = source_of(spec, device);
  const std::string recipe = text("{}\n{}\n{}", device.name, device.toolchain, source);
  const BinaryCache cache;
  std::optional<std::string> binary = keeps_kernels() ? std::nullopt : cache.load(recipe);
  if (!binary) {
    binary = compile(queue, device, spec, source, flags);
    cache.store(recipe, *binary);
  }
  return std::make_unique<SyclProgram>(
      queue, device, create("load " + spec.file, plugin().load, queue, binary->data(), binary->size()));
}

void launch(sycl_plugin::Object* queue, const Task& task, double* seconds) {
  std::vector<sycl_plugin::KernelArgument> arguments;
  arguments.reserve(task.arguments.size());
  for (const Argument& argument : task.arguments) {
    const void* address = argument.memory ? SyclMemory::address_of(*argument.memory) : nullptr;
    arguments.push_back({argument.access == Access::value ? argument.value.data() : address, argument.value.size()});
  }
  const KernelSpec& spec = task.kernel->spec();
  const sycl_plugin::Failure failure =
      plugin().launch(queue, static_cast<SyclEntry&>(JitDevice::entry_of(task)).kernel.get(), task.groups,
                      spec.group_size, arguments.data(), static_cast<int>(arguments.size()), seconds);
  if (failure != nullptr) check(failure, text("launch {} in {}", spec.name, spec.file));
}

}  // namespace octomd::sycl
