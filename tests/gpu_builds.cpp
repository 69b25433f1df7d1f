// Builds every kernel file for GPUs that need not be there, and leaves sources and logs in OCTOMD_KEEP_KERNELS. With an
// argument such as sm_86 it uses NVRTC, and with one such as gfx90a hiprtc. It then fails if a pair kernel spills, or
// if too few of the row kernel's warps fit a multiprocessor. Without one, it only writes OpenCL sources for AMD's GPUs.
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <regex>
#include <set>
#include <span>

#include "base/text.h"
#include "device/cpu/compiled_file.h"
#include "device/cpu/memory.h"
#include "device/cuda/compiler.h"
#include "device/hip/compiler.h"
#include "device/hip/runtime.h"
#include "device/jit/jit_device.h"
#include "device/jit/kept_kernels.h"
#include "device/jit/kernel_source.h"
#include "device/jit/shapes.h"
#include "device/source_file.h"
#include "engine/simulation.h"
#include "formats/tpr.h"
#include "nvidia_limits.h"

namespace octomd {
namespace {

struct Idle final : Program, Entry, Executable, Event {
  std::unique_ptr<Entry> entry(const KernelSpec& /*spec*/) override { return std::make_unique<Idle>(); }
  void check(const Task& /*task*/) override {}
  void run() override {}
  void wait() override {}
};

constexpr int lj_types = 45;

const NvidiaLimits& limits_of(const std::string& architecture) {
  const auto* limits = std::ranges::find(nvidia_limits, std::stoi(architecture), &NvidiaLimits::architecture);
  if (limits == nvidia_limits.end())
    throw Error(ErrorKind::usage, text("the limits of sm_{} are unknown", architecture));
  return *limits;
}

void build_with_nvrtc(const KernelSpec& spec, const NvidiaLimits& limits) {
  constexpr int newest_driver = 13;
  const int fewest_warps = limits.architecture < 75 ? 16 : 20;
  const std::string log = cuda::Compiler(limits.architecture, newest_driver).compile(spec).log;
  if (!spec.name.starts_with("pair_")) return;
  const auto reported = [&](const std::string& what) {
    std::smatch match;
    if (std::regex_search(log, match, std::regex("(\\d+) " + what))) return std::stoi(match[1]);
    throw Error(ErrorKind::device, text("NVRTC does not tell the {} of {}", what, spec.name));
  };
  const std::string name = text("sm_{}: {}", limits.architecture, spec.name);
  if (reported("bytes spill stores") > 0) throw Error(ErrorKind::device, name + " spills");
  if (spec.name != "pair_rows" || spec.options.values().at("OPT_VIRIAL") != KernelOptions::Value(0)) return;
  const int registers = reported("registers");
  const int warps = limits.resident_warps(spec.group_size, registers, reported("bytes smem") + spec.large_local_bytes);
  std::cout << text("{} keeps {} warps of {} registers with {} LJ types\n", name, warps, registers, lj_types);
  if (warps < fewest_warps) throw Error(ErrorKind::device, text("{} must keep {} warps", name, fewest_warps));
}

void build_with_hiprtc(const KernelSpec& spec, const DeviceProperties& gpu) {
  const std::string code_object = hip::Compiler(gpu.name, gpu.subgroup_width).compile(spec);
  if (!spec.file.starts_with("forces/nonbonded/")) return;
  const hip::KernelFacts facts = hip::facts_of(code_object, spec);
  check_subgroup_width(spec, gpu, facts.wavefront);
  if (facts.spilled_registers > 0) throw Error(ErrorKind::device, text("{} spills on {}", spec.name, gpu.name));
}

/// It builds the kernels that a run asks for and runs none, so all that is read from it is zero.
class AbsentGpu final : public JitDevice {
 public:
  explicit AbsentGpu(DeviceProperties properties) : properties_(std::move(properties)) {}

  bool has_built(const std::string& file) const { return files_.contains(file); }

  const DeviceProperties& properties() const override { return properties_; }
  std::vector<double> profile(const Plan& plan) override { return std::vector<double>(plan.tasks().size()); }
  std::shared_ptr<Memory> allocate_bytes(std::size_t bytes) override { return std::make_shared<Memory>(bytes); }
  std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) override {
    return std::make_unique<cpu::HostArray>(bytes);
  }
  void write_bytes(Memory& /*to*/, const void* /*from*/, std::size_t /*bytes*/) override {}
  void read_bytes(const Memory& /*from*/, void* to, std::size_t bytes) override { std::memset(to, 0, bytes); }
  void queue_copy(const Memory& /*from*/, Memory& /*to*/, std::size_t /*bytes*/) override {}
  void queue_read(const Memory& /*from*/, PinnedMemory& /*to*/, std::size_t /*bytes*/) override {}
  void queue_write(PinnedMemory& /*from*/, Memory& /*to*/, std::size_t /*bytes*/) override {}
  std::unique_ptr<Event> mark() override { return std::make_unique<Idle>(); }

 private:
  /// Of a pair kernel every variant is built, and of another file the first.
  std::unique_ptr<Executable> prepare_tasks(Plan plan) override {
    Plan wanted;
    for (const Task& task : plan.tasks()) {
      const std::string& file = task.kernel->spec().file;
      const bool is_new = files_.insert(file).second;
      if (is_new || file.starts_with("forces/nonbonded/")) wanted.launch(*task.kernel, 1);
    }
    resolve(wanted);
    return std::make_unique<Idle>();
  }

