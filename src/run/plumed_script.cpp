#include "run/plumed_script.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <sstream>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "formats/input_file.h"

namespace octomd {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view replica_list = "@replicas:", mpi_walkers = "WALKERS_MPI";

std::vector<std::string> words_in(const std::string& lines) {
  std::istringstream stream(lines);
  return {std::istream_iterator<std::string>(stream), {}};
}

/// Takes the values of a list from the start of `rest`. Outer braces let it hold blanks, and inner ones group a value.
std::vector<std::string> take_values(std::string_view& rest) {
  std::vector<std::string> values(1);
  for (int depth = 0; !rest.empty(); rest.remove_prefix(1)) {
    const char letter = rest.front();
    const bool is_blank = letter == ' ' || letter == '\t' || letter == '\n';
    if (depth == 0 && (is_blank || letter == '}')) break;
    if ((letter == '{' && ++depth == 1) || (letter == '}' && --depth == 0)) continue;
    if (depth <= 1 && (is_blank || letter == ',')) {
      values.emplace_back();
    } else {
      values.back() += letter;
    }
  }
  std::erase(values, "");
  return values;
}

std::string with_own_values(std::string_view rest, int replica, const std::string& name) {
  std::string result;
  for (std::size_t start = rest.find(replica_list); start != std::string_view::npos; start = rest.find(replica_list)) {
    result += rest.substr(0, start);
    rest.remove_prefix(start + replica_list.size());
    const std::vector<std::string> values = take_values(rest);
    if (replica >= std::ssize(values)) {
      throw Error(ErrorKind::input, text("a list of @replicas: in {} has {} values, but this is folder {}", name,
                                         values.size(), replica + 1));
    }
    result += values[replica];
  }
  return result.append(rest);
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded.
std::string read_with_includes(const PlumedScript& script, fs::path path, int depth) {
  constexpr int deepest = 16;
  if (depth > deepest) throw Error(ErrorKind::input, text("{} includes itself", path.string()));
  if (script.replica) {
    const fs::path own = fs::path(path).replace_extension(text(".{}{}", *script.replica, path.extension().string()));
    if (std::error_code ignored; fs::exists(own, ignored)) path = own;
  }
  InputFile file(path);
  std::string lines;
  while (const auto line = file.next_line()) {
    const std::string code(line->substr(0, line->find('#')));
    if (words_in(code) == std::vector<std::string>{"ENDPLUMED"}) break;
    lines += code + '\n';
  }
  std::istringstream own(script.replica ? with_own_values(lines, *script.replica, file.name()) : lines);
  std::string whole;
  for (std::string line; std::getline(own, line);) {
    constexpr std::string_view key = "FILE=";
    const std::vector<std::string> words = words_in(line);
    const bool includes = words.size() == 2 && words[0] == "INCLUDE" && words[1].starts_with(key);
    whole +=
        includes ? read_with_includes(script, script.folder / words[1].substr(key.size()), depth + 1) : line + '\n';
  }
  return whole;
}

std::string with_file_walkers(std::string lines, const PlumedScript& script) {
  constexpr int steps_between_reads = 50;
  std::string walkers = text("WALKERS_N={} WALKERS_ID={} WALKERS_RSTRIDE={}", script.replica_count,
                             script.replica.value_or(0), steps_between_reads);
  if (lines.find("WALKERS_DIR=") == std::string::npos)
    walkers += text(" WALKERS_DIR={{{}}}", script.first_folder.string());
  for (std::size_t at = lines.find(mpi_walkers); at != std::string::npos;
       at = lines.find(mpi_walkers, at + walkers.size()))
    lines.replace(at, mpi_walkers.size(), walkers);
  return lines;
}

/// The names of actions, flags and keys.
std::set<std::string> keywords_of(const PlumedScript& script) {
  std::set<std::string> keywords;
  for (const std::string& word : words_in(read_with_includes(script, script.path, 0))) {
    keywords.emplace(word.find(replica_list) != std::string::npos ? replica_list : word.substr(0, word.find('=')));
  }
  return keywords;
}

std::optional<std::string> joining_word_among(const std::set<std::string>& keywords) {
  std::vector<std::string> joining{"ENSEMBLE", "GATHER_REPLICAS",  "MAXENT",        "CALIBER",        "RESCALE",
                                   "LOGMFD",   "MULTIPLE_WALKERS", "REWEIGHT_WHAM", "WHAM_HISTOGRAM", "WHAM_WEIGHTS"};
  if (!keywords.contains("NOENSEMBLE")) joining.insert(joining.end(), {"METAINFERENCE", "DOSCORE", "EMMI", "EMMIVOX"});
  // These have no walkers that share through files.
  if (keywords.contains(std::string(mpi_walkers)))
    joining.insert(joining.end(), {"OPES_METAD", "OPES_METAD_EXPLORE", "OPES_EXPANDED", "FLYING_GAUSSIAN"});
  const auto found = std::ranges::find_first_of(joining, keywords);
  return found != joining.end() ? std::optional(*found) : std::nullopt;
}

}  // namespace

std::string read_plumed_script(const PlumedScript& script) {
  const std::string lines = read_with_includes(script, script.path, 0);
  return script.replica && !script.mpi_group ? with_file_walkers(lines, script) : lines;
}

bool uses_energy(const PlumedScript& script) {
  return std::ranges::any_of(words_in(read_plumed_script(script)),
                             [](const std::string& word) { return word == "ENERGY"; });
}

std::optional<std::string> joining_word(const PlumedScript& script) { return joining_word_among(keywords_of(script)); }

void check_for_ensemble(const PlumedScript& script, bool exchanges) {
  const std::set<std::string> keywords = keywords_of(script);
  const auto refuse = [&](std::initializer_list<const char*> words, const char* reason, const char* hint) {
    for (const char* word : words) {
      if (!keywords.contains(word)) continue;
      throw Error(ErrorKind::unsupported, text("{} uses {}, but {}", script.path.string(), word, reason), hint);
    }
  };
  if (const auto word = joining_word_among(keywords); word && exchanges)
    refuse({word->c_str()}, "replicas that PLUMED joins cannot weigh an exchange in pairs", "drop -replex");
  refuse({"RANDOM_EXCHANGES"}, "PLUMED does not choose who exchanges", "use -nex");
  if (!script.replica)
    refuse({mpi_walkers.data()}, "only -multidir numbers the replicas", "set WALKERS_N and WALKERS_ID");
  refuse({replica_list.data()}, "only -multidir numbers the replicas", "give each simulation a script of its own");
  if (exchanges) refuse({"NL_STRIDE", "NEIGH_STRIDE"}, "an exchange would outdate that list", "do without the list");
}

}  // namespace octomd
