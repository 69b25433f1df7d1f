#pragma once

#include <optional>
#include <string>
#include <vector>

#include "device/gpu/rtc.h"
#include "device/kernel.h"
#include "device/signature.h"

namespace octomd::cuda {

constexpr int warp_size = 32;

/// A kernel file as machine code.
struct Cubin {
  std::string image;
  std::string signatures;  ///< The head of each kernel, in PTX.
  std::string log;         ///< The compiler's, unless it is from the cache.

  std::vector<Parameter> parameters_of(const KernelSpec& spec) const;
};

/// NVRTC, for one architecture. It needs neither a GPU nor a driver.
class Compiler {
 public:
  /// `architecture` is such as 90. A driver runs the code of its own major CUDA version and of older ones.
  Compiler(int architecture, int driver_major_version);

  /// With its version.
  std::string name() const;

  bool has_vector_atomics() const;

  /// Compiles the spec's file, or loads it from the disk cache. Several threads may call this at once.
  Cubin compile(const KernelSpec& asked) const;

 private:
  int architecture_;
  gpu::Rtc nvrtc_;
};

/// Compiles for each architecture in OCTOMD_CHECK_CUDA, with groups of whole warps, and returns the last result.
std::optional<Cubin> compile_as_check(KernelSpec spec);

}  // namespace octomd::cuda
