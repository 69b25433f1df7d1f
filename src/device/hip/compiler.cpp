#include "device/hip/compiler.h"

#include "base/text.h"
#include "device/hip/rocm.h"
#include "device/jit/binary_cache.h"
#include "device/jit/kept_kernels.h"
#include "device/jit/kernel_source.h"

namespace octomd::hip {
namespace {

/// As MessagePack writes a string of up to 255 bytes.
std::string packed(const std::string& string) {
  constexpr std::size_t longest_short = 31;
  if (string.size() <= longest_short) return static_cast<char>(0xa0 + string.size()) + string;
  return '\xd9' + (static_cast<char>(string.size()) + string);
}

/// Drops all up to the key's value. Returns false if there is no such key.
bool skip_to(std::string_view& metadata, const std::string& key) {
  const std::size_t at = metadata.find(packed(key));
  if (at != std::string_view::npos) metadata.remove_prefix(at + 1 + key.size());
  return at != std::string_view::npos;
}

/// The number below 65,536 that the metadata starts with.
int first_number(std::string_view metadata) {
  const auto byte = [metadata](int index) { return static_cast<unsigned char>(metadata.at(index)); };
  constexpr int one_byte_follows = 0xcc, two_bytes_follow = 0xcd;
  if (byte(0) == two_bytes_follow) return byte(1) << 8 | byte(2);
  return byte(0) == one_byte_follows ? byte(1) : byte(0);
}

}  // namespace

// The metadata has a MessagePack map for each kernel, and one for each of its arguments, all with their keys sorted.
KernelFacts facts_of(const std::string& code_object, const KernelSpec& spec) {
  const std::size_t symbol = code_object.find(packed(".symbol") + packed(spec.name + ".kd"));
  const std::size_t start = code_object.rfind(packed(".args"), symbol);
  if (symbol == std::string::npos || start == std::string::npos) {
    throw Error(ErrorKind::device, text("{} has no kernel {}", spec.file, spec.name));
  }

  KernelFacts facts;
  std::string_view arguments = std::string_view(code_object).substr(start, symbol - start);
  while (skip_to(arguments, ".size")) {
    const std::size_t bytes = first_number(arguments);
    // The compiler appends arguments of its own.
    if (skip_to(arguments, ".value_kind") && arguments.substr(1).starts_with("hidden_")) break;
    facts.parameters.push_back({.bytes = bytes});
  }
  std::string_view rest = std::string_view(code_object).substr(symbol);
  if (skip_to(rest, ".vgpr_spill_count")) facts.spilled_registers = first_number(rest);
  if (skip_to(rest, ".wavefront_size")) facts.wavefront = first_number(rest);
  return facts;
}

// hiprtcVersion gives the same for all releases, so the name of the file stands for it.
Compiler::Compiler(std::string architecture, int wavefront)
    : architecture_(std::move(architecture)),
      wavefront_(wavefront),
      hiprtc_(load_from_rocm("hiprtc", "HIP's run-time compiler hiprtc"), "hiprtc"),
      name_(text("{} for {}", hiprtc_.library().full_name(), architecture_)) {}

std::string Compiler::compile(const KernelSpec& spec) const {
  const std::string source = kernel_source(spec, "hip", wavefront_);
  // Native float atomics are "unsafe" only in memory that the host shares, which no kernel is given.
  const std::vector<std::string> flags = {
      "--offload-arch=" + architecture_, "-std=c++17",          "-O3", "-munsafe-fp-atomics",
      "-fgpu-flush-denormals-to-zero",   "-Wno-c++11-narrowing"};
  std::string recipe = text("{}\n{}", name_, source);
  for (const std::string& flag : flags) recipe += flag;

  const BinaryCache cache;
  if (auto code_object = keeps_kernels() ? std::nullopt : cache.load(recipe)) return std::move(*code_object);

  const gpu::Rtc::Output output = hiprtc_.compile(source, flags, {"Code"});
  const std::string& code_object = output.products.front();
  keep_kernel_files(spec, architecture_.substr(0, architecture_.find(':')),
                    {{".hip", source}, {".hsaco", code_object}, {".log", output.log}});
  if (!output.succeeded) {
    throw Error(ErrorKind::device, text("{} does not compile for HIP {}:\n{}", spec.file, architecture_, output.log));
  }
  cache.store(recipe, code_object);
  return code_object;
}

}  // namespace octomd::hip
