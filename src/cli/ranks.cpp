#include "cli/ranks.h"

#include <charconv>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "cli/engine_flags.h"
#include "cli/gmx_variables.h"
#include "cli/summaries.h"
#include "engine/orders.h"
#include "engine/simulation.h"
#include "ranks/launch.h"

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

/// The state may be a checkpoint's, and a replica may need a finer grid and more lambda states than its input names.
void agree_on_start(RunParams& params, State& state, Communicator& ranks) {
  agree_on(state, ranks);
  params.pme.grid = ranks.all_gather_one(params.pme.grid).front();
  if (params.free_energy) params.free_energy->neighbours = ranks.all_gather_one(params.free_energy->neighbours).front();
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

void share_among_ranks(const Flags& flags, const Member& member, MdrunOptions& options) {
  const int size = member.ranks.size();
  if (size == 1) {
    for (const char* flag : {"dd", "dlb"}) {
      if (const auto value = flags.word(flag)) {
        options.notes.push_back(text("-{} {}: the run is one rank with one domain", flag, *value));
      }
    }
  } else if (options.outputs.kind == RunKind::dynamics) {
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
    device = open_chosen_device(flags, notes, member.seat);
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

void start_other_ranks(const DecompositionSettings& settings, const RunParams& params, const State& state) {
  if (settings.ranks == nullptr) return;
  RunParams sent_params = params;
  State sent_state = state;
  agree_on_start(sent_params, sent_state, *settings.ranks);
}

void run_as_other_rank(const Flags& flags, const Member& member, MdrunOptions& options, TprFile& input) {
  if (options.engine.decomposition.ranks == nullptr) return;
  const std::unique_ptr<Device> device = open_device_of_rank(flags, member, options);
  agree_on_start(input.params, input.state, member.ranks);
  Simulation simulation(*device, input.system, input.params, input.state, options.engine, {});
  follow_orders(simulation, member.ranks);
}

}  // namespace octomd
