#pragma once

#include <charconv>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace octomd {

/// An environment variable that is set and not empty.
inline std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

/// Throws if it is set to anything but a whole number from `low` to `high`.
inline std::optional<int> environment_integer(const char* name, int low, int high) {
  const auto value = environment(name);
  if (!value) return std::nullopt;
  int number = 0;
  const char* end = value->data() + value->size();
  const auto [stop, error] = std::from_chars(value->data(), end, number);
  if (error == std::errc() && stop == end && number >= low && number <= high) return number;
  throw Error(ErrorKind::usage, text("{} is '{}'", name, *value),
              text("set it to a whole number from {} to {}", low, high));
}

/// Throws if it is set to anything but a power of two from `low` to `high`.
inline std::optional<int> environment_power_of_two(const char* name, int low, int high) {
  const auto value = environment(name);
  if (!value) return std::nullopt;
  for (int number = low; number <= high; number *= 2) {
    if (*value == std::to_string(number)) return number;
  }
  throw Error(ErrorKind::usage, text("{} is '{}'", name, *value),
              text("set it to a power of two from {} to {}", low, high));
}

/// The items of an environment variable.
inline std::vector<std::string> environment_list(const char* name, char separator = ',') {
  std::vector<std::string> items;
  const std::string value = environment(name).value_or("");
  for (std::size_t start = 0; start < value.size(); start += items.back().size() + 1) {
    items.push_back(value.substr(start, value.find(separator, start) - start));
  }
  return items;
}

}  // namespace octomd
