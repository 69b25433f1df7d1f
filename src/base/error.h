#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace octomd {

enum class ErrorKind {
  usage,        ///< A wrong flag or argument.
  input,        ///< A missing, damaged or inconsistent file or value.
  unsupported,  ///< Valid input that asks for something octomd does not do.
  io,           ///< An output could not be written.
  device,       ///< No usable device, a failed kernel build, or too little device memory.
  unstable,     ///< The simulation blew up.
};

/// The one exception type. The message names the cause; the hint, if any, the way out.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, std::string hint = {})
      : std::runtime_error(message), kind_(kind), hint_(std::move(hint)) {}

  ErrorKind kind() const { return kind_; }
  const std::string& hint() const { return hint_; }

 private:
  ErrorKind kind_;
  std::string hint_;
};

}  // namespace octomd
