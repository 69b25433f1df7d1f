#include "cli/ranks.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

#include "base/error.h"
#include "base/text.h"
#include "cli/engine_flags.h"
#include "ranks/launch.h"
#include "run/summaries.h"

namespace octomd {
namespace {

/// As in GROMACS, one number stands for three.
DomainCounts asked_counts(const std::vector<std::string>& words, int ranks, std::vector<std::string>& notes) {
  std::array<int, 3> counts{};
  for (std::size_t axis = 0; axis < counts.size() && !words.empty(); ++axis) {
    const std::string& word = words[axis % words.size()];
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), counts[axis]);
    if (error != std::errc() || end != word.data() + word.size() || (words.size() != 1 && words.size() != 3)) {
      throw Error(ErrorKind::usage, "-dd takes the numbers of domains along the three box vectors, as in -dd 4 2 1");
    }
  }
  const auto [x, y, z] = counts;
  if (counts == std::array<int, 3>{}) return {};
  const std::string flag = text("-dd {} {} {}", x, y, z);
  if (std::ranges::min(counts) < 1 || 1.0 * x * y * z != ranks)
    throw Error(ErrorKind::usage, text("{} does not make one domain for each of the {} ranks", flag, ranks));
  if (z > 1)
    notes.push_back(text("{}: a domain has the whole height of the box, so there are {} along y", flag, y * z));
  return {x, y * z};
}

}  // namespace

void widen_gpu_queues() { setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0); }

void share_among_ranks(const Flags& flags, const Member& member, bool is_dynamics, MdrunOptions& options) {
  const int size = member.ranks.size();
  if (size == 1) {
    for (const char* flag : {"dd", "dlb"}) {
      if (const auto value = flags.word(flag)) {
        options.notes.push_back(text("-{} {}: the run is one rank with one domain", flag, *value));
      }
    }
  } else if (is_dynamics) {
    options.engine.decomposition = {&member.ranks, asked_counts(flags.list("dd"), size, options.notes),
                                    flags.word("dlb") != "no"};
    options.engine.times_choices = false;
  } else {
    options.notes.push_back(text("only dynamics is decomposed, so the first of the {} ranks works alone", size));
  }
}

std::unique_ptr<Device> open_device_of_rank(const Flags& flags, const Member& member, int atom_count,
                                            MdrunOptions& options) {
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
  const bool lacks_gpu = is_on_cpu && may_use_gpus(flags);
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
  // Below this, a step is mostly the fixed cost of its launches and exchanges.
  constexpr int atoms_to_fill_a_gpu = 30'000;
  if (options.engine.decomposition.ranks != nullptr && device->properties().is_gpu &&
      atom_count < atoms_to_fill_a_gpu * member.ranks.size())
    notes.push_back(text("{} atoms are few for {} GPUs, and may run faster on fewer; `octomd bench` tells", atom_count,
                         member.ranks.size()));
  options.notes.insert(options.notes.end(), notes.begin(), notes.end());
  return device;
}

}  // namespace octomd
