#include "cli/flags.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace octomd {
namespace {

using Type = Flag::Type;

template <typename Number>
std::optional<Number> parse(const std::optional<std::string>& word) {
  if (!word) return std::nullopt;
  Number value{};
  const char* end = word->data() + word->size();
  const auto result = std::from_chars(word->data(), end, value);
  if (result.ec != std::errc() || result.ptr != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

/// A negative number is not a flag.
bool looks_like_flag(std::string_view word) {
  return word.size() > 1 && word[0] == '-' &&
         (word[1] == '-' || std::isalpha(static_cast<unsigned char>(word[1])) != 0);
}

/// Counts insertions, deletions, replacements, and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older;
  std::vector<std::size_t> old;
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older = std::exchange(old, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

const Flag* find_flag(std::span<const Flag> known, std::string_view name) {
  const auto found = std::ranges::find(known, name, &Flag::name);
  return found == known.end() ? nullptr : &*found;
}

[[noreturn]] void reject_flag(std::span<const Flag> known, std::string_view name, std::string_view command) {
  std::vector<std::string> spellings;
  for (const Flag& flag : known) {
    spellings.push_back(text("-{}", flag.name));
    if (flag.type == Type::toggle) spellings.push_back(text("-no{}", flag.name));
  }
  throw Error(ErrorKind::usage, text("octomd {} has no flag -{}", command, name),
              suggest(text("-{}", name), spellings, text("`octomd {} -h` lists the flags", command)));
}

/// A flag with the words that belong to it. Without a flag, it is one operand.
struct Phrase {
  const Flag* flag = nullptr;
  std::vector<std::string> words;
};

/// GROMACS's grammar: one dash or two, "no" before a toggle, and values that may be left out.
std::vector<Phrase> split_into_phrases(std::span<const Flag> known, Arguments arguments, std::string_view command) {
  std::vector<Phrase> phrases;
  for (std::string_view word : arguments) {
    if (!looks_like_flag(word)) {
      const Flag* last = phrases.empty() ? nullptr : phrases.back().flag;
      if (last == nullptr || (last->type != Type::list && !phrases.back().words.empty())) phrases.emplace_back();
      phrases.back().words.emplace_back(word);
      continue;
    }
    word.remove_prefix(word.starts_with("--") ? 2 : 1);
    const std::string_view name = word.substr(0, word.find('='));
    const Flag* negated = word.starts_with("no") ? find_flag(known, word.substr(2)) : nullptr;
    if (const Flag* flag = find_flag(known, name)) {
      phrases.push_back({flag});
      if (name != word) phrases.back().words.emplace_back(word.substr(name.size() + 1));
    } else if (negated != nullptr && negated->type == Type::toggle) {
      phrases.push_back({negated, {"no"}});
    } else {
      reject_flag(known, word, command);
    }
  }
  return phrases;
}

/// What the flag takes, if `value` is not such a thing.
std::optional<std::string> unmet_need(const Flag& flag, const std::string& value) {
  const auto unless = [](bool is_met, std::string need) {
    return is_met ? std::nullopt : std::optional(std::move(need));
  };
  switch (flag.type) {
    case Type::integer:
      return unless(parse<std::int64_t>(value).has_value(), "a whole number");
    case Type::real:
      return unless(parse<double>(value).has_value(), "a number");
    case Type::choice:
      return unless(value.find('|') == std::string::npos &&
                        text("|{}|", flag.value).find(text("|{}|", value)) != std::string::npos,
                    text("one of {}", flag.value));
    case Type::word:
    case Type::list:
      return unless(!value.empty(), "a value");
    default:
      return std::nullopt;
  }
}

std::string wrap_names(std::span<const Flag> flags, Flag::Support support) {
  constexpr std::size_t line_width = 100;
  std::string lines;
  std::string line = " ";
  for (const Flag& flag : flags) {
    if (flag.support != support) continue;
    if (line.size() + flag.name.size() + 2 > line_width) lines += std::exchange(line, " ") + '\n';
    line += text(" -{}", flag.name);
  }
  return line == " " ? lines : lines + line + '\n';
}

}  // namespace

Flags::Flags(std::span<const Flag> known, Arguments arguments, std::string_view command) : known_(known) {
  for (const auto& [flag, words] : split_into_phrases(known, arguments, command)) {
    std::string value;
    for (const std::string& word : words) value += value.empty() ? word : ' ' + word;
    if (flag == nullptr) {
      operands_.push_back(value);
      continue;
    }
    if (flag->type == Type::toggle) {
      const bool is_no = value == "no" || value == "false" || value == "0";
      if (!is_no && !value.empty() && value != "yes" && value != "true" && value != "1") operands_.push_back(value);
      value = is_no ? "no" : "yes";
    }
    if (const auto need = unmet_need(*flag, value)) {
      throw Error(ErrorKind::usage,
                  text("-{} takes {}{}", flag->name, *need, value.empty() ? "" : text(", not '{}'", value)));
    }
    if (flag->type == Type::list) lists_.emplace(flag->name, words);
    if (const auto [entry, is_new] = values_.emplace(flag->name, value); !is_new && entry->second != value) {
      throw Error(ErrorKind::usage, text("-{} is given twice, as '{}' and as '{}'", flag->name, entry->second, value));
    }
  }
}

std::optional<std::string> Flags::word(std::string_view name) const {
  const auto entry = values_.find(name);
  return entry == values_.end() ? std::nullopt : std::optional(entry->second);
}

std::vector<std::string> Flags::list(std::string_view name) const {
  const auto entry = lists_.find(name);
  return entry == lists_.end() ? std::vector<std::string>() : entry->second;
}

std::optional<bool> Flags::toggle(std::string_view name) const {
  const auto value = word(name);
  return value ? std::optional(*value == "yes") : std::nullopt;
}

std::optional<std::int64_t> Flags::integer(std::string_view name) const { return parse<std::int64_t>(word(name)); }

std::optional<double> Flags::real(std::string_view name) const { return parse<double>(word(name)); }

std::vector<std::pair<std::string, std::string_view>> Flags::given(Flag::Support support) const {
  std::vector<std::pair<std::string, std::string_view>> found;
  for (const Flag& flag : known_) {
    const auto value = word(flag.name);
    if (flag.support != support || !value) continue;
    if (flag.type != Type::toggle) {
      found.emplace_back(text("-{}{}{}", flag.name, value->empty() ? "" : " ", *value), flag.help);
    } else if (*value == "yes") {
      found.emplace_back(text("-{}", flag.name), flag.help);
    } else if (support != Flag::Support::refused) {  // Turning a missing feature off asks for nothing.
      found.emplace_back(text("-no{}", flag.name), flag.help);
    }
  }
  return found;
}

std::vector<Flag> with_help_flags(std::vector<Flag> own) {
  own.insert(own.end(), {{"h", Type::toggle, "", "Print this help"}, {"help", Type::toggle, "", "The same"}});
  return own;
}

std::string describe_flags(std::span<const Flag> flags) {
  std::string help;
  for (const Flag& flag : flags) {
    if (flag.support != Flag::Support::works) continue;
    const bool is_negatable = flag.type == Type::toggle && flag.value == "yes";
    const std::string usage = is_negatable ? text("-[no]{}", flag.name) : text("-{} {}", flag.name, flag.value);
    help += text("  {:<25} {}\n", usage, flag.help);
  }
  if (const std::string names = wrap_names(flags, Flag::Support::accepted); !names.empty()) {
    help += "\nAccepted, with a line in the log, since they cannot change the result:\n" + names;
  }
  if (const std::string names = wrap_names(flags, Flag::Support::refused); !names.empty()) {
    help += "\nRefused, since octomd does not have the feature:\n" + names;
  }
  return help;
}

std::string suggest(std::string_view word, std::span<const std::string> candidates, std::string otherwise) {
  const auto distance = [&](const std::string& candidate) { return edit_distance(word, candidate); };
  const auto nearest = std::ranges::min_element(candidates, {}, distance);
  const bool is_close = nearest != candidates.end() && distance(*nearest) <= std::max<std::size_t>(1, word.size() / 3);
  return is_close ? text("did you mean {}?", *nearest) : std::move(otherwise);
}

}  // namespace octomd
