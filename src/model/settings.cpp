#include "model/settings.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <iterator>
#include <sstream>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace octomd {
namespace {

/// As for grompp, case does not count and an underscore is a dash.
std::string plain(std::string_view name) {
  std::string result;
  for (const unsigned char letter : name) result += letter == '_' ? '-' : static_cast<char>(std::tolower(letter));
  return result;
}

template <typename T>
T parse(std::string_view key, std::string_view value) {
  T number{};
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
  if (error != std::errc() || end != value.data() + value.size() || !std::isfinite(static_cast<double>(number))) {
    refuse_setting(key, value, std::is_integral_v<T> ? "a whole number" : "a number");
  }
  return number;
}

}  // namespace

void refuse_setting(std::string_view key, std::string_view value, std::string_view wanted) {
  throw Error(ErrorKind::usage, text("{} is '{}', but must be {}", key, value, wanted));
}

void Settings::add(std::string_view key, std::string value) { values_[plain(key)] = std::move(value); }

std::optional<std::string> Settings::word(std::string_view key) {
  known_ += text("{}{}", known_.empty() ? "" : ", ", key);
  const auto entry = values_.extract(plain(key));
  return entry ? std::optional(entry.mapped()) : std::nullopt;
}

std::optional<int> Settings::choice(std::string_view key, std::initializer_list<std::string_view> words) {
  const std::optional<std::string> value = word(key);
  if (!value) return std::nullopt;
  const auto* found = std::ranges::find(words, plain(*value), plain);
  if (found != words.end()) return static_cast<int>(found - words.begin());
  std::string wanted = "one of";
  for (const std::string_view option : words) wanted += text(" {}", option);
  refuse_setting(key, *value, wanted);
}

template <typename T>
bool Settings::take_number(std::string_view key, T& target) {
  const std::optional<std::string> value = word(key);
  if (value) target = parse<T>(key, *value);
  return value.has_value();
}

bool Settings::take(std::string_view key, double& target) { return take_number(key, target); }
bool Settings::take(std::string_view key, std::int64_t& target) { return take_number(key, target); }
bool Settings::take(std::string_view key, int& target) { return take_number(key, target); }

void Settings::take_interval(std::string_view key, int& target) {
  if (take(key, target) && target < 0) refuse_setting(key, text("{}", target), "0 or more");
}

bool Settings::flag(std::string_view key, bool otherwise) {
  const std::optional<int> index = choice(key, {"no", "yes"});
  return index ? *index == 1 : otherwise;
}

std::vector<std::string> Settings::words(std::string_view key) {
  std::istringstream value(word(key).value_or(""));
  return {std::istream_iterator<std::string>(value), {}};
}

template <typename T>
std::vector<T> Settings::list(std::string_view key, std::size_t count, bool one_stands_for_all) {
  const std::optional<std::string> value = word(key);
  if (!value) return {};
  std::vector<T> result;
  std::istringstream parts(*value);
  for (std::string part; parts >> part;) result.push_back(parse<T>(key, part));
  if (count == 0 || result.size() == count) return result;
  if (result.size() == 1 && one_stands_for_all) return std::vector<T>(count, result.front());
  refuse_setting(key, *value,
                 count == 1           ? "one number"
                 : one_stands_for_all ? text("one number or {}", count)
                                      : text("{} numbers", count));
}

std::vector<double> Settings::numbers(std::string_view key, std::size_t count, bool one_stands_for_all) {
  return list<double>(key, count, one_stands_for_all);
}

std::vector<int> Settings::integers(std::string_view key, std::size_t count) { return list<int>(key, count, true); }

Vec3 Settings::vector(std::string_view key) {
  const std::vector<double> v = numbers(key, 3, false);
  return v.empty() ? Vec3{} : Vec3{v[0], v[1], v[2]};
}

std::vector<bool> Settings::letters(std::string_view key) {
  std::vector<bool> result;
  for (const std::string& given : words(key)) {
    const std::string letter = plain(given);
    result.push_back(letter == "y" || letter == "yes");
    if (!result.back() && letter != "n" && letter != "no") refuse_setting(key, given, "Y or N");
  }
  return result;
}

void Settings::refuse_the_rest() const {
  if (values_.empty()) return;
  throw Error(ErrorKind::usage, text("'{}' cannot be set here", values_.begin()->first), "these can: " + known_);
}

}  // namespace octomd
