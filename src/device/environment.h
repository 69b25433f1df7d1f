#pragma once

#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

namespace octomd {

/// An environment variable that is set and not empty.
inline std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

/// The comma-separated items of an environment variable.
inline std::vector<std::string> environment_list(const char* name) {
  std::vector<std::string> items;
  const std::string value = environment(name).value_or("");
  for (std::size_t start = 0; start < value.size(); start += items.back().size() + 1) {
    items.push_back(value.substr(start, value.find(',', start) - start));
  }
  return items;
}

}  // namespace octomd
