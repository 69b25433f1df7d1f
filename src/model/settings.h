#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/vec3.h"

// Settings are named and written as in .mdp files and mdrun's flags. A wrong key or value is a usage Error.
namespace octomd {

/// The keys of one call. Each is taken by whoever knows it, so that those left over can be refused.
class Settings {
 public:
  void add(std::string_view key, std::string value);

  std::optional<std::string> word(std::string_view key);
  /// The index of the value among `words`.
  std::optional<int> choice(std::string_view key, std::initializer_list<std::string_view> words);
  /// Sets `target` if the key is given, and says whether it is.
  bool take(std::string_view key, double& target);
  bool take(std::string_view key, std::int64_t& target);
  bool take(std::string_view key, int& target);
  /// The same for a count of steps or the like, which must not be negative.
  void take_interval(std::string_view key, int& target);
  /// `words` are in the order of the enumerators.
  template <typename Enum>
  void take_choice(std::string_view key, std::initializer_list<std::string_view> words, Enum& target) {
    if (const std::optional<int> index = choice(key, words)) target = static_cast<Enum>(*index);
  }
  bool flag(std::string_view key, bool otherwise = false);

  // Lists are empty if the key is not given. With no `count`, they may have any length.
  std::vector<std::string> words(std::string_view key);
  std::vector<double> numbers(std::string_view key, std::size_t count = 0, bool one_stands_for_all = true);
  std::vector<int> integers(std::string_view key, std::size_t count = 0);
  /// Zero if the key is not given.
  Vec3 vector(std::string_view key);
  /// Of Y and N.
  std::vector<bool> letters(std::string_view key);

  /// Throws if a key has not been taken, and lists those that were asked for.
  void refuse_the_rest() const;

 private:
  template <typename T>
  bool take_number(std::string_view key, T& target);
  template <typename T>
  std::vector<T> list(std::string_view key, std::size_t count, bool one_stands_for_all);

  std::map<std::string, std::string> values_;
  std::string known_;
};

[[noreturn]] void refuse_setting(std::string_view key, std::string_view value, std::string_view wanted);

}  // namespace octomd
