#include "cli/ranks.h"

#include <charconv>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "cli/engine_flags.h"
#include "cli/gmx_variables.h"
#include "ranks/launch.h"
#include "run/summaries.h"

namespace octomd {
namespace {

/// As in GROMACS, one number stands for three.
DomainCounts asked_counts(const std::vector<std::string>& words) {
  DomainCounts counts{};
  for (std::size_t axis = 0; axis < counts.size() && !words.empty(); ++axis) {
    const std::string& word = words[axis % words.size()];
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), counts[axis]);
    if (error != std::errc() || end != word.data() + word.size() || (words.size() != 1 && words.size() != 3)) {
      throw Error(ErrorKind::usage, "-dd takes the numbers of domains along the three box vectors, as in -dd 4 2 1");
    }
  }
  return counts;
}

void refuse_unshared_features(const Flags& flags, const MdrunOptions& options) {
  for (const auto& [is_asked, feature] : {std::pair{options.plumed.has_value(), "-plumed"},
                                          {flags.toggle("reprod") == true, "-reprod"},
                                          {options.engine.pair_kernel == PairKernel::tiles, "-pairkernel tiles"}}) {
    if (!is_asked) continue;
    throw Error(ErrorKind::unsupported,
                text("octomd does not support {} with several ranks for one simulation", feature),
                "start one rank for each simulation");
  }
}

}  // namespace

void share_among_ranks(const Flags& flags, const Member& member, bool is_dynamics, MdrunOptions& options) {
  const int size = member.ranks.size();
  if (size == 1) {
    for (const char* flag : {"dd", "dlb"}) {
      if (const auto value = flags.word(flag)) {
        options.notes.push_back(text("-{} {}: the run is one rank with one domain", flag, *value));
      }
    }
  } else if (is_dynamics) {
    refuse_unshared_features(flags, options);
    options.engine.decomposition = {&member.ranks, asked_counts(flags.list("dd")), flags.word("dlb") != "no"};
  } else {
    options.notes.push_back(text("only dynamics is decomposed, so the first of the {} ranks works alone", size));
  }
}

std::unique_ptr<Device> open_device_of_rank(const Flags& flags, const Member& member, MdrunOptions& options) {
  const std::optional<std::string> name = launched_rank_name();
  std::vector<std::string> notes;
  std::unique_ptr<Device> device;
  try {
    device = open_chosen_device(flags, notes, member.placement);
  } catch (const Error& error) {
    if (!name || error.kind() != ErrorKind::device) throw;
    throw Error(error.kind(), text("{}: {}", *name, error.what()), error.hint());
  }
  // All ranks go at the pace of the slowest, and only the first has a log to say why.
  const bool is_on_cpu = device->properties().backend == "cpu";
  const bool lacks_gpu =
      is_on_cpu && flags.word("nb") != "cpu" && flags.word("backend") != "cpu" && !variable_against_gpus();
  if (Communicator* ranks = options.engine.decomposition.ranks) {
    if (ranks->any(!is_on_cpu) && lacks_gpu) {
      throw Error(ErrorKind::device,
                  text("{} has no usable GPU, while other ranks have theirs\n{}", name.value_or("a rank"),
                       as_lines(notes, "  ")),
                  "check that rank's driver and CUDA_VISIBLE_DEVICES, or run all on CPUs with -nb cpu");
    }
  } else if (name && lacks_gpu) {
    notes.push_back(text("{} has no usable GPU", *name));
  }
  options.notes.insert(options.notes.end(), notes.begin(), notes.end());
  return device;
}

}  // namespace octomd
