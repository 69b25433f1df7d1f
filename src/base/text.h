#pragma once

#include <fmt/core.h>

#include <string>

namespace octomd {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

/// fmt::format, with its machinery compiled once: there is no static libfmt to link.
template <typename... Args>
std::string text(fmt::format_string<Args...> pattern, Args&&... arguments) {
  return format_arguments(pattern, fmt::make_format_args(arguments...));
}

}  // namespace octomd
