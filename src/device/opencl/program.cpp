#include "device/opencl/program.h"

#include "base/error.h"
#include "base/text.h"
#include "device/cuda/compiler.h"
#include "device/jit/binary_cache.h"
#include "device/jit/kept_kernels.h"
#include "device/jit/kernel_source.h"
#include "device/jit/shapes.h"
#include "device/opencl/memory.h"

namespace octomd::opencl {
namespace {

/// A driver need not describe the parameters of a program that it loaded as a binary.
Parameter describe_parameter(cl_kernel kernel, cl_uint index) {
  const auto space =
      query<cl_kernel_arg_address_qualifier>(cl().GetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  const auto qualifiers =
      query<cl_kernel_arg_type_qualifier>(cl().GetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
  Parameter parameter{.name = query_text(cl().GetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME)};
  if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) parameter.kind = Parameter::Kind::value;
  if (space == CL_KERNEL_ARG_ADDRESS_GLOBAL) {
    const bool is_const = (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
    parameter.kind = is_const ? Parameter::Kind::const_pointer : Parameter::Kind::pointer;
  }
  return parameter;
}

class OpenclProgram final : public Program {
 public:
  OpenclProgram(const Target& target, Owned<cl_program> program, std::optional<cuda::Cubin> twin)
      : target_(&target), program_(std::move(program)), twin_(std::move(twin)) {}

  std::unique_ptr<Entry> entry(const KernelSpec& spec) override {
    const std::string action = text("find the kernel {} in {}", spec.name, spec.file);
    auto kernel = create(action.c_str(), cl().CreateKernel, program_.get(), spec.name.c_str());
    if (target_->has_native_subgroups) {
      const std::optional<int> width = subgroup_width_of(kernel.get(), spec.group_size, *target_);
      if (width) check_subgroup_width(spec, target_->properties, *width);
    }
    return std::make_unique<OpenclEntry>(std::move(kernel),
                                         twin_ ? twin_->parameters_of(spec) : std::vector<Parameter>());
  }

 private:
  const Target* target_;
  Owned<cl_program> program_;
  std::optional<cuda::Cubin> twin_;
};

std::string flags_for(const Target& target, const KernelSpec& spec) {
  std::string flags = keeps_kernels() ? "" : "-w ";
  if (target.nvidia_architecture != 0) {
    if (keeps_kernels()) flags += "-cl-nv-verbose ";
    // The same cap as CUDA's launch bounds make. Registers are handed out in eights.
    constexpr int registers_of_a_unit = 65536, most_of_a_thread = 255;
    if (const int threads = spec.min_resident_groups * spec.group_size; threads > 0) {
      flags += text("-cl-nv-maxrregcount={} ", std::min(registers_of_a_unit / threads / 8 * 8, most_of_a_thread));
    }
  }
  return flags + target.build_flags;
}

bool link(cl_program program, const Target& target, const std::string& flags) {
  return cl().BuildProgram(program, 1, &target.id, flags.c_str(), nullptr, nullptr) == CL_SUCCESS;
}

/// Null if the driver refuses the binary.
Owned<cl_program> load(cl_context context, const Target& target, const std::string& binary, const std::string& flags) {
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  Owned<cl_program> program(cl().CreateProgramWithBinary(context, 1, &target.id, &size, &bytes, nullptr, nullptr));
  return program && link(program.get(), target, flags) ? std::move(program) : nullptr;
}

Owned<cl_program> compile(cl_context context, const Target& target, const KernelSpec& spec, const std::string& source,
                          const std::string& flags) {
  const char* characters = source.c_str();
  auto program = create("take a kernel's source", cl().CreateProgramWithSource, context, 1, &characters, nullptr);
  const bool succeeded = link(program.get(), target, flags);
  const std::string log = query_text(cl().GetProgramBuildInfo, program.get(), target.id, CL_PROGRAM_BUILD_LOG);
  keep_kernel_files(spec, "opencl", {{".cl", source}, {".log", text("{}\n{}", flags, log)}});
  if (!succeeded) {
    throw Error(ErrorKind::device, text("{} does not compile for {}:\n{}", spec.file, target.properties.name, log));
  }
  if (target.has_native_subgroups) check_subgroups_kept(spec, target.properties, log);
  return program;
}

std::string binary_of(cl_program program) {
  std::string binary(query<std::size_t>(cl().GetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  char* bytes = binary.data();
  check(cl().GetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr), "give a compiled kernel");
  return binary;
}

}  // namespace

OpenclEntry::OpenclEntry(Owned<cl_kernel> kernel, std::vector<Parameter> cuda_parameters)
    : kernel_(std::move(kernel)), cuda_parameters_(std::move(cuda_parameters)) {
  const auto count = query<cl_uint>(cl().GetKernelInfo, kernel_.get(), CL_KERNEL_NUM_ARGS);
  for (cl_uint index = 0; index < count; ++index) parameters_.push_back(describe_parameter(kernel_.get(), index));
  held_.resize(count);
}

void OpenclEntry::check(const Task& task) {
  check_arguments(task, parameters_);
  set_arguments(task);  // Only the driver knows the sizes.
  if (!cuda_parameters_.empty()) check_arguments(task, cuda_parameters_);
}

// A new buffer may get the handle of one that is gone, but not its owner, which the weak pointer keeps.
bool OpenclEntry::HeldArgument::equals(const Argument& argument) const {
  return !memory.owner_before(argument.memory) && !argument.memory.owner_before(memory) && value == argument.value;
}

void OpenclEntry::set_arguments(const Task& task) {
  for (cl_uint index = 0; index < task.arguments.size(); ++index) {
    const Argument& argument = task.arguments[index];
    std::optional<HeldArgument>& held = held_[index];
    if (held && held->equals(argument)) continue;
    held.reset();
    cl_mem buffer = argument.memory ? OpenclMemory::handle_of(*argument.memory) : nullptr;
    const cl_int status = argument.access == Access::value
                              ? cl().SetKernelArg(kernel_.get(), index, argument.value.size(), argument.value.data())
                              : cl().SetKernelArg(kernel_.get(), index, sizeof(cl_mem), &buffer);
    if (status == CL_INVALID_ARG_SIZE) {
      throw argument_error(task, index, parameters_[index],
                           text("has {} bytes, which is not the size of its type", argument.value.size()));
    }
    opencl::check(status, "set a kernel's argument");
    held = {argument.memory, argument.value};
  }
}

void OpenclEntry::enqueue(cl_command_queue queue, const Task& task, cl_event awaited, cl_event* event) {
  set_arguments(task);
  const KernelSpec& spec = task.kernel->spec();
  const std::size_t group_size = spec.group_size;
  const std::size_t items = group_size * task.groups;
  const cl_int status =
      cl().EnqueueNDRangeKernel(queue, kernel_.get(), 1, nullptr, &items, &group_size, awaited != nullptr ? 1 : 0,
                                awaited != nullptr ? &awaited : nullptr, event);
  if (status != CL_SUCCESS) opencl::check(status, text("launch {} in {}", spec.name, spec.file).c_str());
}

std::unique_ptr<Program> build_program(cl_context context, const Target& target, const KernelSpec& spec) {
  const std::string source = kernel_source(spec, "opencl", target.properties.subgroup_width);
  const std::string flags = flags_for(target, spec);
  const std::string recipe = text("{}\n{}\n{}\n{}", target.properties.name, target.properties.toolchain, flags, source);
  const BinaryCache cache;

  Owned<cl_program> program;
  if (const auto binary = keeps_kernels() ? std::nullopt : cache.load(recipe)) {
    program = load(context, target, *binary, flags);
  }
  if (!program) {
    program = compile(context, target, spec, source, flags);
    cache.store(recipe, binary_of(program.get()));
  }
  return std::make_unique<OpenclProgram>(target, std::move(program), cuda::compile_as_check(spec));
}

}  // namespace octomd::opencl
