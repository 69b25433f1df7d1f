#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace octomd {

using Arguments = std::span<const std::string>;

/// A flag in GROMACS's style, with one dash.
struct Flag {
  enum class Type : std::uint8_t {
    toggle,  ///< -name, -noname, or -name with yes or no.
    file,    ///< Its value may be left out.
    word,
    choice,  ///< One of the words of `value`, which are separated by '|'.
    integer,
    real,
    list,
  };
  enum class Support : std::uint8_t {
    works,
    accepted,  ///< It cannot change the result; `help` says what is done instead.
    refused,   ///< `help` names the missing feature.
  };

  std::string_view name;
  Type type = Type::toggle;
  std::string_view value;  ///< Stands for the value in the help.
  std::string_view help;
  Support support = Support::works;
};

/// The flags of one command line, whose values have been checked against their types.
class Flags {
 public:
  /// Throws a usage Error, with a suggestion for a misspelt flag. `command` serves messages.
  Flags(std::span<const Flag> known, Arguments arguments, std::string_view command);

  /// Empty for a file flag without a name; "yes" or "no" for a toggle.
  std::optional<std::string> word(std::string_view name) const;
  std::optional<bool> toggle(std::string_view name) const;
  std::optional<std::int64_t> integer(std::string_view name) const;
  std::optional<double> real(std::string_view name) const;
  /// Empty if the flag is not given.
  std::vector<std::string> list(std::string_view name) const;

  /// The words that belong to no flag.
  const std::vector<std::string>& operands() const { return operands_; }

  /// For each given flag with this kind of support, how it was given and its help.
  std::vector<std::pair<std::string, std::string_view>> given(Flag::Support support) const;

 private:
  std::span<const Flag> known_;
  std::map<std::string, std::string, std::less<>> values_;
  std::map<std::string, std::vector<std::string>, std::less<>> lists_;
  std::vector<std::string> operands_;
};

/// `own`, followed by -h and -help.
std::vector<Flag> with_help_flags(std::vector<Flag> own = {});

/// Lists the flags for -h.
std::string describe_flags(std::span<const Flag> flags);

/// "did you mean X?" if one of the candidates is close to the word, or else `otherwise`.
std::string suggest(std::string_view word, std::span<const std::string> candidates, std::string otherwise);

}  // namespace octomd
