#include "device/cuda/compiler.h"

#include <algorithm>
#include <sstream>

#include "base/error.h"
#include "base/text.h"
#include "device/cuda/generation.h"
#include "device/cuda/nvrtc.h"
#include "device/environment.h"
#include "device/jit/binary_cache.h"
#include "device/jit/kept_kernels.h"
#include "device/jit/kernel_source.h"

namespace octomd::cuda {
namespace {

constexpr int newest_major_version = 13;

std::vector<int> usable_major_versions(int architecture, int driver_major_version) {
  constexpr int oldest_architecture_of_newest = 75;
  if (driver_major_version < newest_major_version || architecture < oldest_architecture_of_newest) return {12};
  return {newest_major_version, 12};
}

/// Each ".entry name(parameters)".
std::string signatures_in(const std::string& ptx) {
  std::string signatures;
  for (std::size_t start = ptx.find(".entry "); start != std::string::npos; start = ptx.find(".entry ", start + 1)) {
    signatures.append(ptx, start, ptx.find(')', start) + 1 - start);
  }
  return signatures;
}

/// Of a declaration such as ".param .u32 name" or ".param .align 4 .b8 name[12]".
std::size_t parameter_bytes(const std::string& declaration) {
  if (const std::size_t bracket = declaration.find('['); bracket != std::string::npos) {
    return std::stoul(declaration.substr(bracket + 1));
  }
  return std::stoul(declaration.substr(declaration.find_first_of("123456789"))) / 8;
}

}  // namespace

std::vector<Parameter> Cubin::parameters_of(const KernelSpec& spec) const {
  const std::string head = text(".entry {}(", spec.name);
  const std::size_t start = signatures.find(head);
  if (start == std::string::npos) throw Error(ErrorKind::device, text("{} has no kernel {}", spec.file, spec.name));

  const std::size_t first = start + head.size();
  std::istringstream list(signatures.substr(first, signatures.find(')', first) - first));
  std::vector<Parameter> parameters;
  for (std::string declaration; std::getline(list >> std::ws, declaration, ',');) {
    parameters.push_back({.bytes = parameter_bytes(declaration)});
  }
  return parameters;
}

Compiler::Compiler(int architecture, int driver_major_version)
    : architecture_(architecture),
      nvrtc_(load_nvrtc(architecture, usable_major_versions(architecture, driver_major_version))) {}

std::string Compiler::name() const { return "NVRTC " + nvrtc_.version(); }

bool Compiler::has_vector_atomics() const {
  // NVRTC 12.0 knows sm_90, but not its atomic sums of vectors.
  return cuda::has_vector_atomics(architecture_) && !acts_as_sm_80() && nvrtc_.version() != "12.0";
}

Cubin Compiler::compile(const KernelSpec& asked) const {
  KernelSpec spec = asked;
  // On sm_70 the pair kernel spills unless each thread has 128 registers.
  if (architecture_ < 75) spec.min_resident_groups = std::min(spec.min_resident_groups, 512 / spec.group_size);
  const std::string source = text("#define AS_SM_80 {:d}\n#define VECTOR_ATOMICS {:d}\n{}", acts_as_sm_80(),
                                  has_vector_atomics(), kernel_source(spec, "cuda", warp_size));
  const std::vector<std::string> flags = {text("--gpu-architecture=sm_{}", architecture_), "--std=c++17", "--ftz=true",
                                          "--generate-line-info", "--ptxas-options=-v"};
  std::string recipe = text("{}\n{}", name(), source);
  for (const std::string& flag : flags) recipe += flag;

  const BinaryCache cache;
  if (const auto entry = keeps_kernels() ? std::nullopt : cache.load(recipe)) {
    const std::size_t split = entry->find('\0');
    return {entry->substr(split + 1), entry->substr(0, split)};
  }

  const gpu::Rtc::Output output = nvrtc_.compile(source, flags, {"CUBIN", "PTX"});
  const std::string &image = output.products[0], &ptx = output.products[1];
  keep_kernel_files(spec, text("sm_{}", architecture_), {{".cu", source}, {".cubin", image}, {".log", output.log}});
  if (!output.succeeded) {
    throw Error(ErrorKind::device,
                text("{} does not compile for CUDA sm_{}:\n{}", spec.file, architecture_, output.log));
  }
  Cubin cubin{image, signatures_in(ptx), output.log};
  cache.store(recipe, cubin.signatures + '\0' + cubin.image);
  return cubin;
}

std::optional<Cubin> compile_as_check(KernelSpec spec) {
  spec.group_size = (spec.group_size + warp_size - 1) / warp_size * warp_size;
  std::optional<Cubin> cubin;
  for (const std::string& name : environment_list("OCTOMD_CHECK_CUDA")) {
    int architecture = 0;
    if (!name.starts_with("sm_") || !(std::istringstream(name.substr(3)) >> architecture)) {
      throw Error(ErrorKind::usage, text("OCTOMD_CHECK_CUDA names '{}'", name),
                  "list architectures, as in sm_75,sm_90");
    }
    cubin = Compiler(architecture, newest_major_version).compile(spec);
  }
  return cubin;
}

}  // namespace octomd::cuda
