#pragma once

#include <string>
#include <vector>

#include "device/gpu/rtc.h"
#include "device/kernel.h"
#include "device/signature.h"

namespace octomd::hip {

/// What a code object says of one of its kernels.
struct KernelFacts {
  std::vector<Parameter> parameters;
  int wavefront = 0;
  int spilled_registers = 0;
};

KernelFacts facts_of(const std::string& code_object, const KernelSpec& spec);

/// hiprtc, for one architecture. It needs neither a GPU nor a driver.
class Compiler {
 public:
  /// `architecture` is such as "gfx1100" or "gfx90a:sramecc+:xnack-".
  Compiler(std::string architecture, int wavefront);

  /// With its release and architecture.
  const std::string& name() const { return name_; }

  /// Compiles the spec's file to a code object, or loads that from the disk cache. Several threads may call this at
  /// once.
  std::string compile(const KernelSpec& spec) const;

 private:
  std::string architecture_;
  int wavefront_;
  gpu::Rtc hiprtc_;
  std::string name_;
};

}  // namespace octomd::hip
