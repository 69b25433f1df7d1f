#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace octomd::cpu {

struct ParameterType {
  bool is_pointer = false, is_const = false;
  std::size_t bytes = 0;
};

/// Calls a function with a task's arguments: for each, the address of a buffer's data or of a value.
template <typename... Parameters>
struct Signature {
  static constexpr int count = sizeof...(Parameters);
  static constexpr ParameterType types[count + 1] = {
      {std::is_pointer_v<Parameters>, std::is_const_v<std::remove_pointer_t<Parameters>>, sizeof(Parameters)}...};

  template <typename Function>
  [[gnu::always_inline]] static void call(const Function& function, void* const* arguments) {
    call(function, arguments, std::index_sequence_for<Parameters...>());
  }

 private:
  template <typename T>
  [[gnu::always_inline]] static T unpack(void* argument) {
    if constexpr (std::is_pointer_v<T>) {
      return static_cast<T>(argument);
    } else {
      T value;
      __builtin_memcpy(static_cast<void*>(&value), argument, sizeof value);
      return value;
    }
  }

  template <typename Function, std::size_t... Index>
  [[gnu::always_inline]] static void call(const Function& function, [[maybe_unused]] void* const* arguments,
                                          std::index_sequence<Index...> /*unused*/) {
    function(unpack<Parameters>(arguments[Index])...);
  }
};

}  // namespace octomd::cpu
