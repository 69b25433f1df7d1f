#pragma once

#include <exception>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "api/settings.h"
#include "base/error.h"
#include "base/text.h"
#include "formats/tpr.h"
#include "octomd/octomd.h"

// NOLINTNEXTLINE(readability-identifier-naming): the type is named by the C header.
struct octomd_input {
  octomd::TprFile file;
};

// What the files of the C interface share: its errors, and the reading of its arguments.
namespace octomd {

static_assert(sizeof(Vec3f) == 3 * sizeof(float) && sizeof(Box) == 9 * sizeof(double));
static_assert(OCTOMD_ERROR_USAGE + static_cast<int>(ErrorKind::unstable) == OCTOMD_ERROR_UNSTABLE);

inline thread_local std::string last_error;

template <typename Action>
octomd_status guarded(Action action) noexcept {
  try {
    action();
    return OCTOMD_OK;
  } catch (const Error& error) {
    last_error = error.hint().empty() ? error.what() : text("{}\n  hint: {}", error.what(), error.hint());
    return static_cast<octomd_status>(OCTOMD_ERROR_USAGE + static_cast<int>(error.kind()));
  } catch (const std::exception& error) {
    last_error = error.what();
    return OCTOMD_ERROR_OTHER;
  }
}

template <typename T>
T* given(T* pointer) {
  if (pointer == nullptr) throw Error(ErrorKind::usage, "an argument is null");
  return pointer;
}

template <typename T>
std::span<const T> array_of(const T* values, std::int64_t count, int width = 1) {
  if (count < 0 || count > std::numeric_limits<int>::max()) throw Error(ErrorKind::usage, text("a count is {}", count));
  return count == 0 ? std::span<const T>() : std::span(given(values), static_cast<std::size_t>(count) * width);
}

inline std::vector<Vec3f> vectors_of(const float* values, std::int64_t count) {
  const std::span<const float> flat = array_of(values, count, 3);
  const auto* first = reinterpret_cast<const Vec3f*>(flat.data());
  return {first, first + flat.size() / 3};
}

inline Box box_of(const double* values) {
  Box box;
  for (int k = 0; k < 9; ++k) box[k / 3][k % 3] = given(values)[k];
  return box;
}

inline Settings settings_of(const char* const* options) {
  Settings settings;
  for (; options != nullptr && options[0] != nullptr; options += 2) settings.add(options[0], given(options[1]));
  return settings;
}

}  // namespace octomd
