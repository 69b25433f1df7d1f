#pragma once

#include <tuple>

#include "device/kernel.h"

namespace octomd {

/// Specs are equivalent under this if one build serves both.
struct BuildOrder {
  static auto key(const KernelSpec& spec) {
    return std::tie(spec.file, spec.group_size, spec.min_resident_groups, spec.options.values());
  }
  bool operator()(const KernelSpec& a, const KernelSpec& b) const { return key(a) < key(b); }
};

struct KernelOrder {
  bool operator()(const KernelSpec& a, const KernelSpec& b) const {
    if (a.name != b.name) return a.name < b.name;
    if (a.large_local_bytes != b.large_local_bytes) return a.large_local_bytes < b.large_local_bytes;
    return BuildOrder()(a, b);
  }
};

}  // namespace octomd
