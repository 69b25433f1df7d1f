#pragma once

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/error.h"
#include "base/text.h"

// The environment variables of GROMACS. docs/variables.md says what each does.
namespace octomd {

/// Adds each GMX_* variable that is set and is not obeyed to one of the lists: to `unsupported` if it would change the
/// physics, the devices or the files, and else to `notes`.
void judge_gmx_variables(std::vector<std::string>& notes, std::vector<std::string>& unsupported);

/// As in GROMACS, any value counts, even an empty one.
inline bool is_variable_set(const char* name) { return std::getenv(name) != nullptr; }

/// The one that asks for a run on the CPU, if any is set.
std::optional<std::string_view> variable_against_gpus();

/// Throws a usage Error if it is set to something else.
template <typename Number>
std::optional<Number> number_variable(const char* name) {
  const std::string_view value = is_variable_set(name) ? std::getenv(name) : "";
  if (value.empty()) return std::nullopt;
  Number number{};
  const auto [end, error] = std::from_chars(value.begin(), value.end(), number);
  if (error == std::errc() && end == value.end() && std::isfinite(number)) return number;
  throw Error(ErrorKind::usage, text("the variable {} is '{}', which is not a {}number", name, value,
                                     std::is_integral_v<Number> ? "whole " : ""));
}

}  // namespace octomd
