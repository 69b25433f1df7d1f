#pragma once

#include <cstddef>
#include <functional>
#include <ranges>

#include "base/vec3.h"

namespace octomd {

/// A hash of numbers, enumerators, vectors and ranges of these.
class Fingerprint {
 public:
  template <typename... Values>
  explicit Fingerprint(const Values&... values) {
    add(values...);
  }

  template <typename... Values>
  void add(const Values&... values) {
    (add_one(values), ...);
  }

  std::size_t hash() const { return hash_; }

 private:
  template <typename T>
  void add_one(const Vector3<T>& vector) {
    add(vector.x, vector.y, vector.z);
  }

  template <typename T>
  void add_one(const T& value) {
    if constexpr (std::ranges::range<T>) {
      add(value.size());
      for (const auto& element : value) add(element);
    } else {
      constexpr std::size_t odd_multiplier = 0x9e3779b97f4a7c15;
      hash_ = ((hash_ ^ (hash_ >> 32)) * odd_multiplier) + std::hash<double>()(static_cast<double>(value)) + 1;
    }
  }

  std::size_t hash_ = 0;
};

}  // namespace octomd
