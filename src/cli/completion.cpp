#include "cli/completion.h"

#include <sstream>

#include "base/text.h"

namespace octomd {

std::vector<std::string> flag_offers(std::span<const Flag> flags, Arguments arguments) {
  std::vector<std::string> offers;
  const std::string& partial = arguments.back();
  const std::string before = arguments.size() > 1 ? arguments[arguments.size() - 2] : "";
  for (const Flag& flag : flags) {
    if (flag.support == Flag::Support::refused) continue;
    if (partial.starts_with('-')) {
      offers.push_back(text("-{}", flag.name));
      const bool offers_negation = flag.value == "yes" || partial.starts_with("-no");
      if (flag.type == Flag::Type::toggle && offers_negation) offers.push_back(text("-no{}", flag.name));
    } else if (flag.type == Flag::Type::choice && before == text("-{}", flag.name)) {
      std::istringstream words{std::string(flag.value)};
      for (std::string word; std::getline(words, word, '|');) offers.push_back(word);
    }
  }
  return offers;
}

std::string matching_offers(std::span<const std::string> offers, std::string_view partial) {
  std::string lines;
  for (const std::string& offer : offers) {
    if (offer.starts_with(partial)) lines += offer + '\n';
  }
  return lines;
}

}  // namespace octomd
