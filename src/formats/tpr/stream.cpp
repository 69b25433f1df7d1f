#include "formats/tpr/stream.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/text.h"

namespace octomd::tpr {

std::string Stream::name() {
  if (!is_packed_) {
    int32();  // The length again, with a terminator counted.
    return string();
  }
  const std::int64_t size = int64();
  expect(size, 1);
  const auto data = bytes(static_cast<std::size_t>(size));
  return {data.begin(), data.end()};
}

int Stream::interval() { return std::abs(std::max(int32(), -std::numeric_limits<int>::max())); }

double Stream::finite(double value) const {
  if (!std::isfinite(value)) fail(text("a value is {}", value));
  return value;
}

std::vector<int> Stream::integers(std::int64_t count) {
  expect(count, 4);
  std::vector<int> values(static_cast<std::size_t>(count));
  for (int& value : values) value = int32();
  return values;
}

std::vector<double> Stream::numbers(std::int64_t count) {
  expect(count, real_size());
  std::vector<double> values(static_cast<std::size_t>(count));
  for (double& value : values) value = number();
  return values;
}

int Stream::index(std::size_t size, std::string_view what) {
  const int value = int32();
  if (value < 0 || static_cast<std::size_t>(value) >= size) {
    fail(text("{} has number {}, but there are only {}", what, value, size));
  }
  return value;
}

void Stream::skip_fields(std::string_view layout) {
  for (const char field : layout) {
    bytes(field == 'i' ? 4 : field == 'r' ? real_size() : field == 'b' ? small_size(1) : 8);
  }
}

double Stream::idle(std::string_view option, double value) {
  idle_word(option, text("{:g}", value));
  return value;
}

void Stream::refuse_at_once(std::string_view what) const {
  throw Error(ErrorKind::unsupported, text("{} asks for {}, which octomd does not support", file_name(), what));
}

void Stream::refuse(std::string what) {
  if (std::ranges::find(refusals_, what) == refusals_.end()) refusals_.push_back(std::move(what));
}

void Stream::refuse(std::string_view option, std::string_view value) { refuse(text("{} = {}", option, value)); }

}  // namespace octomd::tpr
