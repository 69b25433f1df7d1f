#pragma once

#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/text.h"

namespace octomd {

/// Throws an input Error with this message, unless the condition holds.
template <typename... Args>
void require(bool holds, fmt::format_string<Args...> pattern, Args&&... arguments) {
  if (!holds) throw Error(ErrorKind::input, format_arguments(pattern, fmt::make_format_args(arguments...)));
}

/// Most values end up in single precision.
inline bool fits_float(double value) { return std::abs(value) <= std::numeric_limits<float>::max(); }

}  // namespace octomd
