#pragma once

#include <memory>
#include <string>
#include <type_traits>

#include "device/cpu/cpu_kernel.h"
#include "device/device.h"

// Tasks written in C++, for the loops that the CPU must run differently from a GPU.
namespace octomd::cpu {

namespace detail {

template <typename Function, typename... Parameters>
std::unique_ptr<Kernel> make_kernel(std::string name, Function function,
                                    void (Function::* /*unused*/)(const Work&, Parameters...) const) {
  using Call = Signature<std::decay_t<Parameters>...>;
  auto body = [function = std::move(function)](const Work& work, void* const* arguments) {
    Call::call([&](const auto&... values) { function(work, values...); }, arguments);
  };
  return std::make_unique<CpuKernel>(KernelSpec{.file = "C++", .name = std::move(name)}, Call::types, Call::count,
                                     std::move(body));
}

}  // namespace detail

/// A kernel for Plan::launch, from a lambda `(const Work& work, parameters...)` that does the groups from
/// work.first_group to work.end_group and does not throw. Each parameter is a plain value or, for a buffer, a pointer.
/// Buffers start at a multiple of 64 bytes, and a load may run 64 bytes past their end.
/// The kernel, and what the lambda refers to, must outlive the plans that hold it.
template <typename Function>
std::unique_ptr<Kernel> make_kernel(std::string name, Function function) {
  return detail::make_kernel(std::move(name), std::move(function), &Function::operator());
}

/// The same from a function.
template <typename... Parameters>
std::unique_ptr<Kernel> make_kernel(std::string name, void (*function)(const Work&, Parameters...)) {
  return make_kernel(std::move(name),
                     [function](const Work& work, Parameters... values) { function(work, values...); });
}

/// Where a thread adds, without atomics, to a buffer of doubles or of floats (or structs of them) given as adds_to().
template <typename T>
class Sums {
 public:
  static constexpr std::size_t block_size = PartialSums::block_bytes / sizeof(T);

  Sums(const Work& work, T* buffer) : sums_(*work.sums_at(buffer)) {}

  /// Every element that is added to must be touched too, before or after.
  T* data() const { return reinterpret_cast<T*>(sums_.copy); }

  void touch_block(std::size_t block) const { sums_.marks[block] = number_bytes; }
  void touch(std::size_t index) const { touch_block(index / block_size); }
  void touch(std::size_t first, std::size_t count) const {
    for (std::size_t block = first / block_size; block * block_size < first + count; ++block) touch_block(block);
  }

 private:
  static constexpr std::uint8_t number_bytes = std::is_same_v<T, double> ? sizeof(double) : sizeof(float);
  static_assert(PartialSums::block_bytes % sizeof(T) == 0);

  PartialSums sums_;
};

}  // namespace octomd::cpu
