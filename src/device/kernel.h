#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <string>
#include <variant>

namespace octomd {

/// The constants that specialise a kernel. Each becomes a macro: an int, or a float literal that keeps every bit.
class KernelOptions {
 public:
  using Value = std::variant<std::int64_t, float>;

  template <std::integral T>
  KernelOptions& set(const std::string& name, T value) {
    values_[name] = static_cast<std::int64_t>(value);
    return *this;
  }
  KernelOptions& set(const std::string& name, double value) {
    values_[name] = static_cast<float>(value);
    return *this;
  }
  /// Those that are set already stay as they are.
  KernelOptions& add(const KernelOptions& more) {
    values_.insert(more.values_.begin(), more.values_.end());
    return *this;
  }

  const std::map<std::string, Value>& values() const { return values_; }

 private:
  std::map<std::string, Value> values_;
};

/// Kernels that differ only in `name` share one build.
struct KernelSpec {
  std::string file;  ///< Below src/, such as "pairs/prune.kernel".
  std::string name;
  KernelOptions options;
  int group_size = 1;           ///< GROUP_SIZE in the kernel.
  int min_resident_groups = 0;  ///< Caps the registers so that this many groups fit one compute unit; 0 for no cap.
  int large_local_bytes = 0;    ///< The size of the kernel's LARGE_LOCAL_ARRAY.
};

/// A kernel of a device, which owns it. It is built when a plan that holds it first runs.
class Kernel {
 public:
  explicit Kernel(KernelSpec spec) : spec_(std::move(spec)) {}
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  virtual ~Kernel() = default;

  const KernelSpec& spec() const { return spec_; }

 private:
  KernelSpec spec_;
};

}  // namespace octomd