  std::unique_ptr<Program> build(const KernelSpec& spec) const override {
    if (properties_.backend == "cuda") {
      build_with_nvrtc(spec, limits_of(properties_.name));
    } else if (properties_.backend == "hip") {
      build_with_hiprtc(spec, properties_);
    } else {
      keep_kernel_files(spec, properties_.name, {{".cl", kernel_source(spec, "opencl", properties_.subgroup_width)}});
    }
    return std::make_unique<Idle>();
  }

  DeviceProperties properties_;
  std::set<std::string> files_;
};

DeviceProperties amd_gpu(const char* architecture, std::size_t wavefront) {
  DeviceProperties properties{.backend = "opencl", .name = architecture, .is_gpu = true, .compute_units = 80};
  choose_shapes(properties, {{wavefront}, 256, 64 << 10});
  return properties;
}

DeviceProperties hip_gpu(const std::string& architecture) {
  return {.backend = "hip",
          .name = architecture,
          .is_gpu = true,
          .compute_units = 80,
          .subgroup_width = architecture.starts_with("gfx9") ? 64 : 32,
          .independent_subgroups = true,
          .max_group_size = 1024,
          .local_bytes = 64 << 10,
          .large_local_bytes = 64 << 10};
}

/// Steps with and without energies, on each pair kernel.
void plan_runs(Device& device, const TprFile& input, bool tune_pme) {
  for (const PairKernel kernel : {PairKernel::rows, PairKernel::tiles}) {
    Simulation(device, input.system, input.params, input.state, {.tune_pme = tune_pme, .pair_kernel = kernel}, {})
        .run_until(20);
  }
}

/// For a file that the runs have not reached. Options are tested by `if`, so any values show that all of it compiles.
KernelSpec spec_with_ones(const SourceFile& file) {
  if (file.compiled == nullptr) throw Error(ErrorKind::device, text("no run reaches {}: add one", file.path));
  KernelSpec spec{.file = file.path, .group_size = 128};
  for (const cpu::CompiledOption* option = file.compiled->options; option->name != nullptr; ++option) {
    option->is_float ? spec.options.set(option->name, 1.0) : spec.options.set(option->name, 1);
  }
  return spec;
}

/// As many as a protein with a ligand has. One of them stands for atoms without LJ.
void give_many_types(System& system) {
  system.lj_type_count = lj_types;
  system.lj_table.clear();
  for (int pair = 0; pair < lj_types * lj_types; ++pair) {
    const int product = pair / lj_types * (pair % lj_types);
    system.lj_table.push_back({1e-6 * product, 1e-9 * product});
  }
  int next = 0;
  for (MoleculeType& type : system.molecule_types) {
    for (Atom& atom : type.atoms) atom.a.lj_type = atom.b.lj_type = next++ % lj_types;
  }
  if (next < lj_types) throw Error(ErrorKind::usage, "the demo has too few atoms for so many types");
}

void build_all(AbsentGpu device, TprFile input) {
  give_many_types(input.system);
  plan_runs(device, input, true);

  // As CHARMM asks, and then on a grid whose planes are too large for local memory.
  input.params.nonbonded.lj_modifier = LjModifier::force_switch;
  input.params.nonbonded.lj_switch = 0.7;
  Simulation(device, input.system, input.params, input.state, {.pair_kernel = PairKernel::rows}, {}).run_until(20);
  input.params.pme.grid = {24, 192, 192};
  plan_runs(device, input, false);

  // The CPU has its own code for perturbed pairs, so their options are known only to a run.
  input.system.molecule_types[0].atoms[0].b.charge = 0;
  input.params.free_energy = {.initial_lambda = 0.5};
  Simulation(device, input.system, input.params, input.state, {.pair_kernel = PairKernel::rows}, {}).run_until(1);

  Plan rest;
  const auto [first, count] = kernel_sources();
  for (const SourceFile& file : std::span(first, count)) {
    if (std::string_view(file.path).ends_with(".kernel") && !device.has_built(file.path)) {
      rest.launch(device.kernel(spec_with_ones(file)), 1);
    }
  }
  device.run(rest);
}

}  // namespace
}  // namespace octomd

int main(int argc, char** argv) try {
  using namespace octomd;
  const TprFile input = read_tpr("examples/demo.tpr");
  if (argc > 1 && std::string_view(argv[1]).starts_with("sm_")) {
    if (!keeps_kernels()) throw Error(ErrorKind::usage, "set OCTOMD_KEEP_KERNELS, since cached kernels have no log");
    DeviceProperties gpu = limits_of(argv[1] + 3).properties();
    build_all(AbsentGpu(gpu), input);
    if (!gpu.has_vector_atomics) return EXIT_SUCCESS;
    // The rows of a system that does not fill the GPU have another shape.
    gpu.compute_units = 100;
    AbsentGpu large(gpu);
    TprFile typed = input;
    give_many_types(typed.system);
    Simulation(large, typed.system, typed.params, typed.state, {.pair_kernel = PairKernel::rows}, {}).run_until(20);
    return EXIT_SUCCESS;
  }
  if (argc > 1) {
    hip::runtime();  // The real library must have every function that we ask for.
    build_all(AbsentGpu(hip_gpu(argv[1])), input);
    return EXIT_SUCCESS;
  }
  for (const DeviceProperties& gpu : {amd_gpu("gfx90a", 64), amd_gpu("gfx1100", 32)}) {
    build_all(AbsentGpu(gpu), input);
  }
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
