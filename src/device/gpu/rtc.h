#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/shared_library.h"

namespace octomd::gpu {

/// A run-time compiler. The functions of NVRTC and hiprtc differ only in their prefix, and return 0 for success.
class Rtc {
 public:
  struct Output {
    bool succeeded = false;
    std::string log;
    std::vector<std::string> products;  ///< Empty strings after a failure.
  };

  Rtc(SharedLibrary library, std::string prefix) : library_(std::move(library)), prefix_(std::move(prefix)) {}

  /// Such as "12.4".
  std::string version() const;
  /// `products` are named as in the functions that fetch them, such as "PTX".
  Output compile(const std::string& source, const std::vector<std::string>& flags,
                 const std::vector<std::string>& products) const;

  const SharedLibrary& library() const { return library_; }

  /// Calls the function that has this name after the prefix. The arguments must have exactly its parameters' types.
  template <typename... Args>
  int call(const std::string& name, Args... arguments) const {
    int (*function)(Args...) = library_.require((prefix_ + name).c_str());
    return function(arguments...);
  }

 private:
  SharedLibrary library_;
  std::string prefix_;
};

}  // namespace octomd::gpu
