#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "device/plan.h"

namespace octomd {

/// What a back end can tell about a kernel's parameter.
struct Parameter {
  enum class Kind : std::uint8_t { unknown, value, const_pointer, pointer };

  Kind kind = Kind::unknown;
  std::optional<std::size_t> bytes;
  std::string name;
};

/// Throws unless the task's arguments fit. A buffer that is declared as read must go to a pointer to const, since a
/// write through it would race with other tasks only where tasks overlap.
void check_arguments(const Task& task, const std::vector<Parameter>& parameters);

Error argument_error(const Task& task, std::size_t index, const Parameter& parameter, const std::string& problem);

}  // namespace octomd
